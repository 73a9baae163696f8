/* bundle.h - all about one incident, as an archive for a vendor's ticket, without the site's
 * secrets.
 */
#pragma once
#include "model/incident.h"
#include "query/survey.h"

/* The incident, and how `incidents ID` shows it. */
struct ticket {
    const struct incident *incident;
    const char *text, *json;
};

int bundle_write(const struct survey *survey, const struct ticket *ticket, const char *path,
                 struct pl_error *err);
