/* SPDX-License-Identifier: MIT */
/* Learns a process's executable mappings from /proc. Zeroed, it has seen none. */
#ifndef CAPTURE_PROCESS_MAPS_H
#define CAPTURE_PROCESS_MAPS_H

#include <sys/types.h>

#include "import/ingest.h"

struct process_maps {
	struct key_table seen; /* hashes of the lines that were there last time */
};

/* Ingests the mappings that are new since the last call, as made at `time`. */
int process_maps_update(struct process_maps *maps, pid_t pid, pid_t tid, uint64_t time,
			struct ingest *ingest, struct pebt_error *err);

/* Afterwards it has seen none again. */
void process_maps_free(struct process_maps *maps);

#endif
