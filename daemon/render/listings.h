/* listings.h - the answers of `jobs` and `nodes`. */
#pragma once
#include "model/listings.h"
#include "render/json.h"
#include "render/table.h"

void json_put_job_listing(json_t *object, const struct job_listing *listing, struct arena *arena);
void job_listing_print(const struct job_listing *listing, struct terminal *terminal);

void json_put_node_listing(json_t *object, const struct node_listing *listing, struct arena *arena);
void node_listing_print(const struct node_listing *listing, struct terminal *terminal);
