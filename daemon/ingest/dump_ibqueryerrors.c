/* dump_ibqueryerrors.c - the ports whose counters are above zero, and then a summary:
 *
 *     Errors for 0x200000 "leaf1"
 *        GUID 0x200000 port 5: [SymbolErrorCounter == 77] [LinkDownedCounter == 1]
 *     ## Summary: 6 nodes checked, 1 bad nodes found
 */
#include "base/memory.h"
#include "ingest/dumps.h"
#include <string.h>

static bool is_summary(const char *line)
{
    return starts_with(line, "## Summary:") && strstr(line, "nodes checked");
}

static bool is_telltale(const char *line)
{
    return is_summary(line) || (starts_with(line, "GUID 0x") && strstr(line, " port "));
}

static int read_port(struct dump_reader *reader, const char *at)
{
    struct dump *dump = reader->dump;
    uint64_t guid, port, value;
    if (!scan_number(&at, 16, UINT64_MAX, &guid) || !scan_text(&at, "port"))
        return dump_garbled(reader, "a GUID and a port");
    if (scan_text(&at, "ALL")) /* the sum of the others */
        return 0;
    if (!scan_number(&at, 10, UINT8_MAX, &port))
        return dump_garbled(reader, "a port's number");
    for (; (at = strchr(at, '[')); at++)
        for (int counter = 0; counter < PORT_COUNTERS; counter++) {
            const char *rest = at + 1;
            if (!scan_text(&rest, port_counter_names[counter]) || !scan_text(&rest, "=="))
                continue;
            if (!scan_number(&rest, 10, INT64_MAX / 1024 / 1024, &value) || !strchr(rest, ']'))
                return dump_garbled(reader, "[COUNTER == NUMBER]");
            if (value)
                *arena_push(reader->arena, dump->counts, dump->count_count) =
                    (struct dump_count){ guid, (int)port, counter, (int64_t)value };
        }
    if (dump->count_count > (size_t)DUMP_MAX_DEVICES * PORT_COUNTERS)
        return pl_refuse(reader->err, "it lists more than %d ports", DUMP_MAX_DEVICES);
    return 0;
}

static int read_errors(struct dump_reader *reader)
{
    bool is_whole = false;
    char *line;
    int more;
    while ((more = dump_next_line(reader, &line)) > 0) {
        const char *at = line;
        if (is_summary(line) && starts_with(line, "## Summary: 0 nodes"))
            return pl_refuse(reader->err, "ibqueryerrors reached no device");
        if (is_telltale(line))
            is_whole = is_summary(line);
        if (starts_with(line, "GUID 0x") && scan_text(&at, "GUID") && read_port(reader, at) < 0)
            return -1;
    }
    if (more == 0 && !is_whole)
        return pl_refuse(reader->err, "the dump is cut off: it does not end with its summary");
    return more;
}

const struct dump_format format_ibqueryerrors = { "ibqueryerrors", DUMP_ERRORS, is_telltale,
                                                  read_errors };
