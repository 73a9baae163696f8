#include "model/dump.h"
#include "base/memory.h"
#include "model/defect.h"
#include <math.h>
#include <stdlib.h>

const char *const dump_kind_names[] = { "discover", "routes", "errors" };

const char *const defect_kind_names[] = { "trained_down", "gone", "flapping", "errors",
                                          "switch_lost" };

const char *const port_counter_names[] = {
    "LinkDownedCounter",        "SymbolErrorCounter",       "PortRcvErrors",
    "LinkErrorRecoveryCounter", "LocalLinkIntegrityErrors", "ExcessiveBufferOverrunErrors",
};

bool port_counter_is_saturated(enum port_counter counter, int64_t value)
{
    static const int bits[PORT_COUNTERS] = { 8, 16, 16, 8, 4, 4 };
    return value == (INT64_C(1) << bits[counter]) - 1;
}

double rate_gbps(const char *rate)
{
    static const struct {
        const char *name;
        double lane_gbps;
    } speeds[] = { { "xSDR", 2 },    { "xDDR", 4 },   { "xQDR", 8 },
                   { "xFDR10", 10 }, { "xFDR", 14 },  { "xEDR", 25 },
                   { "xHDR", 50 },   { "xNDR", 100 }, { "xXDR", 200 } };
    char *speed;
    long lanes = strtol(rate, &speed, 10);
    for (size_t i = 0; lanes > 0 && i < COUNT_OF(speeds); i++)
        if (same(speed, speeds[i].name))
            return (double)lanes * speeds[i].lane_gbps;
    return NAN;
}

/* Tools that are older than a link print ??? for its speed, which leaves the width to compare. */
bool rate_is_below(const char *rate, const char *other)
{
    double gbps = rate_gbps(rate), other_gbps = rate_gbps(other);
    if (!isnan(gbps) && !isnan(other_gbps))
        return gbps < other_gbps;
    long lanes = strtol(rate, NULL, 10);
    return lanes > 0 && lanes < strtol(other, NULL, 10);
}
