/* post.h - from the outbox to a channel's next message. Both calls add to `message`. */
#pragma once
#include "model/config.h"
#include "notify/message.h"
#include "store/outbox.h"

/* The message that is in flight, or else the next that triage lets through, which is then in
 * flight. Adds nothing if there is none; `*is_holding` then says whether events are held back. */
int post_next(struct store *store, const struct config *config, const struct channel *channel,
              int64_t now_us, struct arena *arena, struct message *message, bool *is_holding,
              struct pl_error *err);

/* All that the channel has heard of that is still open, or has only just been resolved. */
int post_standing(struct store *store, const struct channel *channel, int64_t now_us,
                  struct arena *arena, struct message *message, struct pl_error *err);
