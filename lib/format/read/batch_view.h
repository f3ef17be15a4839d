/* SPDX-License-Identifier: MIT */
/*
 * Fast access to a batch for code outside lib/format/, where whole records would be too slow. It
 * hides how a chunk is encoded. The functions come in groups: before using one, pass batch_decode()
 * the BATCH_* part that heads its group.
 */
#ifndef FORMAT_READ_BATCH_VIEW_H
#define FORMAT_READ_BATCH_VIEW_H

#include "format/columns/summary.h"
#include "format/read/artefacts.h"
#include "model/samples.h"

enum batch_part {
	BATCH_SAMPLES = 1 << 0,
	BATCH_LATENCIES = 1 << 1,
	BATCH_PRIVILEGES = 1 << 2,
	BATCH_IPS = 1 << 3,
	BATCH_SIDEBAND = 1 << 4,
	BATCH_BRANCHES = 1 << 5,
	BATCH_BRANCHES_UNLESS_IDENTIFIED = 1 << 6, /* only if some object has no build-id */
	BATCH_STACKS = 1 << 7,                     /* includes BATCH_BRANCHES */
	BATCH_CYCLES = 1 << 8, /* includes BATCH_STACKS; batch_count() cannot follow it */
	BATCH_AMOUNT = 1 << 9,
	BATCH_REGIONS = 1 << 10,
	BATCH_FRAMES = 1 << 11,
};

int batch_decode(struct batch *batch, unsigned parts, struct pebt_error *err);

/* Always available. A slot is one of the chunk's mappings; slot 0 stands for unmapped memory. */

struct slot {
	struct location start; /* its object is an index into the batch's `objects`, plus 1 */
	uint32_t flags;        /* PEBT_MAPPING_* */
	uint32_t object_id;    /* the object's id in its trace */
};

static inline size_t batch_slot_count(const struct batch *batch)
{
	return batch_rows(batch, TABLE_SLOTS) + 1;
}

struct slot batch_slot(const struct batch *batch, size_t number);

/* With the catalog's number for its object, so the batch must have come from scan_next(). */
static inline struct location batch_locate(const struct batch *batch, struct slot_address at)
{
	struct location location = batch_slot(batch, at.slot).start;

	location.offset += at.displacement;
	if (location.object)
		location.object = batch->object_numbers.items[location.object - 1];
	return location;
}

/* The same, where `starts` has the location at which each slot starts. */
static inline struct location slot_location(const location_list *starts, struct slot_address at)
{
	struct location location = starts->items[at.slot];

	location.offset += at.displacement;
	return location;
}

/* The id that the trace gives to one of the batch's objects. */
static inline uint32_t batch_object_id(const struct batch *batch, size_t object)
{
	return (uint32_t)batch_get(batch, COLUMN_OBJECT_ID, object);
}

/* Roughly how many bytes the batch takes when fully decoded. */
uint64_t batch_decoded_size(const struct batch *batch);

/* BATCH_SAMPLES. A context holds the fields that many samples have in common. */

struct sample_context {
	uint32_t event, has, pid, tid, cpu;
	const char *comm;
};

static inline size_t batch_context_count(const struct batch *batch)
{
	return batch_rows(batch, TABLE_CONTEXTS);
}

static inline struct sample_context batch_context_numbered(const struct batch *batch, size_t number)
{
	return (struct sample_context){
		.event = (uint32_t)batch_get(batch, COLUMN_CONTEXT_EVENT, number),
		.has = (uint32_t)batch_get(batch, COLUMN_CONTEXT_HAS, number),
		.pid = (uint32_t)batch_get(batch, COLUMN_CONTEXT_PID, number),
		.tid = (uint32_t)batch_get(batch, COLUMN_CONTEXT_TID, number),
		.cpu = (uint32_t)batch_get(batch, COLUMN_CONTEXT_CPU, number),
		.comm = batch_string(batch, COLUMN_CONTEXT_COMM, number)
	};
}

static inline size_t batch_context_number(const struct batch *batch, size_t sample)
{
	return batch_get(batch, COLUMN_CONTEXT, sample);
}

static ALWAYS_INLINE struct sample_context batch_context_of(const struct batch *batch,
							    size_t sample)
{
	return batch_context_numbered(batch, batch_context_number(batch, sample));
}

static inline uint64_t batch_time(const struct batch *batch, size_t sample)
{
	return batch_get(batch, COLUMN_TIME, sample);
}

/* The number of entries in its branch stack. */
static inline size_t batch_depth(const struct batch *batch, size_t sample)
{
	return batch_get(batch, COLUMN_DEPTH, sample);
}

/*
 * Iterates over samples. The current one's entries are `first` up to `end`, oldest first. Zeroed,
 * it is before the first sample.
 */
struct sample_cursor {
	size_t row, first, end;
	size_t next_row;
	uint64_t repeat, weight; /* a sample with no period weighs 1; repeats multiply it */
};

/* Moves to the next sample of an event that the selection keeps. False at the end. */
static ALWAYS_INLINE bool sample_cursor_next(struct sample_cursor *at, const struct batch *batch,
					     uint64_t event)
{
	while (at->next_row < batch_rows(batch, TABLE_SAMPLES)) {
		size_t row = at->row = at->next_row++;
		uint64_t has = batch_context(batch, COLUMN_CONTEXT_HAS, row);
		uint64_t period = has & PEBT_HAS_PERIOD ? batch_get(batch, COLUMN_PERIOD, row) : 0;

		at->first = at->end;
		at->end += batch_depth(batch, row);
		at->repeat = has & PEBT_HAS_REPEAT ? batch_get(batch, COLUMN_REPEAT, row) : 1;
		at->weight = saturating_multiply(
			max_u64(scale_period(period, batch->period_scale), 1), at->repeat);
		if (batch_keeps(batch, row) &&
		    batch_context(batch, COLUMN_CONTEXT_EVENT, row) == event)
			return true;
	}
	return false;
}

