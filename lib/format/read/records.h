/* SPDX-License-Identifier: MIT */
/* A batch as the records that were written: samples and side-band, with run-time addresses. */
#ifndef FORMAT_READ_RECORDS_H
#define FORMAT_READ_RECORDS_H

#include <pebt/reader.h>

#include "format/read/batch.h"

struct records;

enum record_detail {
	RECORDS_NONE,
	/* Quicker: only a stack's newest branch, without cycles (but all of a call stack). */
	RECORDS_BRIEF,
	RECORDS_WHOLE,
};

/* NULL when memory runs out. The result can be reused for many batches. */
struct records *records_create(void);
void records_destroy(struct records *records);

/* Decodes and checks all of a batch. */
int records_decode(struct records *records, struct batch *batch, enum record_detail detail,
		   struct pebt_error *err);

/* Goes to the first record of a batch that a scan has handed out. */
void records_begin(struct records *records, const struct batch *batch);

/* Gives false at the end. The record lives until the next call. */
bool records_next(struct records *records, struct pebt_record *record);

/* `records` must have decoded all of the batch. */
int batch_check(struct batch *batch, struct records *records, struct pebt_error *err);

#endif
