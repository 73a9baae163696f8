/* bundle.h - one incident as an archive for a vendor's ticket, without the site's secrets. */
#pragma once
#include "model/incident_detail.h"
#include "query/survey.h"

int bundle_write(const struct survey *survey, const struct incident_detail *detail,
                 const char *path, struct pl_error *err);
