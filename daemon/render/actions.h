/* actions.h - what became of an admin's ack, mark, silence, pause, renaming or test alert. */
#pragma once
#include "model/channel_test.h"
#include "model/fact.h"
#include "model/silence.h"
#include "render/json.h"
#include "render/table.h"

void ack_print(int64_t incident, bool accepted, struct terminal *terminal);

void mark_print_added(const struct mark *mark, const struct strings *unknown_nodes,
                      struct terminal *terminal);
void mark_print_deleted(const struct mark *mark, struct terminal *terminal);

void json_put_silences(json_t *object, const struct silence_list *list, struct arena *arena);
void silences_print(const struct silence_list *list, struct terminal *terminal);

void json_put_pause_change(json_t *object, const struct pause_change *change);
void pause_change_print(const struct pause_change *change, struct terminal *terminal);

void json_put_renaming(json_t *object, const struct strings *old_names,
                       const struct strings *new_names, struct arena *arena);
void renaming_print(const struct strings *old_names, const struct strings *new_names,
                    struct terminal *terminal);
void json_put_retirement(json_t *object, const struct strings *nodes, bool retired,
                         struct arena *arena);
void retirement_print(const struct strings *nodes, bool retired, struct terminal *terminal);

void json_put_channel_tests(json_t *object, const struct channel_tests *tests);
void channel_tests_print(const struct channel_tests *tests, struct terminal *terminal);
