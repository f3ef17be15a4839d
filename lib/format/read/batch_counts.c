/* SPDX-License-Identifier: MIT */
#include "format/read/batch_counts.h"

#include "base/error.h"
#include "format/read/batch_view.h"

struct counting {
	struct batch_counts *counts;
	const struct batch *batch;
	const struct counting_options *options;
	struct event_counts *event;
	struct artefact_rules rules;
	bool has_ranges;
	bool is_counted; /* exact counts: the older of two entries only marks a range's start */
};

static bool locate_slots(struct batch_counts *counts, const struct batch *batch)
{
	if (!array_resize(&counts->slot_starts, batch_rows(batch, TABLE_SLOTS) + 1))
		return false;
	for (size_t slot = 0; slot < counts->slot_starts.count; slot++)
		counts->slot_starts.items[slot] = batch_slot(batch, slot).start;
	return true;
}

static bool returns_from_kernel(const struct batch *batch, const struct node *node)
{
	return address_is_kernel(batch, node->from_slot, node->from) &&
	       !address_is_kernel(batch, node->to_slot, node->to);
}

/* Whether the code from the entry before can have run. Counts it in the totals either way. */
static bool ends_range(const struct counting *counting, const struct arc *arc,
		       enum artefact artefact, struct usage usage)
{
	const struct node *nodes = counting->batch->decoder.graph.nodes.items;
	const struct node *before = &nodes[arc->source - 1], *node = &nodes[arc->node];
	enum range_fault fault =
		range_fault_of(slot_location(&counting->counts->slot_starts,
					     (struct slot_address){ .slot = before->to_slot,
								    .displacement = before->to }),
			       slot_location(&counting->counts->slot_starts,
					     (struct slot_address){ .slot = node->from_slot,
								    .displacement = node->from }));

	if (node_is_padding(before) || node_is_padding(node))
		return false;
	if (artefact)
		fault = artefact == ARTEFACT_REPEAT ? RANGE_FROM_REPEAT : RANGE_LEAVES_OBJECT;
	range_totals_add(&counting->event->totals, fault,
			 &(struct tally){ .count = usage.count, .weight = usage.weight });
	return !fault;
}

/* Neighbours stay together, so that two partitions seldom write to one cache line. */
static size_t partition_of(const struct batch_counts *counts, const struct node *node)
{
	const unsigned neighbourhood_bits = 16;

	return hash_word(0, (counts->slot_starts.items[node->from_slot].offset + node->from) >>
				    neighbourhood_bits) >>
	       (64 - PARTITION_BITS);
}

/* Lists the entries that count. Each sets its branch's `number` to 1, for keep_used_nodes(). */
static bool count_arcs(const struct counting *counting)
{
	struct batch_counts *counts = counting->counts;
	struct event_counts *event = counting->event;
	const struct graph *graph = &counting->batch->decoder.graph;

	for (uint32_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		struct usage usage = arc_usage_of(&counts->usage, row);
		struct counted_entry entry;
		enum artefact artefact;
		size_t partition;
		bool is_range;

		if (!usage.count || (counting->is_counted && !arc->source))
			continue;
		artefact = counting->options->raw
				   ? ARTEFACT_NONE
				   : artefact_of(counting->batch, graph, arc, counting->rules);
		is_range = arc->source && counting->has_ranges &&
			   ends_range(counting, arc, artefact, usage);
		if (artefact) {
			counts->artefacts[artefact] =
				saturating_add(counts->artefacts[artefact], usage.count);
			continue;
		}
		event->branches.items[arc->node].number = 1;
		entry = (struct counted_entry){
			.usage = usage,
			.index = row & (INT32_MAX >> 1),
			.ends_range = is_range,
			.resumes = is_range &&
				   returns_from_kernel(counting->batch,
						       &graph->nodes.items[arc->source - 1]),
			.branch = arc->node
		};
		partition = partition_of(counts, &graph->nodes.items[arc->node]);
		if (!array_append(&event->entries[partition], entry))
			return false;
	}
	return true;
}

