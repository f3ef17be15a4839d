/* SPDX-License-Identifier: MIT */
/* Splits the data of a perf.data file into records, and unpacks the compressed ones. */
#ifndef IMPORT_PERF_RECORDS_H
#define IMPORT_PERF_RECORDS_H

#include "base/buffer.h"
#include "base/input.h"
#include "decode/perf_abi.h"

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
