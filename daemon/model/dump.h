/* dump.h - what one run of one of the fabric's own tools showed. */
#pragma once
#include "model/wiring.h"

/* Stored by name. Dumps of one time are taken in this order. */
enum dump_kind { DUMP_CABLES, DUMP_ROUTES, DUMP_ERRORS };
enum { DUMP_KINDS = DUMP_ERRORS + 1 };
extern const char *const dump_kind_names[DUMP_KINDS]; /* as the keys under `fabric:` */

/* A switch, or one port of an adapter. */
struct dump_device {
    uint64_t guid;      /* a switch's, or the port's */
    uint64_t card_guid; /* the whole adapter's, or 0 if the dump does not say */
    const char *description;
    int lid;
    int port; /* an adapter's; 0 for a switch */
};

/* The counters that tell of a bad cable. Those of congestion and routing say nothing of it. */
enum port_counter {
    COUNTER_LINK_DOWNED,
    COUNTER_SYMBOL_ERRORS,
    COUNTER_RECEIVE_ERRORS,
    COUNTER_RECOVERIES,
    COUNTER_INTEGRITY_ERRORS,
    COUNTER_OVERRUNS,
};
enum { PORT_COUNTERS = COUNTER_OVERRUNS + 1 };
extern const char *const port_counter_names[PORT_COUNTERS]; /* InfiniBand's; stored */

/* Counters stop at their maximum, until somebody clears them. */
bool port_counter_is_saturated(enum port_counter counter, int64_t value);

struct dump_count {
    uint64_t guid;
    int port;
    enum port_counter counter;
    int64_t value;
};

enum { LID_COUNT = 0xc000 };

struct dump_table {
    uint64_t guid;  /* the switch's */
    uint8_t *ports; /* by LID; 0 for none */
    size_t count;
};

struct dump {
    enum dump_kind kind;
    const char *format; /* the tool's name */
    int64_t time_us;    /* 0 if the text gives none */

    struct dump_device *devices;
    struct cable *cables; /* each once */
    size_t device_count, cable_count;
    bool is_partial; /* what it lacks may well be there */

    struct dump_count *counts; /* those above zero */
    size_t count_count;

    struct dump_table *tables;
    size_t table_count;
    uint64_t *guids; /* by LID, LID_COUNT of them; 0 where the dump does not say */
};

/* A link's data rate in Gb/s, from "4xEDR". NAN if the width or the speed is unknown. */
double rate_gbps(const char *rate);
bool rate_is_below(const char *rate, const char *other);
