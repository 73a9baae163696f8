/* Records gather in a chunk, and full chunks go to the file as they are. Sorting takes each chunk
 * in turn and writes it back in order; reading merges them. */
#include "base/sorter.h"
#include "base/memory.h"
#include "base/text.h"
#include <assert.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 4 << 20, WINDOW_BYTES = 32 << 10, MAX_DIRTY_BYTES = 64 << 20 };

struct sorter_entry {
    uint64_t size; /* with this field, and padded so that the next is aligned */
    char record[];
};

struct ranked_entry {
    uint64_t rank;
    const struct sorter_entry *entry;
};

/* A chunk in the file, and a window on it while it is being merged. */
struct spilled_chunk {
    off_t offset, end;
    char *window;
    size_t capacity, at, filled;
};

struct sorter {
    const char *folder;
    record_comparer *compare;
    char *chunk;
    size_t used;
    struct ranked_entry *order; /* the chunk's entries, once sorted */
    size_t order_count, order_next;

    FILE *file;
    char buffer[64 << 10];
    off_t file_size;
    struct spilled_chunk *runs; /* while merging, a heap by each one's next record */
    size_t run_count;
    bool has_given; /* the record at the top of the heap */
};

FILE *temporary_file(const char *folder, struct pl_error *err)
{
    if (!folder)
        folder = is_empty(getenv("TMPDIR")) ? "/tmp" : getenv("TMPDIR");
    struct text path = { 0 };
    text_printf(&path, "%s/plumbline.XXXXXX", folder);
    int fd = mkostemp(path.data, O_CLOEXEC);
    FILE *file = fd < 0 || unlink(path.data) < 0 ? NULL : fdopen(fd, "w+");
    if (!file)
        pl_error_set_errno(err, "cannot make a temporary file in %s", folder);
    if (!file && fd >= 0)
        close(fd);
    text_free(&path);
    return file;
}

struct sorter *sorter_create(const char *folder, record_comparer *compare)
{
    struct sorter *sorter = xcalloc(1, sizeof *sorter);
    sorter->folder = folder;
    sorter->compare = compare;
    return sorter;
}

void sorter_destroy(struct sorter *sorter)
{
    if (!sorter)
        return;
    for (size_t i = 0; i < sorter->run_count; i++)
        free(sorter->runs[i].window);
    if (sorter->file)
        fclose(sorter->file);
    free(sorter->runs);
    free(sorter->order);
    free(sorter->chunk);
    free(sorter);
}

static int fail_on_file(const struct sorter *sorter, struct pl_error *err)
{
    return pl_fail_errno(err, "cannot sort through a temporary file in %s",
                         sorter->folder ? sorter->folder : "$TMPDIR or /tmp");
}

static int read_at(struct sorter *sorter, off_t offset, void *bytes, size_t size,
                   struct pl_error *err)
{
    bool done = pread(fileno(sorter->file), bytes, size, offset) == (ssize_t)size;
    return done ? 0 : fail_on_file(sorter, err);
}

/* Left to the kernel, a large file goes to the disk in one burst, behind which everyone's commits
 * wait. A small one is gone before it is ever written. */
static int flush_run(struct sorter *sorter, const struct spilled_chunk *run, struct pl_error *err)
{
    if (fflush(sorter->file) != 0)
        return fail_on_file(sorter, err);
    if (run->offset >= MAX_DIRTY_BYTES)
        sync_file_range(fileno(sorter->file), run->offset, run->end - run->offset,
                        SYNC_FILE_RANGE_WRITE);
    return 0;
}

static int spill(struct sorter *sorter, struct pl_error *err)
{
    if (!sorter->file) {
        if (!(sorter->file = temporary_file(sorter->folder, err)))
            return -1;
        setvbuf(sorter->file, sorter->buffer, _IOFBF, sizeof sorter->buffer);
    }
    if (fwrite(sorter->chunk, sorter->used, 1, sorter->file) != 1)
        return fail_on_file(sorter, err);
    struct spilled_chunk *run = array_push(sorter->runs, sorter->run_count);
    run->offset = sorter->file_size;
    run->end = sorter->file_size += (off_t)sorter->used;
    sorter->used = 0;
    return flush_run(sorter, run, err);
}

void *sorter_add(struct sorter *sorter, size_t size, struct pl_error *err)
{
    size = (sizeof(struct sorter_entry) + size + 7) & ~(size_t)7;
    assert(size <= CHUNK_BYTES);
    if (!sorter->chunk)
        sorter->chunk = xrealloc(NULL, CHUNK_BYTES, 1); /* pages cost nothing until they are used */
    if (sorter->used + size > CHUNK_BYTES && spill(sorter, err) < 0)
        return NULL;
    struct sorter_entry *entry = memset(sorter->chunk + sorter->used, 0, size);
    entry->size = size;
    sorter->used += size;
    return entry->record;
}

static int compare_entries(const void *a, const void *b, void *sorter)
{
    const struct ranked_entry *x = a, *y = b;
    return ((struct sorter *)sorter)->compare(x->entry->record, y->entry->record);
}

