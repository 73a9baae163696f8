/* dump_ibnetdiscover.c - both forms list each link from each of its ends. The plain one:
 *
 *     Switch  36 "S-0002c90200400000"  # "leaf1" base port 0 lid 2 lmc 0
 *     [1]  "H-0002c90300000010"[1](2c90300000011)  # "n1 mlx5_0" lid 5 4xEDR
 *     Ca  1 "H-0002c90300000010"  # "n1 mlx5_0"
 *     [1](2c90300000011)  "S-0002c90200400000"[1]  # lid 5 lmc 0 "leaf1" lid 2 4xEDR
 *
 * and that of -p:
 *
 *     CA  5  1 0x0002c90300000011 4x EDR - SW  2  1 0x0002c90200400000 ( 'n1 mlx5_0' - 'leaf1' )
 */
#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "ingest/dumps.h"
#include <ctype.h>
#include <string.h>
#include <time.h>

enum { DESCRIPTION_MAX = 256, RATE_MAX = 16 };

/* One end of a link, as a line gives it. */
struct listed_end {
    struct dump_device device; /* with no description where the line has none of its own */
    int port;
};

struct plug {
    size_t cable; /* its index, plus one */
    bool is_listed;
};

struct discovery {
    struct dump_reader *reader;
    struct map *devices; /* from a GUID to its index, plus one */
    struct map *ends;    /* from a cable's end to struct plug */
    size_t own_ends;     /* those that were listed under their own device */
};

static int32_t add_device(struct discovery *listing, const struct dump_device *seen)
{
    struct dump *dump = listing->reader->dump;
    int32_t *id = map_slot(listing->devices, &seen->guid, sizeof seen->guid);
    if (!*id) {
        *arena_push(listing->reader->arena, dump->devices, dump->device_count) = *seen;
        *id = (int32_t)dump->device_count;
    } else if (!dump->devices[*id - 1].description) {
        dump->devices[*id - 1] = *seen;
    }
    return *id - 1;
}

static int add_link(struct discovery *listing, const struct listed_end sightings[2],
                    const char *rate)
{
    struct dump_reader *reader = listing->reader;
    struct dump *dump = reader->dump;
    struct cable cable = { .rate = rate };
    struct plug *plugs[2];
    for (int i = 0; i < 2; i++) {
        const struct dump_device *seen = &sightings[i].device;
        cable.ends[i] = (struct cable_end){ add_device(listing, seen), sightings[i].port };
        plugs[i] = map_slot(listing->ends, &cable.ends[i], sizeof cable.ends[i]);
        if (!seen->guid || dump->devices[cable.ends[i].device].port != seen->port)
            return dump_garbled(reader, "a GUID that no other device has");
    }
    if (dump->device_count > DUMP_MAX_DEVICES)
        return pl_refuse(reader->err, "it lists more than %d devices", DUMP_MAX_DEVICES);
    if (plugs[0]->cable != plugs[1]->cable || plugs[0] == plugs[1])
        return dump_garbled(reader, "a port with one cable (is this more than one dump?)");
    listing->own_ends += !plugs[0]->is_listed;
    plugs[0]->is_listed = true;
    if (plugs[0]->cable) {
        /* The ends are asked one after the other, and may disagree. */
        struct cable *known = &dump->cables[plugs[0]->cable - 1];
        if (!same(rate, known->rate) && rate_is_below(rate, known->rate))
            known->rate = printable(rate, false, reader->arena);
        return 0;
    }
    if (dump->cable_count && same(rate, dump->cables[dump->cable_count - 1].rate))
        cable.rate = dump->cables[dump->cable_count - 1].rate;
    else
        cable.rate = printable(rate, false, reader->arena);
    *arena_push(reader->arena, dump->cables, dump->cable_count) = cable;
    plugs[0]->cable = plugs[1]->cable = dump->cable_count;
    return 0;
}

static const char *description_of(struct discovery *listing, uint64_t guid, const char *start,
                                  const char *end)
{
    const struct dump *dump = listing->reader->dump;
    const int32_t *id = map_find(listing->devices, &guid, sizeof guid);
    if (id && dump->devices[*id - 1].description)
        return dump->devices[*id - 1].description;
    char text[DESCRIPTION_MAX];
    snprintf(text, sizeof text, "%.*s", (int)MIN(end - start, DESCRIPTION_MAX), start);
    return printable(trim(text), false, listing->reader->arena);
}

