/* tails.h - how likely chance alone is to give a result at least this extreme. */
#pragma once
#include <stddef.h>

/* The t that Student's distribution exceeds with the given probability, which is at most 0.5.
 * It takes at least one degree of freedom. */
double tails_student_inverse(double probability, size_t freedom);

/* Fisher's exact test: P(at least `hits` of all the hits fall among these trials), if they fall
 * among these and the others alike. */
double tails_fisher(size_t hits, size_t trials, size_t other_hits, size_t other_trials);
