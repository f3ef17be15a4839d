/* SPDX-License-Identifier: MIT */
/* The parts of a perf.data file: the header, the events, the features, and the records. */
#ifndef IMPORT_PERF_FILE_H
#define IMPORT_PERF_FILE_H

#include "base/buffer.h"
#include "base/input.h"
#include "decode/perf_abi.h"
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

#define UNTIL_END_OF_FILE UINT64_MAX

/* Set `input`, `end` and `is_piped`, and zero the rest. */
struct perf_records {
	struct input *input; /* placed at the first record */
	uint64_t end;        /* the offset past the last one */
	bool is_piped;       /* so perf's own messages may be mixed in */

	uint64_t offset; /* of the last record, or of the compressed record that held it */
	uint64_t text_lines;
	uint64_t payload; /* bytes that follow the last record, beyond its stated size */

	struct ZSTD_DCtx_s *zstd;
	struct cursor compressed;
	bool unpacking;
	struct buffer unpacked;
	size_t unpacked_used;
};

/*
 * Gives 1, or 0 at the end. The record lives until the next call. After -PEBT_ECORRUPT or
 * -PEBT_ETRUNCATED nothing more can be read, since records have no marker to find them by.
 */
int perf_records_next(struct perf_records *records, struct perf_record *record,
		      struct pebt_error *err);

void perf_records_free(struct perf_records *records);

#endif
