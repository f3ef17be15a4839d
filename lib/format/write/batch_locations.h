/* SPDX-License-Identifier: MIT */
/* Reports the code locations in a batch's samples to a watcher, such as the embedder. */
#ifndef FORMAT_WRITE_BATCH_LOCATIONS_H
#define FORMAT_WRITE_BATCH_LOCATIONS_H

#include "model/location.h"

struct batch_builder;

/* Object numbers are the writer's. One location may be reported many times. */
struct location_watcher {
	void (*see_address)(void *context,
			    struct location location);              /* where code was interrupted */
	void (*see_call)(void *context, struct location last_byte); /* before a return address */
	void (*see_branch)(void *context, struct location from, struct location to);
	/* It may use the sample's recording, pid, IP, IP's mapping and data address. */
	void (*see_access)(void *context, const struct pebt_sample *sample);
	void *context;
};

void batch_show_locations(const struct batch_builder *batch,
			  const struct location_watcher *watcher);

#endif
