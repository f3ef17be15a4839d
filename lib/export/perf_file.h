/* SPDX-License-Identifier: MIT */
/* The container around perf's records: a file with its header, or, for a pipe, a stream. */
#ifndef EXPORT_PERF_FILE_H
#define EXPORT_PERF_FILE_H

#include "base/sink.h"
#include "decode/perf_events.h"
#include "format/read/catalog.h"

/* An event's id in the file is its index plus 1. */
struct perf_file_event {
	const struct pebt_event *event;
	struct perf_layout layout;
};

/* Set `sink` and `catalog`, and zero the rest. Records go straight to the sink. */
struct perf_file {
	struct sink *sink;
	const struct catalog *catalog;

	ARRAY(struct perf_file_event) events;
	ARRAY(bool) is_mapped, is_kernel;       /* by object */
	const struct pebt_recording *recording; /* the first, which the header describes */
	uint64_t data_offset;
	struct buffer scratch;
};

/* These give false when memory runs out. The first event must come before any record. */
bool perf_file_add_event(struct perf_file *file, const struct pebt_recording *recording,
			 struct perf_file_event event);
bool perf_file_add_object(struct perf_file *file, uint32_t object, bool is_kernel);

/* At least one event must have been added. The caller still has to finish the sink. */
int perf_file_finish(struct perf_file *file, struct pebt_error *err);

void perf_file_free(struct perf_file *file);

#endif
