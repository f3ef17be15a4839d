/* SPDX-License-Identifier: MIT */
/* Keeps samples in a scratch file until they can be named, since a trace's symbols follow them. */
#ifndef EXPORT_DATASET_SAMPLE_SPOOL_H
#define EXPORT_DATASET_SAMPLE_SPOOL_H

#include "base/input.h"
#include "base/sink.h"
#include "base/spool.h"

/* Those that change most often come first, which makes the mask of changes short. */
enum spooled_field {
	SPOOLED_TIME,
	SPOOLED_IP,     /* its number among the sampled IPs plus 1, or 0 */
	SPOOLED_PERIOD, /* times its repeats */
	SPOOLED_CPU,
	SPOOLED_TID,
	SPOOLED_PID,
	SPOOLED_COMM, /* its number plus 1, or 0 */
	SPOOLED_PRIVILEGE,
	SPOOLED_EVENT_KIND,
	SPOOLED_HAS,
	SPOOLED_REPEATS,
	SPOOLED_DATA_ADDRESS,
	SPOOLED_DATA_SOURCE,
	SPOOLED_LATENCY,
	SPOOLED_FIELD_COUNT
};

struct spooled_sample {
	uint64_t fields[SPOOLED_FIELD_COUNT];
};

/* Zeroed, it is empty. */
struct sample_spool {
	uint64_t count;
	struct spooled_sample last; /* that was written, or read */
	struct spool file;
	struct sink sink;
	struct input input;
};

int sample_spool_add(struct sample_spool *spool, const struct spooled_sample *sample,
		     struct pebt_error *err);

/* Ends the writing. Then each of `count` calls of sample_spool_next() sets `last`. */
int sample_spool_rewind(struct sample_spool *spool, struct pebt_error *err);
int sample_spool_next(struct sample_spool *spool, struct pebt_error *err);

void sample_spool_free(struct sample_spool *spool);

#endif
