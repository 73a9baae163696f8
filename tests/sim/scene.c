#include "sim/scene.h"

#include "base/memory.h"
#include "base/units.h"

#include <getopt.h>
#include <stdio.h>

const char scene_usage[] =
    "  --scene NAME     busy     1,024 nodes on three levels, 95% in use, with twelve faults\n"
    "                   link     the same with known routes, and one link at half speed\n"
    "                   sweeps   256 idle nodes on two levels, all measured every 4 hours\n"
    "  --feed NAME      live     the judge's wishes are granted; if busy, by the real planner\n"
    "                   import   one import; if busy, each node is seen every day and a half\n"
    "                   split    the same samples, in a pass for each sweep\n"
    "  --topology NAME  tree (as in Slurm), none, cables, or routes\n"
    "  --facts NAME     at-once, visits or inbox\n"
    "  --weather NAME   usual, stormy, moody or noisy\n"
    "  --faults LIST    such as leaf,pod,crasher: see enum flaw_kind\n"
    "  --healthy        only harmless events\n"
    "  --seed N (1)  --months N (10)  --days N (30)  --nodes N  --levels N  --switch-size N (16)\n"
    "  --measures N (6, up to 10)  --partners N (3)  --pass-every MINUTES (30)\n"
    "  --sweeps-per-day N  --spread SECONDS  --job-nodes N   how an idle machine is swept\n"
    "  --now            end the history now, not in March 2026\n"
    "  --today          end it at the last midnight, so that any hour gives the same incidents\n"
    "  -v               show each month's faults and incidents\n";

enum {
    SCENE,
    FEED,
    TOPOLOGY,
    FACTS,
    WEATHER, /* words */
    FAULTS,
    HEALTHY,
    NOW,
    TODAY,
    SEED,
    MONTHS,
    DAYS,
    NODES,
    LEVELS,
    SWITCH_SIZE,
    MEASURES,
    PARTNERS,
    PASS_EVERY,
    SWEEPS,
    SPREAD,
    JOB_NODES,
    OPTIONS
};
enum { SCENE_BUSY, SCENE_LINK, SCENE_SWEEPS };

static const struct {
    const char *name;
    int64_t least, most; /* of a number */
    const char *words[4];
} known[OPTIONS] = {
    [SCENE] = { "scene", .words = { "busy", "link", "sweeps" } },
    [FEED] = { "feed", .words = { "import", "split", "live" } },
    [TOPOLOGY] = { "topology", .words = { "tree", "none", "cables", "routes" } },
    [FACTS] = { "facts", .words = { "at-once", "visits", "inbox" } },
    [WEATHER] = { "weather", .words = { "usual", "stormy", "moody", "noisy" } },
    [FAULTS] = { .name = "faults" },
    [HEALTHY] = { .name = "healthy" },
    [NOW] = { .name = "now" },
    [TODAY] = { .name = "today" },
    [SEED] = { "seed", .most = INT32_MAX },
    [MONTHS] = { "months", .least = 1, .most = 10000 },
    [DAYS] = { "days", .least = 1, .most = 10000 },
    [NODES] = { "nodes", .least = 1, .most = 20000 },
    [LEVELS] = { "levels", .least = 2, .most = 3 },
    [SWITCH_SIZE] = { "switch-size", .least = 2, .most = 120 },
    [MEASURES] = { "measures", .least = 1, .most = MACHINE_MEASURES },
    [PARTNERS] = { "partners", .least = 1, .most = 100 },
    [PASS_EVERY] = { "pass-every", .least = 1, .most = 10000 },
    [SWEEPS] = { "sweeps-per-day", .least = 1, .most = 1440 },
    [SPREAD] = { "spread", .most = 86400 },
    [JOB_NODES] = { "job-nodes", .least = 2, .most = 1000 },
};

static bool read_flaws(const char *list, int64_t *bits)
{
    struct arena *arena = arena_create();
    struct strings names = strings_split(list, ",", arena);
    int kind = 0;
    *bits = 0;
    for (size_t i = 0; i < names.count && kind >= 0; i++) {
        kind = word_index(flaw_names, FLAW_KINDS, names.items[i]);
        *bits |= kind < 0 ? 0 : 1 << kind;
    }
    arena_destroy(arena);
    return kind >= 0;
}

