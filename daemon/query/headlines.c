#include "query/headlines.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>

/* Stack checks run daily, so a measure this far behind the newest is no longer being taken. */
static const int64_t ABANDONED_US = 7 * DAY_US;

/* Higher is more telling. */
static int merit_of(const struct topic *topic, int64_t newest_us)
{
    const struct measure *measure = topic->measure;
    const bool merits[] = {
        topic->last_us > newest_us - ABANDONED_US,
        measure->better != BETTER_NEITHER,
        same(measure->check, "pairs"),
        same(measure->check, "allgather"),
        measure->node_count == 2,
        same(measure->metric, "latency"),
    };
    int merit = 0;
    for (size_t i = 0; i < COUNT_OF(merits); i++)
        merit = 2 * merit + merits[i];
    return merit;
}

/* Latency shows best in small messages, and bandwidth in large ones. */
static bool has_clearer_size(const struct measure *a, const struct measure *b)
{
    return same(a->check, b->check) && same(a->metric, b->metric) &&
           (a->better == BETTER_HIGHER ? a->bytes > b->bytes : a->bytes < b->bytes);
}

static bool is_covered(const struct topics *headlines, const struct measure *measure)
{
    for (size_t i = 0; i < headlines->count; i++) {
        const struct measure *headline = headlines->items[i].measure;
        if (same(headline->check, measure->check) && same(headline->metric, measure->metric) &&
            same(headline->variant, measure->variant))
            return true;
    }
    return false;
}

static const struct topic *next_headline(const struct topics *topics,
                                         const struct topics *headlines, int64_t newest_us)
{
    const struct topic *best = NULL;
    for (size_t i = 0; i < topics->count; i++) {
        const struct topic *topic = &topics->items[i];
        if (is_covered(headlines, topic->measure))
            continue;
        int lead = best ? merit_of(topic, newest_us) - merit_of(best, newest_us) : 1;
        if (lead > 0 || (lead == 0 && has_clearer_size(topic->measure, best->measure)))
            best = topic;
    }
    return best;
}

struct topics headlines_of(const struct topics *topics, struct arena *arena)
{
    int64_t newest_us = 0;
    for (size_t i = 0; i < topics->count; i++)
        newest_us = MAX(newest_us, topics->items[i].last_us);

    struct topics headlines = { .items = arena_new(arena, struct topic, MAX_HEADLINES) };
    const struct topic *next;
    while (headlines.count < MAX_HEADLINES && (next = next_headline(topics, &headlines, newest_us)))
        headlines.items[headlines.count++] = *next;
    return headlines;
}

int headline_or_chosen(struct survey *survey, int64_t id, const struct measure **measure,
                       struct pl_error *err)
{
    struct topics topics;
    if (survey_topics(survey, &(struct filter){ .measure = id, .bytes = NO_BYTES }, &topics, err) <
        0)
        return -1;
    struct topics headlines = headlines_of(&topics, survey->arena);
    *measure = headlines.count > 0 ? headlines.items[0].measure : NULL;
    return 0;
}

static bool is_among(const struct topics *topics, const struct measure *measure)
{
    for (size_t i = 0; i < topics->count; i++)
        if (topics->items[i].measure == measure)
            return true;
    return false;
}

int measures_list(struct survey *survey, const struct filter *filter, struct measure_list *list,
                  struct pl_error *err)
{
    struct topics topics;
    if (survey_topics(survey, filter, &topics, err) < 0)
        return -1;
    struct topics headlines = headlines_of(&topics, survey->arena);
    *list = (struct measure_list){ 0 };
    for (const struct topic *topic = topics.items; topic < topics.items + topics.count; topic++) {
        struct days days;
        if (survey_days(survey, topic->measure, &(struct extent){ .since_us = topic->last_us },
                        &days, err) < 0)
            return -1;
        *arena_push(survey->arena, list->items, list->count) =
            (struct listed_measure){ topic->measure, topic->first_us, topic->last_us,
                                     days.count > 0 ? days.items[0].median : NAN,
                                     is_among(&headlines, topic->measure) };
    }
    return 0;
}
