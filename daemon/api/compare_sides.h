/* compare_sides.h - the two sides of a comparison, from its operands. */
#pragma once
#include "api/api.h"

enum operand_kind { OPERAND_TIME, OPERAND_NODES, OPERAND_STACK, OPERAND_VARIANT, OPERAND_MARK };

struct side {
    const char *label;
    struct filter filter; /* the call's, narrowed by the operand */
    struct extent extent;
};

struct sides {
    enum operand_kind kind;
    struct side a, b;
};

/* Reads the call's operands `a` and `b` and its filter. */
int sides_parse(const struct call *call, struct survey *survey, struct sides *sides,
                struct pl_error *err);

/* Whether the two measures are alike in all but what the operands set apart. */
bool sides_match(const struct sides *sides, const struct measure *a, const struct measure *b);