static bool read_value(int option, const char *text, int64_t *value)
{
    *value = 1;
    if (option >= HEALTHY && option <= TODAY)
        return true;
    if (option == FAULTS)
        return read_flaws(text, value);
    if (!known[option].words[0])
        return parse_integer(text, value) && *value >= known[option].least &&
               *value <= known[option].most;
    *value = word_index(known[option].words, known[option].words[3] ? 4 : 3, text);
    return *value >= 0;
}

/* An option that was not given is negative. */
static int or_else(int64_t given, int usual)
{
    return given < 0 ? usual : (int)given;
}

static struct machine_options make_options(const int64_t *given)
{
    uint64_t seed = (uint64_t)or_else(given[SEED], 1);
    struct machine_options options =
        given[SCENE] == SCENE_SWEEPS ? machine_defaults(seed) : machine_busy(seed);
    options.topology =
        or_else(given[TOPOLOGY], given[SCENE] == SCENE_LINK ? TOPOLOGY_ROUTES : TOPOLOGY_TREE);
    options.fact_delay = or_else(given[FACTS], (int)options.fact_delay);
    options.days = or_else(given[DAYS], options.days);
    options.node_count = or_else(given[NODES], options.node_count);
    options.levels = or_else(given[LEVELS], options.levels);
    options.switch_size = or_else(given[SWITCH_SIZE], options.switch_size);
    options.measure_count = or_else(given[MEASURES], options.measure_count);
    options.partners = or_else(given[PARTNERS], options.partners);
    options.sweep_us = given[SWEEPS] > 0 ? DAY_US / given[SWEEPS] : options.sweep_us;
    options.spread_us = or_else(given[SPREAD], 0) * SECOND_US;
    options.job_nodes = or_else(given[JOB_NODES], 0);
    machine_set_weather(&options, or_else(given[WEATHER], WEATHER_USUAL));
    return options;
}

static struct scene make_scene(const int64_t *given)
{
    static const unsigned flaws[] = { BUSY_FLAWS, FLAW(UPLINK) | FLAW(FASTER), ALL_FLAWS };
    unsigned wanted = (unsigned)or_else(given[FAULTS], (int)flaws[given[SCENE]]);
    return (struct scene){
        .options = make_options(given),
        .flaws = given[HEALTHY] > 0 ? wanted & FLAW(FASTER) : wanted,
        .feed = or_else(given[FEED], given[SCENE] == SCENE_SWEEPS ? FEED_IMPORT : FEED_LIVE),
        .months = or_else(given[MONTHS], 10),
        .pass_every_us = or_else(given[PASS_EVERY], 30) * MINUTE_US,
        .end_step_us = given[NOW] > 0     ? MINUTE_US
                       : given[TODAY] > 0 ? DAY_US
                                          : 0,
    };
}

int scene_read(int argc, char **argv, const char *usual, struct scene *scene)
{
    int64_t given[OPTIONS];
    struct option options[OPTIONS + 1] = { 0 };
    for (int i = 0; i < OPTIONS; i++) {
        options[i] = (struct option){ known[i].name, i < HEALTHY || i > TODAY, NULL, i };
        given[i] = -1;
    }
    read_value(SCENE, usual, &given[SCENE]);
    bool verbose = false;
    for (int option; (option = getopt_long(argc, argv, "v", options, NULL)) != -1;) {
        verbose |= option == 'v';
        if (option == '?')
            return -1;
        if (option < OPTIONS && !read_value(option, optarg, &given[option])) {
            fprintf(stderr, "%s: --%s cannot be '%s'\n", argv[0], known[option].name, optarg);
            return -1;
        }
    }
    *scene = make_scene(given);
    scene->verbose = verbose;
    const struct machine_options *made = &scene->options;
    if (made->topology >= TOPOLOGY_CABLES &&
        made->node_count > PORT_MAX * made->switch_size * (made->levels > 2 ? 8 : 1)) {
        fprintf(stderr, "%s: so many nodes need switches of over %d ports\n", argv[0], PORT_MAX);
        return -1;
    }
    return optind;
}

struct machine *scene_machine(const struct scene *scene, uint64_t seed)
{
    struct machine_options options = scene->options;
    options.seed = seed;
    struct machine *machine = machine_create(&options);
    machine_add_flaws(machine, scene->flaws);
    return machine;
}
