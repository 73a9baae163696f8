/* channel_test.h - a made-up incident to each channel, straight from this process. */
#pragma once
#include "action/actor.h"
#include "model/channel_test.h"

/* No names stand for all channels. The actor's store need only be open for reading. A channel that
 * fails is a result, and no error. */
int channels_test(const struct actor *actor, const struct strings *names,
                  struct channel_tests *tests, struct pl_error *err);
