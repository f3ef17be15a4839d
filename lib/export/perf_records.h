/* SPDX-License-Identifier: MIT */
/* Encodes samples and side-band as the records of the perf_event ABI. */
#ifndef EXPORT_PERF_RECORDS_H
#define EXPORT_PERF_RECORDS_H

#include <pebt/sample.h>

#include "base/buffer.h"
#include "decode/perf_events.h"

/* Gives where the record starts, for perf_record_end(). */
size_t perf_record_begin(struct buffer *out, uint32_t type, unsigned misc);

/*
 * Fills in the record's size. If that does not fit the field, removes the record and
 * returns false.
 */
bool perf_record_end(struct buffer *out, size_t start);

/* Ends the string that began at `start` with NUL bytes, up to a whole number of 64-bit words. */
void perf_end_string(struct buffer *out, size_t start);

/*
 * Returns a layout that can hold the sample, and keeps the lists and registers that
 * `layout` has.
 */
struct perf_layout perf_layout_for(const struct pebt_sample *sample, struct perf_layout layout);

/* These return false if perf has no such record, or the record would be too large. */
bool perf_put_sample(struct buffer *out, const struct pebt_sample *sample,
		     const struct perf_layout *layout, uint64_t id);

/* `object` is the mapped object, for a mapping record. */
bool perf_put_sideband(struct buffer *out, const struct pebt_sideband *record,
		       const struct pebt_object *object, const struct perf_layout *layout,
		       uint64_t id);

#endif