static void keep_used_nodes(const struct counting *counting)
{
	const struct node *nodes = counting->batch->decoder.graph.nodes.items;
	struct event_counts *event = counting->event;
	bool keeps_origins = counting->is_counted && counting->options->with_origins;
	size_t kept = 0;

	for (uint32_t node = 0; node < event->branches.count; node++)
		if (event->branches.items[node].number || keeps_origins)
			event->branches.items[kept++] = (struct used_branch){
				.number = node & INT32_MAX,
				.resumes = returns_from_kernel(counting->batch, &nodes[node])
			};
	event->branches.count = kept;
}

static int count_event(struct batch_counts *counts, struct batch *batch,
		       const struct counting_options *options, const struct event_summary *summary,
		       struct pebt_error *err)
{
	const struct pebt_event *described = batch->stored.recording.events[summary->event];
	struct counting counting = { .counts = counts,
				     .batch = batch,
				     .options = options,
				     .event = NULL,
				     .rules = artefact_rules_of(described),
				     .has_ranges = !event_why_no_ranges(described),
				     .is_counted = event_is_counted(described) };
	struct event_counts *event;
	int ret;

	if (!array_extend(&counts->events, counts->event_count + 1))
		return error_no_memory(err);
	event = counting.event = &counts->events.items[counts->event_count++];
	event->summary = summary;
	event->totals = (struct range_totals){ 0 };
	event->bin_ends.count = 0;
	for (size_t i = 0; i < PARTITION_COUNT; i++)
		event->entries[i].count = 0;
	buffer_clear(&event->bins);
	event->wants_ips = options->with_ips ||
			   (options->with_lone_ips && !(summary->entries && counting.has_ranges));
	ret = arc_usage_count(&counts->usage, batch, summary, options->always_walk, err);
	if (ret == 0 && options->with_bins)
		ret = graph_bin_cycles(&batch->decoder.graph, &batch->reader, counts->usage.chosen,
				       &event->bins, &event->bin_ends, err);
	if (ret < 0)
		return ret;
	if (!array_reset(&event->branches, batch->decoder.graph.nodes.count) ||
	    !count_arcs(&counting))
		return error_no_memory(err);
	keep_used_nodes(&counting);
	return 0;
}

static bool has_traced_branches(const struct pebt_recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++)
		if (recording->events[i]->branch_source == PEBT_BRANCHES_TRACE)
			return true;
	return false;
}

static int load_for_joining(struct batch *batch, struct pebt_error *err)
{
	int ret = batch_load_outline(batch, err);

	if (ret == 0)
		ret = table_reader_load_table(&batch->reader, TABLE_SIDEBAND, err);
	return ret < 0 ? ret : batch_load_stacks(batch, STACKS_ENTRIES, err);
}

int batch_count(struct batch *batch, const struct counting_options *options,
		struct batch_counts *counts, struct pebt_error *err)
{
	const struct summary *chosen = batch->chosen;
	int ret = locate_slots(counts, batch) ? 0 : error_no_memory(err);

	counts->event_count = 0;
	memset(counts->artefacts, 0, sizeof(counts->artefacts));
	if (ret == 0 && has_traced_branches(&batch->stored.recording))
		ret = load_for_joining(batch, err);
	for (size_t i = 0; i < chosen->events.count && ret == 0; i++)
		if (chosen->events.items[i].entries || options->with_ips || options->with_lone_ips)
			ret = count_event(counts, batch, options, &chosen->events.items[i], err);
	return ret;
}

void batch_counts_free(struct batch_counts *counts)
{
	array_each (event, &counts->events) {
		array_free(&event->branches);
		for (size_t i = 0; i < PARTITION_COUNT; i++)
			array_free(&event->entries[i]);
		buffer_free(&event->bins);
		array_free(&event->bin_ends);
	}
	arc_usage_free(&counts->usage);
	array_free(&counts->events);
	array_free(&counts->slot_starts);
}
