#include "launch/launches.h"
#include "base/clock.h"
#include "base/memory.h"
#include "launch/spool.h"
#include <inttypes.h>

/* From the TERM that ends a launch until it is gone, and for starting the next. */
#define KILL_GRACE_US (8 * SECOND_US)
/* What the shortest launch may need, on a slow launcher. */
#define START_UP_US (30 * SECOND_US)
/* Three partners tell a bad node from a bad pair, and are all that four nodes have. */
enum { MOST_SPLIT_ROUNDS = 3 };

static void add_word(struct text *text, const char *word)
{
    text_add(text, " ");
    text_add_shell_word(text, word);
}

static void add_words(struct text *text, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        add_word(text, words->items[i]);
}

void text_add_settings(struct text *text, const struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        add_word(text, settings->items[i].name);
        text_add(text, "=");
        text_add_shell_word(text, settings->items[i].value);
    }
}

/* The job's first `covered` nodes, in launches of `per_launch` nodes side by side. */
struct shape {
    int covered, per_launch;
};

static int nodes_covered(const struct launches *launches, const struct check *check)
{
    int all = launches->job->order.node_count;
    if (launches->job->order.purpose == PURPOSE_VERIFY)
        return all;
    if (launches->job->order.pair_count)
        return all;
    return check->scope == CHECK_OF_STACKS && check->node_count ? MIN(check->node_count, all) : all;
}

static int pair_rounds(const struct launches *launches, const struct check *check, int nodes)
{
    if (launches->job->order.pairing == PAIRING_ALL)
        return nodes - 1 + nodes % 2;
    return MAX(check->rounds, 1);
}

static void add_pairing(struct launches *launches, const struct check *check, int nodes)
{
    struct text *text = &launches->text;
    const struct job_order *order = &launches->job->order;
    if (order->pair_count) {
        text_add(text, " --pairs");
        add_word(text, order_pair_list(order, launches->arena));
    } else if (order->pairing == PAIRING_ALL)
        text_add(text, " --rounds all");
    else
        text_printf(text, " --rounds %d", pair_rounds(launches, check, nodes));
    text_printf(text, " --seed %zu", random_below(&launches->random, INT32_MAX));
    if (launches->has_switches)
        text_add(text, " --switches \"$job_folder/" SPOOL_SWITCHES "\"");
    if (launches->has_switches && order->pairing == PAIRING_ACROSS)
        text_add(text, " --across");
}

static void add_probe(struct launches *launches, const struct check *check,
                      const struct variant *variant, struct shape shape)
{
    struct text *text = &launches->text;
    text_add(text, " probe");
    for (size_t i = 0; i < check->pattern_count; i++) {
        const struct pattern *pattern = &check->patterns[i];
        add_word(text, pattern->name);
        for (size_t k = 0; k < pattern->sizes.count; k++)
            text_printf(text, "%c%" PRId64, k ? ',' : ':', pattern->sizes.items[k]);
    }
    if (check->layout == LAYOUT_PAIRS)
        add_pairing(launches, check, shape.per_launch);
    text_add(text, " --facts");
    add_words(text, &check->args);
    add_words(text, &variant->args);
}

static const char *ranks_per_node(const struct check *check, int nodes, struct arena *arena)
{
    int ranks = check->ranks_per_node;
    if (check->layout == LAYOUT_PAIRS)
        ranks = MAX(ranks, nodes > 1 ? 1 : 2);
    else if (nodes == 1 && ranks == 1 && check->layout == LAYOUT_TOGETHER && check->node_count > 1)
        ranks = 2; /* what is meant for several nodes needs several ranks on a lone one */
    return ranks ? arena_printf(arena, "%d", ranks) : "cores";
}

static int64_t launch_limit_us(const struct launches *launches, const struct check *check,
                               struct shape shape)
{
    if (check->layout != LAYOUT_PAIRS || check->command)
        return check->timeout_us;
    int usual = MAX(check->rounds, 1), rounds = pair_rounds(launches, check, shape.per_launch);
    return check->timeout_us * ((rounds + usual - 1) / usual);
}

/* Tells job.sh to retry a failed launch of many pairs in smaller parts, and returns how long that
 * may take. Pairs that load the fabric together are never split. */
static int64_t add_split(struct launches *launches, const struct check *check, struct shape shape)
{
    if (check->layout != LAYOUT_PAIRS || shape.per_launch <= 2 ||
        launches->job->order.pairing == PAIRING_ACROSS)
        return 0;
    int rounds = MIN(MAX(check->rounds, 2), MOST_SPLIT_ROUNDS);
    int64_t limit_us =
        MAX(check->timeout_us / MAX(check->rounds, 1), MIN(check->timeout_us, START_UP_US));
    text_printf(&launches->text, "        launch_split_rounds=%d launch_split_limit=%" PRId64 "\n",
                rounds, (limit_us + SECOND_US - 1) / SECOND_US);
    return rounds * (limit_us + KILL_GRACE_US);
}

