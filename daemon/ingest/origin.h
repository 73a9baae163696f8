/* origin.h - what a file says of a reading, beyond the reading itself. */
#pragma once
#include "model/sample.h"

/* Who says which way is better. */
enum better_source {
    DIRECTION_GUESSED, /* the configuration overrules it */
    DIRECTION_OF_TOOL,
    DIRECTION_STATED, /* by the user, so it overrules what is stored */
};

struct origin {
    enum path path; /* may be unknown */
    enum better_source direction;
    /* Numbers the files, and the parts of those that were joined. Equal rows of one sheet are
     * launches that gave the same result, and those of two sheets are copies. */
    uint16_t sheet;
    /* A launch that died before its first row, so that its sizes and metrics are not known. */
    bool is_rowless;
};
