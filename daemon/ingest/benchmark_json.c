/* JSON objects amid a log's lines, gathered so that formats can be offered each one whole. */
#include "ingest/benchmark.h"
#include "ingest/lines.h"
#include <string.h>

const char *json_word(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

int64_t unix_seconds(double seconds)
{
    return seconds > 0 && seconds < 1e11 ? (int64_t)seconds * SECOND_US : 0;
}

/* Python writes these for numbers, though JSON has no such words. */
static size_t nonfinite_length(const char *text)
{
    const char *const words[] = { "NaN", "Infinity", "-Infinity" };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (*text == *words[i] && starts_with(text, words[i]))
            return strlen(words[i]);
    return 0;
}

/* Returns what is left of the line once the object has ended, or NULL while it goes on. */
static const char *gather(struct bench_document *document, const char *at)
{
    for (size_t length; *at; at += length) {
        if ((length = nonfinite_length(at))) {
            text_add(&document->text, "null");
            continue;
        }
        length = 1;
        while (*at == '"' && at[length] && at[length] != '"')
            length += 1 + (at[length] == '\\' && at[length + 1]);
        length += *at == '"' && at[length];
        text_append(&document->text, at, length);
        document->depth += (*at == '{') - (*at == '}');
        if (!document->depth)
            return at + length;
    }
    text_add(&document->text, "\n");
    return NULL;
}

/* Or NULL, since a log may hold anybody's JSON. */
static const struct bench_format *format_of_garbled(const struct bench_log *log)
{
    if (strstr(log->document.text.data, "\"iperf 3"))
        return &format_iperf3;
    if (strstr(log->document.text.data, "\"session_info\""))
        return &format_reframe;
    bool is_summary =
        log->title.format == &format_superbench || strstr(log->document.text.data, "/return_code");
    return is_summary ? &format_superbench : NULL;
}

void bench_end_document(struct bench_log *log)
{
    struct bench_document *document = &log->document;
    if (!document->text.length)
        return;
    long line = log->line;
    json_error_t error;
    json_t *object = json_loadb(document->text.data, document->text.length, 0, &error);
    log->line = document->line;
    const struct bench_format *format = object ? NULL : format_of_garbled(log);
    if (object)
        bench_offer_document(log, object);
    if (format) {
        log->input->format = format->name;
        input_remark(log->input, REMARK_PROBLEM,
                     "line %ld: the JSON is cut short, garbled or longer than %d MiB: %s",
                     document->line + error.line - 1, MAX_JSON_BYTES >> 20, error.text);
    }
    log->line = line;
    json_decref(object);
    text_free(&document->text);
    document->depth = 0;
}

static bool may_go_on(const char *line)
{
    return strchr("\"{}[],-0123456789", *line) || starts_with(line, "null") ||
           starts_with(line, "true") || starts_with(line, "false") || nonfinite_length(line);
}

bool bench_read_json(struct bench_log *log, const char *line)
{
    struct bench_document *document = &log->document;
    if (document->depth && (!may_go_on(line) || document->text.length > MAX_JSON_BYTES))
        bench_end_document(log);
    if (!document->depth && (*line != '{' || !strchr("\"", line[1 + strspn(line + 1, " \t")])))
        return false;
    do {
        if (!document->depth)
            document->line = log->line;
        if ((line = gather(document, line)))
            bench_end_document(log);
    } while (line && *line == '{');
    return true;
}
