/* SPDX-License-Identifier: MIT */
/* Tells where the code that a batch's samples point to lies. */
#ifndef FORMAT_WRITE_BATCH_LOCATIONS_H
#define FORMAT_WRITE_BATCH_LOCATIONS_H

#include "model/location.h"

struct batch_builder;

/* Objects go by the writer's numbers. One location may be told of many times. */
struct location_watcher {
	void (*see_address)(void *context, struct location location); /* an IP or a frame */
	void (*see_branch)(void *context, struct location from, struct location to);
	void *context;
};

void batch_show_locations(const struct batch_builder *batch,
			  const struct location_watcher *watcher);

#endif
