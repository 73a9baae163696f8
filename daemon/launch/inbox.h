/* inbox.h - the folder in which plumbline-facts leaves a file NODE.facts for each node.
 *
 * Nothing in it is trusted: no link is followed, nothing is opened that could block, and only the
 * files of the folder's owner count. */
#pragma once
#include "base/text.h"

struct inbox;

/* Creates the folder if it is missing. */
struct inbox *inbox_open(const char *path, struct arena *arena, struct pl_error *err);
void inbox_close(struct inbox *inbox);

/* The next entry's name, valid until the next call; NULL at the end. */
const char *inbox_next(struct inbox *inbox);

/* "n1" for n1.facts; NULL for any other name. */
const char *inbox_sender(const char *name, struct arena *arena);
/* Whether the name is that of a report that is still being written, or was when its node died. */
bool inbox_is_draft(const char *name);

/* Whether it was written so long ago that a job may have seen newer facts since. */
bool inbox_is_stale(struct inbox *inbox, const char *name);

/* The file's text, or NULL with the reason why it does not count. */
char *inbox_read(struct inbox *inbox, const char *name, struct arena *arena, struct pl_error *err);

/* Leaves a folder that has something in it, and what is gone already. */
int inbox_remove(struct inbox *inbox, const char *name, struct pl_error *err);
