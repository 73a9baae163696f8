/* node_report.h - a file that plumbline-facts wrote: lines of tab-separated fields.
 *
 *     plumbline-facts 1 NODE
 *     fact       NAME VALUE
 *     counter    NAME TOTAL
 *     saturated  NAME TOTAL
 *     end
 *
 * Lines of other kinds are for later versions. */
#pragma once
#include "model/node_report.h"

/* Cuts up `text`, which nobody vouches for. Refuses the whole report for one bad line. */
int node_report_parse(char *text, struct arena *arena, struct node_report *report,
                      struct pl_error *err);
