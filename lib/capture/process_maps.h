/* SPDX-License-Identifier: MIT */
/* Learns a process's mappings from /proc. */
#ifndef CAPTURE_PROCESS_MAPS_H
#define CAPTURE_PROCESS_MAPS_H

#include <pebt/error.h>
#include <sys/types.h>

#include "base/key_table.h"
#include "model/draft.h"
#include "model/span.h"

/* Set the first three, and zero the rest. */
struct process_maps {
	int (*report)(void *context, struct sideband_draft *map, struct pebt_error *err);
	void *context;
	bool with_data; /* and not only those that are executable */

	struct key_table seen; /* hashes of the lines that were there last time */
	ARRAY(struct span) spans;
};

/* Reports the mappings that are new since the last call, as made at `time`. */
int process_maps_update(struct process_maps *maps, pid_t pid, pid_t tid, uint64_t time,
			struct pebt_error *err);

/* As of the last update. */
bool process_maps_hold(const struct process_maps *maps, uint64_t address);

/* Afterwards it has seen none again. */
void process_maps_free(struct process_maps *maps);

#endif
