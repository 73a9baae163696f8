/* channel_test.h - what became of a test alert. */
#pragma once
#include "model/channel.h"

struct channel_test {
    const struct channel *channel;
    const char *error;  /* NULL if it was delivered */
    const char *output; /* what a failed command said, or NULL */
};

struct channel_tests {
    struct channel_test *items;
    size_t count, failures;
};
