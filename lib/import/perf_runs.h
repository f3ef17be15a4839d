/* SPDX-License-Identifier: MIT */
/* Imports the samples of a perf.data on all cores. The reading thread only puts the records in
 * order, and follows the side-band. Each worker takes a run of them, with the processes as they
 * were before it, and reads the samples from the file again, since a run is too large to hold. */
#ifndef IMPORT_PERF_RUNS_H
#define IMPORT_PERF_RUNS_H

#include "base/input.h"
#include "import/perf_stream.h"

struct perf_runs;

/* Whether each sample can be ingested with no regard to the others. */
bool perf_runs_suit(const struct perf_events *events);
/* From then on, give the stream no sample. NULL when memory runs out. */
struct perf_runs *perf_runs_create(struct perf_stream *stream);
/* `is_stored` says that the input has these very bytes at the offset. It must outlive the runs. */
int perf_runs_add(struct perf_runs *runs, const struct perf_record *sample,
		  const struct input *input, uint64_t offset, bool is_stored,
		  struct pebt_error *err);
/* Call before the events or the CPU's description change. */
int perf_runs_pause(struct perf_runs *runs, struct pebt_error *err);
/* Call after perf_stream_drain(). */
int perf_runs_finish(struct perf_runs *runs, struct pebt_error *err);
/* NULL is allowed. */
void perf_runs_destroy(struct perf_runs *runs);

#endif
