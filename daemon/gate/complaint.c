/* complaint.c - sums up bad samples, and ranks what is said against a node. */
#include "base/memory.h"
#include "gate/parts.h"
#include "stats/robust.h"
#include <math.h>

struct complaint complaint_about(const struct weighing *weighing, struct sample_indexes bad)
{
    const struct gate_sample *samples = weighing->measured.now.items;
    struct complaint complaint = { .measure = weighing->measured.measure };
    size_t by_basis[BASIS_COUNT] = { 0 };
    enum outcome failure = OUTCOME_OK;
    for (size_t i = 0; i < bad.count; i++) {
        enum basis basis = weighing->grades[bad.items[i]].basis;
        if (++by_basis[basis] > by_basis[complaint.basis])
            complaint.basis = basis;
        if (samples[bad.items[i]].outcome != OUTCOME_OK)
            failure = samples[bad.items[i]].outcome;
    }
    if (complaint.basis == BASIS_NONE) {
        complaint.outcome = failure;
        return complaint;
    }
    double *values = arena_new(weighing->scratch, double, bad.count);
    double *expected = arena_new(weighing->scratch, double, bad.count);
    size_t count = 0;
    for (size_t i = 0; i < bad.count; i++) {
        if (weighing->grades[bad.items[i]].basis != complaint.basis)
            continue;
        values[count] = samples[bad.items[i]].value;
        expected[count++] = weighing->grades[bad.items[i]].expected;
    }
    complaint.value = robust_median(values, count);
    complaint.expected = robust_median(expected, count);
    return complaint;
}

static int lead_of(const struct complaint *complaint)
{
    return MIN(complaint->against - complaint->in_favour, DECISIVE_LEAD);
}

static double size_of(const struct complaint *complaint)
{
    return complaint->outcome != OUTCOME_OK ? INFINITY
                                            : fabs(log(complaint->value / complaint->expected));
}

bool complaint_keep(struct complaint *kept, const struct complaint *complaint)
{
    int order = COMPARE(lead_of(complaint), lead_of(kept));
    bool is_graver =
        !kept->measure || order > 0 || (order == 0 && size_of(complaint) > size_of(kept));
    if (is_graver)
        *kept = *complaint;
    return is_graver;
}

bool complaint_is_decisive(const struct complaint *complaint)
{
    return lead_of(complaint) == DECISIVE_LEAD;
}