/* Sets a cursor before each of so many equal parts of the samples, and one more after the last. */
void batch_divide_samples(const struct batch *batch, size_t parts, struct sample_cursor *starts);

/* BATCH_LATENCIES. */
static inline uint64_t batch_latency(const struct batch *batch, size_t sample)
{
	return batch_get(batch, COLUMN_LATENCY, sample);
}

/* BATCH_AMOUNT. Of all its samples, or of those that the selection keeps. */
struct amount batch_amount(const struct batch *batch, bool is_of_selection);

/* The sum of an exact event's counts at instructions, selected or not. It needs BATCH_AMOUNT. */
uint64_t batch_total_at_ips(const struct batch *batch, uint64_t event);

/* Narrows the batch further, to the samples of events that have none of these details. */
int batch_leave_out_events(struct batch *batch, uint64_t details, struct pebt_error *err);

/* BATCH_REGIONS. The number of its region in the batch's own description, or 0. */
static inline uint32_t batch_region(const struct batch *batch, size_t sample)
{
	uint64_t number = batch_context(batch, COLUMN_CONTEXT_HAS, sample) & PEBT_HAS_REGION
				  ? batch_get(batch, COLUMN_REGION, sample)
				  : 0;

	return number <= batch->stored.recording.region_count ? (uint32_t)number : 0;
}

/* BATCH_FRAMES. They are numbered through all the batch's call chains. */

static inline size_t batch_frame_count(const struct batch *batch, size_t sample)
{
	return batch_get(batch, COLUMN_FRAME_COUNT, sample);
}

struct slot_address batch_frame(const struct batch *batch, size_t frame);

/* BATCH_PRIVILEGES. */
static inline enum pebt_privilege batch_privilege(const struct batch *batch, size_t sample)
{
	return (enum pebt_privilege)(batch_get(batch, COLUMN_MODE, sample) >> 1);
}

static inline bool batch_ip_is_exact(const struct batch *batch, size_t sample)
{
	return batch_get(batch, COLUMN_MODE, sample) & 1;
}

/* BATCH_IPS. NULL if the sample has none. */
static inline const struct slot_address *batch_ip(const struct batch *batch, size_t sample)
{
	return batch_context(batch, COLUMN_CONTEXT_HAS, sample) & PEBT_HAS_IP
		       ? &batch->ips.items[sample]
		       : NULL;
}

/* BATCH_SIDEBAND. batch_sideband() needs a batch that came from scan_next(). */

struct pebt_sideband batch_sideband(const struct batch *batch, size_t row);

/* How many of the batch's samples come before this side-band record. */
static inline size_t batch_sideband_position(const struct batch *batch, size_t row)
{
	return batch_get(batch, COLUMN_SIDE_POSITION, row);
}

/* BATCH_BRANCHES: the distinct pairs of source and target. There are none until it is decoded. */

struct batch_branch {
	struct slot_address from, to;
};

static inline size_t batch_branch_count(const struct batch *batch)
{
	return batch->detail ? batch->decoder.graph.nodes.count : 0;
}

static inline struct batch_branch batch_branch(const struct batch *batch, size_t number)
{
	const struct node *node = &batch->decoder.graph.nodes.items[number];

	return (struct batch_branch){ .from = { .slot = node->from_slot,
						.displacement = node->from },
				      .to = { .slot = node->to_slot, .displacement = node->to } };
}

/*
 * BATCH_STACKS. Entries that differ only in their cycles are one distinct entry. Work can be done
 * once for each distinct entry, and then looked up for every entry.
 */

struct distinct_entry {
	uint32_t number;
	uint32_t branch;
	uint32_t previous; /* the branch before it in its stack, plus 1; or 0 */
	uint64_t flags;    /* without the cycles */
};

static inline size_t batch_distinct_entry_count(const struct batch *batch)
{
	return batch->decoder.graph.arcs.count;
}

/* `index` runs through the distinct entries in the quickest order, and is not their `number`. */
static inline struct distinct_entry batch_distinct_entry(const struct batch *batch, size_t index)
{
	const struct arc *arc = &batch->decoder.graph.arcs.items[index];

	return (struct distinct_entry){ .number = batch->walk.ranks.items[index],
					.branch = arc->node,
					.previous = arc->source,
					.flags = batch_get(batch, COLUMN_STYLE_FLAGS, arc->style) };
}

static inline enum artefact batch_distinct_artefact(const struct batch *batch, size_t index,
						    struct artefact_rules rules)
{
	return artefact_of(batch, &batch->decoder.graph, &batch->decoder.graph.arcs.items[index],
			   rules);
}

/* For each entry of the batch, the number of its distinct entry. */
static inline const uint32_t *batch_entry_numbers(const struct batch *batch)
{
	return batch->walk.entry_ranks.items;
}

static inline struct distinct_entry batch_entry(const struct batch *batch, size_t entry)
{
	return batch_distinct_entry(batch,
				    batch->walk.ranked.items[batch_entry_numbers(batch)[entry]]);
}

/* BATCH_CYCLES. */
static inline uint16_t batch_entry_cycles(const struct batch *batch, size_t entry)
{
	return (uint16_t)batch->walk.entry_uses.items[entry];
}

#endif
