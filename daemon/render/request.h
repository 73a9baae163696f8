/* request.h - a `run` or a `verify`: its scripts, its progress and its result. */
#pragma once
#include "model/request_view.h"
#include "render/json.h"
#include "render/table.h"

void json_put_request(json_t *object, const struct request_view *view, struct arena *arena);
void json_put_requests(json_t *object, const struct request_views *views, struct arena *arena);

/* "3 of 8 jobs done; 2 running". */
void text_add_request_progress(struct text *line, const struct request_view *view);
/* It must have ended. */
void request_result_print(const struct request_view *view, struct terminal *terminal);
void requests_print(const struct request_views *views, struct terminal *terminal);

void json_put_job_previews(json_t *object, const struct job_previews *previews,
                           struct arena *arena);
void job_previews_print(const struct job_previews *previews, struct terminal *terminal);
