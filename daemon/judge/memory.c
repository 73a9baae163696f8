/* What a detector remembers between passes, as three pages: the nodes' offsets, which questions
 * read too; the rest of the yardstick; and the evidence, which alone changes with every job. */
#include "base/memory.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"

#include <inttypes.h>
#include <string.h>

/* Writes to a text or reads from a page, so that one function describes both. */
struct packer {
    struct text *out;
    const char *in;
    size_t left;
    struct arena *arena;
};

/* Past the end of a page, all is zeros. */
static void pack(struct packer *packer, void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (packer->out) {
        text_append(packer->out, bytes, size);
    } else if (size <= packer->left) {
        memcpy(bytes, packer->in, size);
        packer->in += size;
        packer->left -= size;
    } else {
        memset(bytes, 0, size);
        packer->left = 0;
    }
}
#define pack_value(packer, value) pack(packer, &(value), sizeof(value))

static size_t pack_count(struct packer *packer, size_t count)
{
    uint32_t stored = (uint32_t)count;
    pack_value(packer, stored);
    return packer->out ? count : MIN(stored, packer->left);
}

static void pack_text(struct packer *packer, const char **text)
{
    size_t length = pack_count(packer, packer->out ? strlen(*text) : 0);
    char *copy = packer->out ? (char *)*text : arena_new(packer->arena, char, length + 1);
    pack(packer, copy, length);
    *text = copy;
}

static void pack_entries(struct packer *packer, struct entries *entries)
{
    for (size_t i = 0, count = pack_count(packer, entries->count); i < count; i++)
        pack(packer, packer->out ? &entries->items[i] : array_push(entries->items, entries->count),
             sizeof *entries->items);
}

static void pack_yardstick(struct packer *packer, struct yardstick *yardstick)
{
    pack_value(packer, yardstick->launches);
    pack_value(packer, yardstick->failures);
    pack_value(packer, yardstick->losses);
    for (size_t i = 0, count = pack_count(packer, yardstick->series_count); i < count; i++) {
        if (!packer->out)
            *array_push(yardstick->series, yardstick->series_count) =
                xcalloc(1, sizeof(struct series));
        struct series *series = yardstick->series[i];
        pack(packer, series, offsetof(struct series, past));
        series->count = MIN(series->count, (size_t)REMEMBERED);
        pack(packer, series->past, series->count * sizeof *series->past);
    }
}

static void pack_finding(struct packer *packer, struct finding *finding)
{
    struct culprit *culprit = &finding->culprit;
    pack(packer, finding, offsetof(struct finding, subject));
    pack_text(packer, &culprit->name);
    pack_text(packer, &culprit->value);
    pack_text(packer, &culprit->group);
    size_t count = pack_count(packer, culprit->member_count);
    if (!packer->out) {
        finding->id = finding->incident = 0;
        culprit->members = NULL;
        culprit->member_count = 0;
    }
    for (size_t i = 0; i < count; i++)
        pack(packer,
             packer->out ? &culprit->members[i]
                         : arena_push(packer->arena, culprit->members, culprit->member_count),
             sizeof *culprit->members);
}

static void pack_watches(struct packer *packer, struct detector *detector)
{
    /* An ended finding matters while its samples may be weighed or learned from. */
    size_t count = 0;
    for (size_t i = 0; i < detector->watch_count; i++) {
        int64_t closed_us = detector->watches[i]->finding->closed_us;
        count += !closed_us || closed_us > detector->cursor_us - WINDOW_US;
    }
    count = pack_count(packer, count);
    for (size_t i = 0; count > 0; i++) {
        struct finding *finding =
            packer->out ? detector->watches[i]->finding : finding_create(packer->arena);
        if (finding->closed_us && finding->closed_us <= detector->cursor_us - WINDOW_US)
            continue;
        pack_finding(packer, finding);
        struct watch *watch = packer->out ? detector->watches[i] : watch_finding(detector, finding);
        pack_value(packer, watch->cell);
        pack_value(packer, watch->effect);
        pack_entries(packer, &watch->entries);
        count--;
    }
}

