/* SPDX-License-Identifier: MIT */
/* Encodes samples and side-band as the records of the perf_event ABI. */
#ifndef EXPORT_PERF_RECORDS_H
#define EXPORT_PERF_RECORDS_H

#include <pebt/sample.h>

#include "base/buffer.h"
#include "decode/perf_events.h"

/* Gives where the record starts, for perf_record_end(). */
size_t perf_record_begin(struct buffer *out, uint32_t type, unsigned misc);

/* Sets its size. A record that is too large for that is taken out again, and gives false. */
bool perf_record_end(struct buffer *out, size_t start);

/* Appends a NUL byte, and more until what was put from `start` on fills whole words. */
void perf_end_string(struct buffer *out, size_t start);

/* What it takes to hold a sample, besides all the lists and registers that `layout` has. */
struct perf_layout perf_layout_for(const struct pebt_sample *sample, struct perf_layout layout);

/* These give false for one that perf has no record for, or that is too large for one. */
bool perf_put_sample(struct buffer *out, const struct pebt_sample *sample,
		     const struct perf_layout *layout, uint64_t id);

/* `object` is that of a mapping. */
bool perf_put_sideband(struct buffer *out, const struct pebt_sideband *record,
		       const struct pebt_object *object, const struct perf_layout *layout,
		       uint64_t id);

#endif
