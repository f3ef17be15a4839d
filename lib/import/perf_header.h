/* SPDX-License-Identifier: MIT */
/* The parts of a perf.data file around its records: the header, the events and the features. */
#ifndef IMPORT_PERF_HEADER_H
#define IMPORT_PERF_HEADER_H

#include "base/input.h"
#include "import/perf_stream.h"

enum {
	FEATURE_WORDS = 4
};

struct file_section {
	uint64_t offset, size;
};

struct perf_header {
	bool is_piped; /* if so, the members below are unused: records carry that information */
	struct file_section attrs, data;
	uint64_t attr_entry_size;
	uint64_t features[FEATURE_WORDS];
};

bool looks_like_perf_data(struct cursor start);

/* Reads the header and the events. It consumes nothing. */
int perf_header_read(struct input *input, struct perf_header *header, struct perf_stream *stream,
		     struct pebt_error *err);

/* For the record that describes an event in a piped file. */
int perf_header_read_attr_record(struct perf_record *record, struct perf_stream *stream,
				 struct pebt_error *err);

/*
 * A piped input must already be at the end of the data. Returns -PEBT_ETRUNCATED if the file stops
 * early.
 */
int perf_header_read_features(struct input *input, const struct perf_header *header,
			      struct perf_stream *stream, struct pebt_error *err);

static inline bool perf_header_has(const struct perf_header *header, unsigned feature)
{
	return header->features[feature / 64] >> feature % 64 & 1;
}

#endif
