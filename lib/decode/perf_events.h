/* SPDX-License-Identifier: MIT */
/*
 * The events of a perf recording: how their records are laid out, and which event a record belongs
 * to.
 */
#ifndef DECODE_PERF_EVENTS_H
#define DECODE_PERF_EVENTS_H

#include "base/key_table.h"
#include "decode/perf_abi.h"
#include "model/description.h"

#define NO_EVENT UINT32_MAX

struct perf_layout {
	uint64_t sample_type, read_format, branch_filter;
	uint64_t user_register_mask, register_mask;
	uint64_t period;
	uint32_t max_stack; /* the most addresses that the kernel puts in a call chain */
	bool sample_id_all, defers_chains;
	bool is_branch_trace;
};

/* Events have the same numbers here and in the description. Zeroed, it has none. */
struct perf_events {
	ARRAY(struct perf_layout) layouts;
	struct key_table ids;
	u32_array id_events;
	bool has_branch_counters; /* some event asks for them */
};

/* Takes a perf_event_attr of any size. Gives the new event's number. */
int perf_events_add(struct perf_events *events, struct cursor attr, struct description *description,
		    struct pebt_error *err);

/* All zeros for an event that has no perf_event_attr. */
struct perf_layout perf_layout_of(const struct pebt_event *event);

/*
 * Reserves the number of an event that has no perf records, to stay in step with the
 * description.
 */
bool perf_events_add_foreign(struct perf_events *events);

/* False when memory runs out. */
bool perf_events_add_id(struct perf_events *events, uint64_t id, uint32_t event);

/* Gives NO_EVENT for an unknown id. */
uint32_t perf_events_find(const struct perf_events *events, uint64_t id);

/* The event that a kernel record belongs to, or NO_EVENT. There must be at least one event. */
uint32_t perf_record_event(const struct perf_events *events, const struct perf_record *record);

/* The bytes at the end of a record other than a sample, which say where it came from. */
size_t perf_trailer_size(const struct perf_layout *layout);

/* False if the record has no time. */
bool perf_record_time(const struct perf_layout *layout, const struct perf_record *record,
		      uint64_t *time);

void perf_events_free(struct perf_events *events);

#endif
