/* SPDX-License-Identifier: MIT */
/*
 * Takes the kernel's perf records, from a live ring or a file alike, and ingests them in time
 * order.
 */
#ifndef IMPORT_PERF_STREAM_H
#define IMPORT_PERF_STREAM_H

#include "decode/kernel_records.h"
#include "decode/perf_features.h"
#include "import/ingest.h"
#include "model/order_queue.h"

struct stream_tally {
	uint64_t samples, branches;
};

struct perf_stream {
	const char *name; /* for messages */
	struct ingest *ingest;
	struct perf_events events;
	struct perf_features features;
	struct order_queue queue;
	struct sample_draft *draft;
	waiting_samples waiting; /* for their user call chains */

	uint64_t last_time;   /* of the last record that had one */
	uint64_t newest_time; /* of all records so far */
	uint64_t round_limit; /* `newest_time` when the last round ended */
	uint64_t ring_losses; /* reported in LOST records, and not yet matched by a total */
	uint64_t late_changes;
	uint64_t bad_records;
	ARRAY(struct stream_tally) tallies; /* by event; it may stop short of the last */

	/* If set, it sees each side-band record in its turn. It gives 1 for one that is not to be
	 * stored. */
	int (*see_sideband)(void *watcher, const struct pebt_sideband *record,
			    struct pebt_error *err);
	void *watcher;

	/* For perf_stream_add_foreign(). */
	int (*ingest_foreign)(void *context, struct cursor record, uint32_t cpu,
			      struct pebt_error *err);
	void *context;
};

/* Free the stream even if this fails. */
int perf_stream_init(struct perf_stream *stream, const char *name, struct ingest *ingest,
		     struct pebt_error *err);

/*
 * `offset` says where the record is, for messages. A malformed one is noted, counted and skipped.
 */
int perf_stream_add(struct perf_stream *stream, const struct perf_record *record, uint64_t offset,
		    struct pebt_error *err);

/*
 * Queues a record that is not perf's, for `ingest_foreign`. With a time of 0 it follows all records
 * so far.
 */
int perf_stream_add_foreign(struct perf_stream *stream, struct cursor record, uint32_t cpu,
			    uint64_t time, struct pebt_error *err);

/* The same, for what stands in for a record of perf's, and takes its place in time. */
int perf_stream_add_stand_in(struct perf_stream *stream, const struct perf_record *record,
			     struct cursor stand_in, struct pebt_error *err);
/* For a record that is in order already. */
int perf_stream_ingest(struct perf_stream *stream, struct cursor bytes, uint64_t offset,
		       struct pebt_error *err);
/* Says that every ring has been read once more, so that older records are now in order. */
int perf_stream_end_round(struct perf_stream *stream, struct pebt_error *err);

/* Adds a total of the records that did not fit in a ring. LOST records may have reported some. */
int perf_stream_add_loss_total(struct perf_stream *stream, uint32_t event, uint64_t count,
			       struct pebt_error *err);

static inline struct stream_tally perf_stream_tally(const struct perf_stream *stream,
						    uint32_t event)
{
	return event < stream->tallies.count ? stream->tallies.items[event]
					     : (struct stream_tally){ 0 };
}

/* Ingests all that is waiting. */
int perf_stream_drain(struct perf_stream *stream, struct pebt_error *err);

void perf_stream_free(struct perf_stream *stream);

#endif
