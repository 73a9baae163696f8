#include "http/cache.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "store/store.h"
#include <stdlib.h>

enum { ENTRY_COUNT = 32, MAX_ANSWER_BYTES = 4 << 20 };
#define FRESH_US SECOND_US        /* answers depend on the time too */
#define USABLE_US (5 * SECOND_US) /* while a newer one is being made */
#define LONGEST_REST_US (2 * SECOND_US)
enum { REST_FACTOR = 10 };

struct cached_answer {
    char *key;
    struct text answer; /* empty until one is made */
    int64_t version, made_mono_us;
    int64_t rest_us;                /* for how long it is reused whatever is written */
    bool is_being_made, is_crowded; /* the latter if another request came meanwhile */
};

struct cache {
    pthread_mutex_t mutex;
    pthread_cond_t made;
    struct store *store; /* only to notice writes */
    int64_t forgotten_mono_us;
    struct cached_answer entries[ENTRY_COUNT];
};

static void clear_entry(struct cached_answer *entry)
{
    free(entry->key);
    text_free(&entry->answer);
    *entry = (struct cached_answer){ 0 };
}

struct cache *cache_create(const char *state_dir, struct pl_error *err)
{
    struct store *store = store_open(state_dir, STORE_READ, err);
    if (!store)
        return NULL;
    struct cache *cache = xcalloc(1, sizeof *cache);
    cache->store = store;
    pthread_mutex_init(&cache->mutex, NULL);
    condition_init(&cache->made);
    return cache;
}

void cache_destroy(struct cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        clear_entry(&cache->entries[i]);
    store_close(cache->store);
    pthread_cond_destroy(&cache->made);
    pthread_mutex_destroy(&cache->mutex);
    free(cache);
}

/* The key's entry, or else the oldest one given to it. NULL if all are being made. */
static struct cached_answer *find_entry(struct cache *cache, const char *key)
{
    struct cached_answer *oldest = NULL;
    for (struct cached_answer *entry = cache->entries; entry < cache->entries + ENTRY_COUNT;
         entry++) {
        if (same(entry->key, key))
            return entry;
        if (!entry->is_being_made && (!oldest || entry->made_mono_us < oldest->made_mono_us))
            oldest = entry;
    }
    if (oldest) {
        clear_entry(oldest);
        oldest->key = xstrdup(key);
    }
    return oldest;
}

static bool is_younger(const struct cache *cache, const struct cached_answer *entry, int64_t age_us)
{
    return entry->answer.length > 0 && entry->made_mono_us > cache->forgotten_mono_us &&
           clock_mono_us() - entry->made_mono_us < age_us;
}

/* Copies a good enough answer and returns true. Otherwise `*claimed` is the entry that the caller
 * is now making, if there is one to be had. */
static bool reuse_or_claim(struct cache *cache, const char *key, int64_t version,
                           struct text *answer, struct cached_answer **claimed)
{
    int64_t deadline_mono_us = clock_mono_us() + USABLE_US;
    struct cached_answer *entry;
    while ((entry = find_entry(cache, key))) {
        entry->is_crowded = entry->is_being_made;
        int64_t good_for_us = MAX(entry->rest_us, entry->version >= version ? FRESH_US : 0);
        if (is_younger(cache, entry, entry->is_being_made ? USABLE_US : good_for_us)) {
            text_append(answer, entry->answer.data, entry->answer.length);
            return true;
        }
        if (!entry->is_being_made) {
            entry->is_being_made = true;
            *claimed = entry;
            break;
        }
        if (!condition_wait(&cache->made, &cache->mutex, deadline_mono_us))
            break;
    }
    return false;
}

int cache_answer(struct cache *cache, const char *key, answer_maker *make, void *context,
                 struct text *answer, struct pl_error *err)
{
    struct cached_answer *claimed = NULL;
    int64_t version = 0;
    pthread_mutex_lock(&cache->mutex);
    int result = store_data_version(cache->store, &version, err);
    bool reused = result == 0 && reuse_or_claim(cache, key, version, answer, &claimed);
    pthread_mutex_unlock(&cache->mutex);
    if (result < 0 || reused)
        return result;

    int64_t began_mono_us = clock_mono_us();
    result = make(context, answer, err);
    if (!claimed)
        return result;

    pthread_mutex_lock(&cache->mutex);
    text_free(&claimed->answer);
    if (result == 0 && answer->length <= MAX_ANSWER_BYTES &&
        began_mono_us > cache->forgotten_mono_us)
        text_append(&claimed->answer, answer->data, answer->length);
    claimed->version = version;
    claimed->made_mono_us = clock_mono_us();
    int64_t rest_us = REST_FACTOR * (claimed->made_mono_us - began_mono_us);
    claimed->rest_us = claimed->is_crowded ? MIN(rest_us, LONGEST_REST_US) : 0;
    claimed->is_being_made = false;
    pthread_cond_broadcast(&cache->made);
    pthread_mutex_unlock(&cache->mutex);
    return result;
}

void cache_forget(struct cache *cache)
{
    pthread_mutex_lock(&cache->mutex);
    cache->forgotten_mono_us = clock_mono_us();
    pthread_mutex_unlock(&cache->mutex);
}

void cache_trim(struct cache *cache)
{
    pthread_mutex_lock(&cache->mutex);
    for (struct cached_answer *entry = cache->entries; entry < cache->entries + ENTRY_COUNT;
         entry++)
        if (!entry->is_being_made && !is_younger(cache, entry, USABLE_US))
            clear_entry(entry);
    pthread_mutex_unlock(&cache->mutex);
}
