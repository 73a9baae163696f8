/* delivery.h - leaving a report in the inbox. */
#pragma once
#include "base/fault.h"
#include "base/memory.h"

/* Replaces INBOX/NODE.facts in one step. Root first becomes the inbox's owner, for good. It blocks
 * for as long as the filesystem does. */
int deliver(const char *inbox, const char *node, const struct buffer *report, struct fault *fault);
