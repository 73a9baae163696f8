/* incidents.h - the stored incidents, by state, node and time. Nothing here runs the judge. */
#pragma once
#include "model/incident_detail.h"
#include "model/incident_list.h"
#include "query/survey.h"

struct incident_search {
    bool ended, suspects;       /* as well as the open ones */
    struct strings nodes;       /* those that affect any of these; empty for all */
    int64_t since_us, until_us; /* those that lasted into this period; 0 for no limit */
    size_t limit;               /* 0 for none */
};

/* Open ones first, the most severe first, and then the newest. */
int incidents_find(const struct survey *survey, const struct incident_search *search,
                   struct incident_list *list, struct pl_error *err);

/* Fails with PL_NOT_FOUND if there is none. */
int incident_read(const struct survey *survey, int64_t id, struct incident_detail *detail,
                  struct pl_error *err);
