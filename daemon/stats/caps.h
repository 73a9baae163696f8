/* caps.h - the most that one job may count for in a CUSUM.
 *
 * The samples of a job share its luck, so the sum of their log-likelihood ratios overstates what it
 * proves. False alarms stay as rare as the threshold promises only if healthy jobs gain no odds on
 * average: the mean of e^sum must be at most 1. A cap is the largest that has kept it so. */
#pragma once

enum { TRIED_CAPS = 4 };

/* Of the healthy jobs that looked bad. All zeros is none. */
struct flukes {
    float odds[TRIED_CAPS]; /* their total, under each of a few caps */
};

void flukes_add(struct flukes *flukes, float sum);
void flukes_fade(struct flukes *flukes, float factor);
/* Given how many jobs there were in all. INFINITY if no cap is needed. */
float flukes_cap(const struct flukes *flukes, float jobs);
