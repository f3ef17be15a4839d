/* SPDX-License-Identifier: MIT */
/* Tells where the code that a batch's samples point to lies. */
#ifndef FORMAT_BATCH_PLACES_H
#define FORMAT_BATCH_PLACES_H

#include "model/location.h"

struct batch_builder;

/* Objects go by the writer's numbers. One place may be told of many times. */
struct place_watcher {
	void (*see_address)(void *context, struct location location); /* an IP or a frame */
	void (*see_branch)(void *context, struct location from, struct location to);
	void *context;
};

void batch_show_places(const struct batch_builder *batch, const struct place_watcher *watcher);

#endif
