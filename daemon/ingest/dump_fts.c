/* dump_fts.c - each switch's forwarding table. With -n, the lines end after the port.
 *
 *     Unicast lids [0x0-0x7] of switch DR path slid 0; dlid 0; 0,1 guid 0x0000000000200000 (leaf1):
 *     0x0005 001 : (Channel Adapter portguid 0x0000000000100003: 'n1 mlx5_0')
 *     1 valid lids dumped
 */
#include "base/memory.h"
#include "ingest/dumps.h"
#include <stdlib.h>
#include <string.h>

static bool is_heading(const char *line)
{
    return starts_with(line, "Unicast lids [");
}

static int start_table(struct dump_reader *reader, const char *line, size_t *bytes)
{
    struct dump *dump = reader->dump;
    const char *at = line + strlen("Unicast lids [");
    uint64_t first, last, guid;
    if (!scan_number(&at, 16, UINT16_MAX, &first) || !scan_text(&at, "-") ||
        !scan_number(&at, 16, UINT16_MAX, &last) || !(at = strstr(at, "guid 0x")) ||
        !scan_text(&at, "guid") || !scan_number(&at, 16, UINT64_MAX, &guid))
        return dump_garbled(reader, "a range of LIDs and a switch's GUID");
    size_t count = MIN(last + 1, LID_COUNT);
    if ((*bytes += count + sizeof(struct dump_table)) > DUMP_MAX_TABLE_BYTES)
        return pl_refuse(reader->err, "it lists more than %d routes", DUMP_MAX_TABLE_BYTES);
    *arena_push(reader->arena, dump->tables, dump->table_count) =
        (struct dump_table){ guid, arena_new(reader->arena, uint8_t, count), count };
    return 0;
}

static int read_route(struct dump_reader *reader, const char *at)
{
    struct dump *dump = reader->dump;
    struct dump_table *table = &dump->tables[dump->table_count - 1];
    uint64_t lid, port;
    if (!scan_number(&at, 16, table->count - 1, &lid) || !scan_number(&at, 10, UINT8_MAX, &port))
        return dump_garbled(reader, "a LID and a port");
    table->ports[lid] = port <= PORT_MAX ? (uint8_t)port : 0;
    uint64_t guid;
    if (!dump->guids[lid] && (at = strstr(at, "portguid")) && scan_text(&at, "portguid") &&
        scan_number(&at, 16, UINT64_MAX, &guid))
        dump->guids[lid] = guid;
    return 0;
}

static int read_tables(struct dump_reader *reader)
{
    reader->dump->guids = arena_new(reader->arena, uint64_t, LID_COUNT);
    bool in_table = false;
    size_t bytes = 0;
    char *line;
    int more;
    while ((more = dump_next_line(reader, &line)) > 0) {
        if (is_heading(line)) {
            if (in_table)
                return dump_garbled(reader, "the end of the table before");
            if (start_table(reader, line, &bytes) < 0)
                return -1;
            in_table = true;
        } else if (in_table && starts_with(line, "0x")) {
            if (read_route(reader, line) < 0)
                return -1;
        } else if (starts_with(line, "0x") && strtoul(line, NULL, 16) < LID_COUNT) {
            return dump_garbled(reader, "a table's heading");
        } else if (ends_with(line, "lids dumped")) {
            in_table = false;
        }
    }
    if (more == 0 && in_table)
        return pl_refuse(reader->err, "the dump is cut off in a switch's table");
    return more;
}

const struct dump_format format_dump_fts = { "dump_fts", DUMP_ROUTES, is_heading, read_tables };