/* A stable radix sort, with a pass for each byte in which any ranks differ. */
static void sort_by_rank(struct ranked_entry *items, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i].rank ^ items[0].rank;
    struct ranked_entry *spare = xrealloc(NULL, count, sizeof *spare);
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 0xff))
            continue;
        size_t starts[256 + 1] = { 0 };
        for (size_t i = 0; i < count; i++)
            starts[(items[i].rank >> shift & 0xff) + 1]++;
        for (size_t i = 1; i < 256; i++)
            starts[i] += starts[i - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[items[i].rank >> shift & 0xff]++] = items[i];
        memcpy(items, spare, count * sizeof *items);
    }
    free(spare);
}

static void sort_chunk(struct sorter *sorter, record_editor *edit, void *context)
{
    sorter->order_count = 0;
    for (size_t at = 0; at < sorter->used;) {
        struct sorter_entry *entry = (struct sorter_entry *)(sorter->chunk + at);
        *array_push(sorter->order, sorter->order_count) =
            (struct ranked_entry){ edit ? edit(entry->record, context) : 0, entry };
        at += entry->size;
    }
    struct ranked_entry *order = sorter->order;
    sort_by_rank(order, sorter->order_count);
    for (size_t start = 0, end; start < sorter->order_count; start = end) {
        bool is_sorted = true;
        for (end = start + 1; end < sorter->order_count && order[end].rank == order[start].rank;
             end++)
            is_sorted = is_sorted && compare_entries(&order[end - 1], &order[end], sorter) <= 0;
        if (!is_sorted)
            qsort_r(order + start, end - start, sizeof *order, compare_entries, sorter);
    }
}

static int sort_run(struct sorter *sorter, const struct spilled_chunk *run, record_editor *edit,
                    void *context, struct pl_error *err)
{
    sorter->used = (size_t)(run->end - run->offset);
    if (read_at(sorter, run->offset, sorter->chunk, sorter->used, err) < 0)
        return -1;
    sort_chunk(sorter, edit, context);
    bool written = fseeko(sorter->file, run->offset, SEEK_SET) == 0;
    for (size_t i = 0; written && i < sorter->order_count; i++)
        written = fwrite_unlocked(sorter->order[i].entry, sorter->order[i].entry->size, 1,
                                  sorter->file) == 1;
    return written ? flush_run(sorter, run, err) : fail_on_file(sorter, err);
}

static const struct sorter_entry *head_of(const struct spilled_chunk *run)
{
    return (const struct sorter_entry *)(run->window + run->at);
}

/* Makes sure that the window holds the whole of the run's next entry, if it has one. */
static int fill_window(struct sorter *sorter, struct spilled_chunk *run, struct pl_error *err)
{
    for (;;) {
        size_t held = run->filled - run->at;
        size_t needed = held ? head_of(run)->size : sizeof(struct sorter_entry);
        if (held >= needed || run->offset == run->end)
            return 0;
        if (run->capacity < needed) {
            run->capacity = MAX(needed, WINDOW_BYTES);
            run->window = xrealloc(run->window, run->capacity, 1);
        }
        memmove(run->window, run->window + run->at, held);
        size_t size = MIN(run->capacity - held, (size_t)(run->end - run->offset));
        if (read_at(sorter, run->offset, run->window + held, size, err) < 0)
            return -1;
        run->offset += (off_t)size;
        run->at = 0;
        run->filled = held + size;
    }
}

static void sift_down(struct sorter *sorter, size_t parent)
{
    struct spilled_chunk *runs = sorter->runs;
    for (;;) {
        size_t least = parent;
        for (size_t child = 2 * parent + 1; child < MIN(2 * parent + 3, sorter->run_count); child++)
            if (sorter->compare(head_of(&runs[child])->record, head_of(&runs[least])->record) < 0)
                least = child;
        if (least == parent)
            return;
        struct spilled_chunk swapped = runs[parent];
        runs[parent] = runs[least];
        runs[least] = swapped;
        parent = least;
    }
}

int sorter_sort(struct sorter *sorter, record_editor *edit, void *context, struct pl_error *err)
{
    if (!sorter->file) {
        sort_chunk(sorter, edit, context);
        return 0;
    }
    if (spill(sorter, err) < 0)
        return -1;
    for (size_t i = 0; i < sorter->run_count; i++)
        if (sort_run(sorter, &sorter->runs[i], edit, context, err) < 0 ||
            fill_window(sorter, &sorter->runs[i], err) < 0)
            return -1;
    for (size_t i = sorter->run_count; i--;)
        sift_down(sorter, i);
    free(sorter->chunk);
    sorter->chunk = NULL;
    return 0;
}

static int pass_head(struct sorter *sorter, struct pl_error *err)
{
    struct spilled_chunk *top = &sorter->runs[0];
    top->at += head_of(top)->size;
    if (fill_window(sorter, top, err) < 0)
        return -1;
    if (top->at == top->filled) {
        free(top->window);
        *top = sorter->runs[--sorter->run_count];
    }
    sift_down(sorter, 0);
    return 0;
}

int sorter_next(struct sorter *sorter, const void **record, struct pl_error *err)
{
    if (!sorter->file) {
        if (sorter->order_next == sorter->order_count)
            return 0;
        *record = sorter->order[sorter->order_next++].entry->record;
        return 1;
    }
    if (sorter->has_given && pass_head(sorter, err) < 0)
        return -1;
    sorter->has_given = sorter->run_count > 0;
    if (sorter->has_given)
        *record = head_of(&sorter->runs[0])->record;
    return sorter->has_given;
}
