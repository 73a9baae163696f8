#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *or_exit(void *memory, size_t bytes)
{
    if (!memory) {
        fprintf(stderr, "%s: out of memory: cannot allocate %zu bytes\n",
                program_invocation_short_name, bytes);
        _exit(2);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *allocate_pages(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return or_exit(aligned_alloc(page, (bytes / page + 1) * page), bytes);
}

static void reserve(struct buffer *buffer, size_t more)
{
    if (buffer->data && buffer->length + more < buffer->capacity)
        return;
    buffer->capacity = 2 * (buffer->length + more) + 64;
    buffer->data = or_exit(realloc(buffer->data, buffer->capacity), buffer->capacity);
}

void buffer_add(struct buffer *buffer, const void *data, size_t length)
{
    reserve(buffer, length);
    if (length > 0)
        memcpy(buffer->data + buffer->length, data, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    reserve(buffer, length);
    va_start(arguments, format);
    vsnprintf(buffer->data + buffer->length, length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
}
