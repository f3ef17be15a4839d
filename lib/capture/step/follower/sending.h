/* SPDX-License-Identifier: MIT */
/* What a follower sends to the recorder. */
#ifndef CAPTURE_STEP_FOLLOWER_SENDING_H
#define CAPTURE_STEP_FOLLOWER_SENDING_H

#include "capture/step/follower/state.h"

/* Sends those that it has noted, as a stack or as part of an ordered trace. */
void follower_send_branches(struct follower *follower);

/* Sends what can be sent while the thread goes on. */
void follower_flush(struct follower *follower);

/* Sends its tallies, its sampled accesses and its contexts. */
void follower_send_counts(struct follower *follower);

#endif