/* ---------------------------------------------------------------------------------------- plain */

static bool scan_id(const char **at, bool *is_switch, uint64_t *guid)
{
    *is_switch = scan_text(at, "\"S-");
    return (*is_switch || scan_text(at, "\"H-") || scan_text(at, "\"R-")) &&
           scan_number(at, 16, UINT64_MAX, guid) && scan_text(at, "\"");
}

/* "[1]", then a chassis's "[ext 7]", then an adapter's "(GUID)". */
static bool scan_end(const char **at, bool is_switch, uint64_t card_guid, struct listed_end *end)
{
    uint64_t outer;
    if (!scan_text(at, "[") || !scan_port(at, &end->port) || !scan_text(at, "]"))
        return false;
    if (scan_text(at, "[ext") && !(scan_number(at, 10, UINT16_MAX, &outer) && scan_text(at, "]")))
        return false;
    end->device.guid = end->device.card_guid = card_guid;
    end->device.port = is_switch ? 0 : end->port;
    return is_switch || (scan_text(at, "(") && scan_number(at, 16, UINT64_MAX, &end->device.guid) &&
                         scan_text(at, ")"));
}

static int lid_after(const char *text)
{
    uint64_t lid;
    const char *at = strstr(text, "lid ");
    return at && scan_text(&at, "lid") && scan_number(&at, 10, UINT16_MAX, &lid) ? (int)lid : 0;
}

static bool is_record(const char *line)
{
    uint64_t number;
    bool is_switch;
    return (scan_text(&line, "Switch") || scan_text(&line, "Ca") || scan_text(&line, "Rt")) &&
           scan_number(&line, 10, UINT16_MAX, &number) && scan_id(&line, &is_switch, &number);
}

static bool is_plain(const char *line)
{
    return is_record(line) || starts_with(line, "# Topology file: generated on");
}

struct record {
    bool is_switch;
    struct dump_device device;
};

static int read_record(struct discovery *listing, const char *line, struct record *record)
{
    const char *at = strchr(line, '"');
    scan_id(&at, &record->is_switch, &record->device.guid);
    const char *start = strchr(at, '"'), *end = strrchr(at, '"');
    if (!start || start == end)
        return dump_garbled(listing->reader, "a device's description in quotes");
    record->device.description = description_of(listing, 0, start + 1, end);
    record->device.lid = lid_after(end);
    return 0;
}

static int read_port(struct discovery *listing, const char *at, const struct record *record)
{
    struct listed_end ends[2] = { { .device = record->device } };
    uint64_t guid, lid;
    bool is_switch;
    if (!record->device.description ||
        !scan_end(&at, record->is_switch, record->device.guid, ends) ||
        !scan_id(&at, &is_switch, &guid) || !scan_end(&at, is_switch, guid, &ends[1]))
        return dump_garbled(listing->reader, "a port and the port that it leads to");
    if (!record->is_switch)
        ends[0].device.lid = lid_after(at);
    if (!(at = strrchr(at, '"')) || !scan_text(&at, "\"") || !scan_text(&at, "lid") ||
        !scan_number(&at, 10, UINT16_MAX, &lid) || !isblank((unsigned char)*at))
        return dump_garbled(listing->reader, "a link with its LID and rate");
    char rate[RATE_MAX];
    at += strspn(at, " \t");
    snprintf(rate, sizeof rate, "%.*s", (int)MIN(strcspn(at, " \t"), RATE_MAX), at);
    if (!strchr(rate, 'x') || strlen(strchr(rate, 'x')) < strlen("xEDR"))
        return dump_garbled(listing->reader, "a rate such as 4xEDR");
    return add_link(listing, ends, rate);
}

/* In the zone of the host that ran the tool, which is taken to be ours. */
static int64_t time_of(const char *line)
{
    struct tm parts = { .tm_isdst = -1 };
    const char *end = strptime(line, "# Topology file: generated on %a %b %d %H:%M:%S %Y", &parts);
    return end ? MAX(mktime(&parts), 0) * SECOND_US : 0;
}

