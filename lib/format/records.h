/* SPDX-License-Identifier: MIT */
/* A batch as the records that were written: samples and side-band, with run-time addresses. */
#ifndef FORMAT_RECORDS_H
#define FORMAT_RECORDS_H

#include <pebt/reader.h>

#include "format/scan.h"

struct records;

/* Decodes and checks all of a batch. Its state is a struct records. */
extern const struct scan_task records_task;

/* The same in less time: unless it holds open calls, a stack has only its newest branch, untimed.
 */
extern const struct scan_task brief_records_task;

/* Goes to the first record of a batch that a scan has handed out. */
void records_begin(struct records *records, const struct batch *batch);

/* Gives false at the end. The record lives until the next call. */
bool records_next(struct records *records, struct pebt_record *record);

#endif
