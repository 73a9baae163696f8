/* measure_list.h - all that has been measured. */
#pragma once
#include "model/measure.h"

struct listed_measure {
    const struct measure *measure;
    int64_t first_us, last_us;
    double value; /* the fleet's median on the latest day, or NAN */
    bool is_headline;
};

struct measure_list {
    struct listed_measure *items;
    size_t count;
};