static void add_launch(struct launches *launches, const struct check *check,
                       const struct variant *variant, struct shape shape)
{
    struct text *text = &launches->text;
    int64_t limit_s = (launch_limit_us(launches, check, shape) + SECOND_US - 1) / SECOND_US;
    text_printf(text, "    (\n        launch_number=%d launch_check=", ++launches->count);
    text_add_shell_word(text, check->name);
    text_add(text, " launch_variant=");
    text_add_shell_word(text, variant->name);
    text_printf(text, " launch_ranks=%s launch_limit=%" PRId64 "\n",
                ranks_per_node(check, shape.per_launch, launches->arena), limit_s);
    for (size_t i = 0; i < variant->features.count; i++) {
        const char *feature = variant->features.items[i];
        text_add(text, "        feature");
        add_word(text, feature);
        text_add(text, "\n");
        if (!strings_contain(&launches->features, feature))
            strings_add(&launches->features, launches->arena, feature);
    }
    if (variant->env.count) {
        text_add(text, "        export");
        text_add_settings(text, &variant->env);
        text_add(text, "\n");
    }
    if (check->command && check->layout == LAYOUT_PAIRS && shape.covered > 2)
        text_printf(text, "        shuffle_nodes %zu\n", random_below(&launches->random, 32768));

    int64_t split_us = add_split(launches, check, shape);
    text_printf(text, "        on %d %d", shape.covered, shape.per_launch);
    if (check->command) {
        text_add(text, " site_command");
        add_word(text, check->command);
    } else {
        add_probe(launches, check, variant, shape);
    }
    text_add(text, "\n    )\n");

    int waves = shape.covered % shape.per_launch ? 2 : 1;
    int64_t hang_us = limit_s * SECOND_US + KILL_GRACE_US;
    launches->worst_us += waves * hang_us + split_us;
    /* A job has time for two of its longest hangs, and a split counts as the second. */
    launches->longest_us = MAX(launches->longest_us, MAX(hang_us, (hang_us + split_us) / 2));
}

static void add_variant(struct launches *launches, const struct check *check,
                        const struct variant *variant)
{
    int nodes = nodes_covered(launches, check), per_launch = nodes, repeats = 1;
    switch (check->layout) {
    case LAYOUT_EACH:
        per_launch = 1;
        break;
    case LAYOUT_PAIRS: /* the probe pairs its own ranks */
        if (check->command && nodes > 2) {
            per_launch = 2;
            repeats = MAX(check->rounds, 1);
        }
        break;
    case LAYOUT_TOGETHER:
        per_launch = check->node_count ? MIN(check->node_count, nodes) : nodes;
        break;
    case LAYOUT_SCALING: /* the probe scales within one launch */
        for (int fewer = 1; check->command && fewer < nodes; fewer *= 2)
            add_launch(launches, check, variant, (struct shape){ fewer, fewer });
        break;
    }
    for (int i = 0; i < repeats; i++)
        add_launch(launches, check, variant, (struct shape){ nodes, per_launch });
}

static bool chooses_path(const struct strings *args)
{
    for (size_t i = 0; i < args->count; i++)
        if (starts_with(args->items[i], "--transport") ||
            starts_with(args->items[i], "--provider") || starts_with(args->items[i], "--rails"))
            return true;
    return false;
}

/* Several rails are measured over libfabric, which says nothing of the path that the MPI takes. So
 * they get a launch beside the usual one, as a variant of their own. */
static void add_rails(struct launches *launches, const struct check *check, struct variant variant)
{
    struct arena *arena = launches->arena;
    const struct group *group = config_group(launches->config, launches->job->order.group);
    if (!group || !group->rails.count || check->command || check->scope != CHECK_OF_NODES ||
        check->layout != LAYOUT_PAIRS || chooses_path(&check->args) || chooses_path(&variant.args))
        return;
    struct strings args = { 0 };
    strings_add_all(&args, arena, &variant.args);
    strings_add(&args, arena, "--rails");
    strings_add(&args, arena, strings_join(&group->rails, ",", arena));
    variant.args = args;
    variant.name = variant_extended(variant.name, PER_RAIL_VARIANT, arena);
    add_variant(launches, check, &variant);
}

void launches_add(struct launches *launches, const struct check *check)
{
    struct variant *variants =
        arena_copy(launches->arena, check->variants, check->variant_count, sizeof *variants);
    for (int i = 0; i < MAX(check->launches, 1); i++) {
        random_shuffle(&launches->random, variants, check->variant_count, sizeof *variants);
        for (size_t k = 0; k < check->variant_count; k++) {
            add_variant(launches, check, &variants[k]);
            add_rails(launches, check, variants[k]);
        }
    }
}