static void pack_evidence(struct packer *packer, struct detector *detector)
{
    pack_value(packer, detector->cursor_us);
    pack_value(packer, detector->job);
    pack_value(packer, detector->nodes_seen);
    pack_value(packer, detector->load);
    pack_value(packer, detector->luck);
    for (size_t i = 0, count = pack_count(packer, detector->kept_count); i < count; i++) {
        struct kept *kept =
            packer->out ? &detector->kept[i] : array_push(detector->kept, detector->kept_count);
        pack_value(packer, kept->seen);
    }
    for (size_t i = 0, count = pack_count(packer, detector->listed_count); i < count; i++) {
        struct candidate_key key =
            packer->out ? detector->listed[i]->key : (struct candidate_key){ 0 };
        pack_value(packer, key);
        struct candidate *candidate = candidate_list(detector, key);
        pack_value(packer, candidate->since_us);
        pack_value(packer, candidate->refuted_us);
        pack_entries(packer, &candidate->entries);
    }
    pack_watches(packer, detector);
}

static const char *key_of(const struct detector *detector, const char *part)
{
    return arena_printf(detector->judge->pass_arena, "%s/%" PRId64, part, detector->measure->id);
}

const char *offsets_key(int64_t measure, struct arena *arena)
{
    return arena_printf(arena, "offsets/%" PRId64, measure);
}

/* All that is added to a level. */
static void pack_offsets(struct packer *packer, struct yardstick *yardstick)
{
    for (size_t i = 0, count = pack_count(packer, yardstick->series_count); i < count; i++) {
        struct series_key key = packer->out ? yardstick->series[i]->key : (struct series_key){ 0 };
        pack_value(packer, key);
        size_t index = yardstick_series_keyed(yardstick, key);
        pack_value(packer, yardstick->series[index]->blocks);
    }
    size_t count = packer->out ? SIZE_MAX : packer->left / sizeof *yardstick->offsets;
    pack(packer, yardstick->offsets,
         MIN(count, yardstick->offset_count) * sizeof *yardstick->offsets);
}

void yardstick_take_offsets(struct yardstick *yardstick, const struct page *page)
{
    pack_offsets(&(struct packer){ NULL, page->bytes, page->size, NULL }, yardstick);
}

static struct page read_page(const struct detector *detector, const char *key, struct arena *arena)
{
    const struct archive *archive = &detector->judge->setting->archive;
    struct page page = { .key = key };
    archive->page(archive->context, arena, &page);
    return page;
}

void detector_load(struct detector *detector)
{
    struct judge *judge = detector->judge;
    struct arena *scratch = arena_create();
    struct page page = read_page(detector, key_of(detector, "yardstick"), scratch);
    pack_yardstick(&(struct packer){ NULL, page.bytes, page.size, NULL }, detector->yardstick);
    page = read_page(detector, offsets_key(detector->measure->id, scratch), scratch);
    yardstick_take_offsets(detector->yardstick, &page);
    page = read_page(detector, key_of(detector, "evidence"), scratch);
    pack_evidence(&(struct packer){ NULL, page.bytes, page.size, judge->arena }, detector);
    detector->kept_needed = detector->kept_count;
    arena_destroy(scratch);
}

static void write_page(struct judge *judge, const char *key, const void *bytes, size_t size)
{
    struct judgment *judgment = &judge->judgment;
    *arena_push(judge->pass_arena, judgment->pages, judgment->page_count) =
        (struct page){ key, arena_copy(judge->pass_arena, bytes, 1, size), size };
}

void detector_save(struct detector *detector)
{
    struct judge *judge = detector->judge;
    struct yardstick *yardstick = detector->yardstick;
    struct text out = { 0 };
    detector_compact(detector, false);
    pack_evidence(&(struct packer){ .out = &out }, detector);
    write_page(judge, key_of(detector, "evidence"), out.data, out.length);
    if (detector->has_learned) {
        text_clear(&out);
        pack_yardstick(&(struct packer){ .out = &out }, yardstick);
        write_page(judge, key_of(detector, "yardstick"), out.data, out.length);
        text_clear(&out);
        pack_offsets(&(struct packer){ .out = &out }, yardstick);
        write_page(judge, offsets_key(detector->measure->id, judge->pass_arena), out.data,
                   out.length);
    }
    detector->has_learned = false;
    text_free(&out);
}
