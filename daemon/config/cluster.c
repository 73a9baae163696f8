/* cluster.c - the sections `cluster` and `groups`. */
#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"
#include "config/fields.h"
#include "launch/scheduler.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static int read_scheduler(struct reader *reader, struct value *value, void *target)
{
    struct cluster_config *cluster = target;
    struct strings names = { 0 };
    for (const struct scheduler *const *scheduler = schedulers; *scheduler; scheduler++)
        strings_add(&names, reader->arena, (*scheduler)->name);
    int index;
    if (read_choice(reader, value, names.items, names.count, &index) < 0)
        return -1;
    cluster->scheduler = schedulers[index]->name;
    cluster->has_queue = !schedulers[index]->is_local;
    return 0;
}

/* YAML cuts [--partition=a,b] in two, and the scheduler would take "b" for the job's script. */
static int read_submit_args(struct reader *reader, struct value *value, void *target)
{
    const struct strings *args = target;
    if (read_words(reader, value, target) < 0)
        return -1;
    const struct scheduler *scheduler = scheduler_of(reader->config);
    bool may_be_value = false;
    for (size_t i = 0; i < args->count; i++) {
        bool is_option = args->items[i][0] == '-';
        if (!is_option && !may_be_value)
            return value_refuse(reader->err, value,
                                "\"%.60s\" is no option, nor an option's value; put an argument "
                                "that holds a comma in quotes",
                                args->items[i]);
        const char *why = scheduler->objection ? scheduler->objection(args->items[i]) : NULL;
        if (why)
            return value_refuse(reader->err, value, "leave out \"%.60s\": %s", args->items[i], why);
        may_be_value = is_option && !strchr(args->items[i], '=');
    }
    return 0;
}

static int read_budget(struct reader *reader, struct value *value, void *target)
{
    double *share = target;
    if (value->type == VALUE_SCALAR && strcasecmp(value->text, "unlimited") == 0) {
        *share = INFINITY;
        return 0;
    }
    if (read_share(reader, value, share) < 0)
        return -1;
    return *share <= 1
               ? 0
               : value_refuse(reader->err, value, "a budget is at most 100%%, or `unlimited`");
}

static int read_overhead(struct reader *reader, struct value *value, void *target)
{
    return same(value->text, "0s") || same(value->text, "0") ? 0
                                                             : read_duration(reader, value, target);
}

static bool parse_period(const char *text, struct quiet_period *period)
{
    unsigned hour[2], minute[2];
    int end = 0;
    if (sscanf(text, "%2u:%2u - %2u:%2u%n", &hour[0], &minute[0], &hour[1], &minute[1], &end) !=
            4 ||
        text[end] || minute[0] > 59 || minute[1] > 59 || hour[0] > 23 || hour[1] > 24)
        return false;
    *period = (struct quiet_period){ hour[0] * 60 + minute[0], hour[1] * 60 + minute[1] };
    return period->to_minute <= MINUTES_A_DAY && period->from_minute != period->to_minute;
}

static int read_quiet_hours(struct reader *reader, struct value *value, void *target)
{
    struct cluster_config *cluster = target;
    struct value **items = value_items(&value, &cluster->quiet_count);
    cluster->quiet_hours = arena_new(reader->arena, struct quiet_period, cluster->quiet_count);
    for (size_t i = 0; i < cluster->quiet_count; i++) {
        const char *text;
        if (read_text(reader, items[i], &text) < 0)
            return -1;
        if (!parse_period(text, &cluster->quiet_hours[i]))
            return value_refuse(reader->err, items[i],
                                "\"%.60s\" is not a period such as 22:00-06:00", text);
    }
    return 0;
}

static const struct field cluster_fields[] = {
    WHOLE("scheduler", read_scheduler),
    FIELD(struct cluster_config, "nodes", nodes, read_hostlist),
    FIELD(struct cluster_config, "topology", topology, read_topology),
    FIELD(struct cluster_config, "spool", spool, read_path),
    FIELD(struct cluster_config, "inbox", inbox, read_path),
    FIELD(struct cluster_config, "spool_keep", spool_keep_us, read_duration),
    FIELD(struct cluster_config, "spool_max", spool_max_bytes, read_size),
    FIELD(struct cluster_config, "poll_every", poll_every_us, read_duration),
    FIELD(struct cluster_config, "submit_args", submit_args, read_submit_args),
    FIELD(struct cluster_config, "budget", budget, read_budget),
    FIELD(struct cluster_config, "max_queued_jobs", max_queued_jobs, read_count),
    FIELD(struct cluster_config, "max_job_nodes", max_job_nodes, read_count),
    FIELD(struct cluster_config, "job_overhead", job_overhead_us, read_overhead),
    WHOLE("quiet_hours", read_quiet_hours),
    { 0 },
};

/* Gives a key that has no value this one, so that `plumbline config` shows it too. */
static int read_default(struct reader *reader, struct value *section, const char *key,
                        const char *text, field_reader *read, void *target)
{
    const struct value *given = value_get(section, key);
    if (given && given->type != VALUE_NULL)
        return 0;
    return read(reader, value_set(section, key, text, reader->arena), target);
}

int read_cluster(struct reader *reader, struct value *value, void *target)
{
    struct config *config = target;
    struct cluster_config *cluster = &config->cluster;
    if (read_fields(reader, value, cluster_fields, cluster) < 0)
        return -1;
    const char *spool = path_resolve(config->state_dir, "spool", reader->arena);
    const char *budget = config_is_lone_host(config) ? "unlimited" : "0.5%";
    const char *overhead = cluster->has_queue ? "30s" : "0s";
    if (read_default(reader, value, "spool", spool, read_path, &cluster->spool) < 0 ||
        read_default(reader, value, "budget", budget, read_budget, &cluster->budget) < 0)
        return -1;
    return read_default(reader, value, "job_overhead", overhead, read_overhead,
                        &cluster->job_overhead_us);
}

static const struct field group_fields[] = {
    FIELD(struct group, "nodes", nodes, read_hostlist),
    FIELD(struct group, "submit_args", submit_args, read_submit_args),
    FIELD(struct group, "budget", budget, read_budget),
    FIELD(struct group, "rails", rails, read_names),
    WHOLE("expect", read_nothing), /* see read_floors */
    { 0 },
};

static int read_group(struct reader *reader, struct value *value, void *target)
{
    struct group *group = target;
    group->budget = NAN;
    if (read_fields(reader, value, group_fields, group) < 0)
        return -1;
    return group->nodes.count ? 0 : value_refuse(reader->err, value, "a group needs `nodes`");
}

/* `owners` maps each node to its group's name. */
static int claim_nodes(struct reader *reader, const struct value *value, const struct group *group,
                       struct map *owners)
{
    for (size_t i = 0; i < group->nodes.count; i++) {
        const char **owner = map_slot_name(owners, group->nodes.items[i]);
        if (*owner)
            return value_refuse(reader->err, value, "%s is in the group %s too",
                                group->nodes.items[i], *owner);
        *owner = group->name;
    }
    return 0;
}

int read_groups(struct reader *reader, struct value *value, void *target)
{
    struct config *config = target;
    int result = read_named(reader, value, read_group, sizeof *config->groups, &config->groups,
                            &config->group_count);
    struct map *owners = map_create(sizeof(const char *));
    for (size_t i = 0; result == 0 && i < config->group_count; i++)
        result = claim_nodes(reader, value->items[i], &config->groups[i], owners);
    map_destroy(owners);
    return result;
}