static int read_plain_line(struct discovery *listing, const char *line, struct record *record)
{
    if (is_record(line))
        return read_record(listing, line, record);
    if (line[0] == '[' && isdigit((unsigned char)line[1]) && record->device.description)
        return read_port(listing, line, record);
    if (line[0] == '#' && !listing->reader->dump->time_us)
        listing->reader->dump->time_us = time_of(line);
    return 0;
}

/* ------------------------------------------------------------------------------------------- -p */

static bool scan_ports_end(const char **at, struct listed_end *end)
{
    uint64_t lid;
    bool is_switch = scan_text(at, "SW");
    if (!(is_switch || scan_text(at, "CA") || scan_text(at, "RT")) ||
        !scan_number(at, 10, UINT16_MAX, &lid) || !scan_port(at, &end->port) ||
        !scan_text(at, "0x") || !scan_number(at, 16, UINT64_MAX, &end->device.guid))
        return false;
    end->device.lid = (int)lid;
    end->device.port = is_switch ? 0 : end->port;
    return true;
}

static bool is_ports(const char *line)
{
    struct listed_end end;
    return scan_ports_end(&line, &end);
}

static int read_ports_line(struct discovery *listing, const char *at, struct record *record)
{
    (void)record;
    struct listed_end ends[2] = { 0 };
    char width[8], speed[8], rate[RATE_MAX];
    int length = 0;
    if (!scan_ports_end(&at, &ends[0]))
        return 0;
    if (sscanf(at, "%7s %7s%n", width, speed, &length) != 2)
        return dump_garbled(listing->reader, "a width and a speed");
    at += length;
    if (!scan_text(&at, "-"))
        return 0; /* a port with no link */
    const char *middle = strstr(at, "' - '"), *end = strrchr(at, '\'');
    if (!scan_ports_end(&at, &ends[1]) || !scan_text(&at, "(") || !scan_text(&at, "'") || !middle ||
        middle < at || end < middle + strlen("' - '"))
        return dump_garbled(listing->reader, "the other end of a link, and both descriptions");
    ends[0].device.description = description_of(listing, ends[0].device.guid, at, middle);
    ends[1].device.description =
        description_of(listing, ends[1].device.guid, middle + strlen("' - '"), end);
    snprintf(rate, sizeof rate, "%s%s", width, speed);
    return add_link(listing, ends, rate);
}

/* ----------------------------------------------------------------------------------------- both */

typedef int line_reader(struct discovery *listing, const char *line, struct record *record);

/* Gives the number of links that only one end has listed. */
static int read_listing(struct dump_reader *reader, line_reader *read_line, size_t *one_sided)
{
    struct discovery listing = { .reader = reader,
                                 .devices = map_create(sizeof(int32_t)),
                                 .ends = map_create(sizeof(struct plug)) };
    struct record record = { 0 };
    char *line;
    int more;
    while ((more = dump_next_line(reader, &line)) > 0 &&
           (more = read_line(&listing, line, &record)) == 0)
        continue;
    map_destroy(listing.devices);
    map_destroy(listing.ends);
    *one_sided = 2 * reader->dump->cable_count - listing.own_ends;
    if (more == 0 && !reader->dump->cable_count)
        return pl_refuse(reader->err,
                         "the dump has no links; is the port of the host that made it up?");
    return more;
}

static int read_plain(struct dump_reader *reader)
{
    size_t one_sided;
    if (read_listing(reader, read_plain_line, &one_sided) < 0)
        return -1;
    if (one_sided)
        return pl_refuse(reader->err,
                         "the dump is cut off: %zu of its %zu links lack their other end",
                         one_sided, reader->dump->cable_count);
    return 0;
}

/* Each line stands alone, so a part of this form, such as grep leaves, is still of use. */
static int read_ports(struct dump_reader *reader)
{
    size_t one_sided;
    int result = read_listing(reader, read_ports_line, &one_sided);
    reader->dump->is_partial = one_sided > 0;
    return result;
}

const struct dump_format format_ibnetdiscover = { "ibnetdiscover", DUMP_CABLES, is_plain,
                                                  read_plain };
const struct dump_format format_ibnetdiscover_ports = { "ibnetdiscover -p", DUMP_CABLES, is_ports,
                                                        read_ports };
