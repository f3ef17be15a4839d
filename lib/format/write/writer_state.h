/* SPDX-License-Identifier: MIT */
/* The inside of a writer. Only lib/format/write/ includes this. */
#ifndef FORMAT_WRITE_WRITER_STATE_H
#define FORMAT_WRITE_WRITER_STATE_H

#include "format/write/batch_pipeline.h"

#include "format/write/batch_locations.h"
#include "model/object_list.h"
#include "model/samples.h"

struct recording_state {
	uint8_t id[PEBT_RECORDING_ID_SIZE];
	uint64_t revision;
	uint32_t event_count;
	uint64_t cost_events; /* a bit for each of the first 64 events that is a cost */
	bool has_counts;
	bool needs_walks; /* its branches cannot be counted from their sums */
	bool written;     /* this revision has its own chunk */
	struct buffer encoded;
};

struct pebt_writer {
	struct chunk_writer chunks;
	struct batch_pipeline pipeline;
	struct column_writer columns; /* for the chunks that hold no records */
	int level;
	enum stack_keeping keeping;
	ARRAY(struct recording_state) recordings;
	struct key_table recording_ids;
	struct object_list objects;
	const struct location_watcher *watcher;
	/* Of one that holds its chunks. */
	struct held_run *run;
	struct location_watcher run_watcher;
	uint32_t batch_recording;
	uint64_t samples;
	struct amount amount;
	bool has_data;
	struct pebt_error failure; /* once its code is set, every call repeats it */
};

#endif
