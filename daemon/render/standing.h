/* standing.h - the answers of `map`, `matrix` and `node`. */
#pragma once
#include "model/standing.h"
#include "render/json.h"
#include "render/table.h"

void json_put_node_map(json_t *object, const struct node_map *map);
void json_put_matrix(json_t *object, const struct pair_matrix *matrix);
void json_put_portrait(json_t *object, const struct node_portrait *portrait);

/* The nodes or pairs that are furthest from what was expected. */
void node_map_print(const struct node_map *map, struct terminal *terminal);
void matrix_print(const struct pair_matrix *matrix, struct terminal *terminal);
void portrait_print(const struct node_portrait *portrait, struct terminal *terminal);
