/* SPDX-License-Identifier: MIT */
/*
 * Numbers the regions of a whole recording, from 1, and tells the recorder of them. A function that
 * is entered within another region gets a number for that nesting. Any thread may call these.
 */
#ifndef CAPTURE_STEP_FOLLOWER_REGIONS_H
#define CAPTURE_STEP_FOLLOWER_REGIONS_H

#include "base/string_table.h"
#include "capture/step/channel/outbox.h"

struct region_key {
	uint64_t parent, name;
};

/* Set `lock` and `outbox`, and zero the rest. */
struct regions {
	pthread_mutex_t lock;
	struct outbox outbox;
	struct string_table names;
	struct key_table keys;
};

/* The copy that the other functions take, and compare by its address. NULL when memory runs out. */
const char *regions_name(struct regions *regions, const char *name);

/* Whether a region, or one around it, has that name. */
bool regions_hold(struct regions *regions, uint32_t region, const char *name);

/* These give 0 when memory runs out, and then the recording fails. */

/* The region of that name within `parent`; or `parent` itself, if it holds the name already. */
uint32_t regions_nest(struct regions *regions, uint32_t parent, const char *name);

/* For one that regions_close() will name. */
uint32_t regions_open(struct regions *regions);

/* With no name, all that was counted in it is dropped. */
void regions_close(struct regions *regions, uint32_t region, const char *name);

#endif
