/* SPDX-License-Identifier: MIT */
#include "format/read/batch_counts.h"

#include "base/error.h"
#include "format/read/batch_view.h"

enum {
	PREFETCH_DISTANCE = 16
};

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

static bool is_same_range(const struct range_tally *a, const struct range_tally *b)
{
	return a->branch == b->branch && a->start == b->start && a->origin == b->origin &&
	       a->resumes == b->resumes;
}

/* Arcs that differ only in style are adjacent, and are merged into one range. */
static bool list_range(const struct counting *counting, size_t arc, const struct range_tally *range)
{
	struct event_counts *event = counting->event;
	struct pebt_bytes bins = counting->options->with_bins
					 ? arc_usage_bins(&counting->counts->usage, arc)
					 : (struct pebt_bytes){ 0 };
	size_t last = event->ranges.count - 1;

	if (event->ranges.count && is_same_range(&event->ranges.items[last], range))
		tally_add(&event->ranges.items[last].tally, &range->tally);
	else if (!array_append(&event->ranges, *range))
		return false;
	buffer_put(&event->bins, bins.data, bins.size);
	event->ranges.items[event->ranges.count - 1].bins_end = (uint32_t)event->bins.size;
	return true;
}

static bool count_range(const struct counting *counting, size_t row, enum artefact artefact,
			const struct tally *tally)
{
	const struct graph *graph = &counting->batch->decoder.graph;
	const struct arc *arc = &graph->arcs.items[row];
	const struct node *before = &graph->nodes.items[arc->source - 1],
			  *node = &graph->nodes.items[arc->node];
	struct location start = batch_counts_locate(
		counting->counts,
		(struct slot_address){ .slot = before->to_slot, .displacement = before->to });
	enum range_fault fault = range_fault_of(
		start, batch_counts_locate(counting->counts,
					   (struct slot_address){ .slot = node->from_slot,
								  .displacement = node->from }));
	struct numbered_tally *nodes = counting->event->branches.items;
	bool resumes;

	if (node_is_padding(before) || node_is_padding(node))
		return true;
	if (artefact)
		fault = artefact == ARTEFACT_REPEAT ? RANGE_FROM_REPEAT : RANGE_LEAVES_OBJECT;
	range_totals_add(&counting->event->totals, fault, tally);
	if (fault)
		return true;
	resumes = returns_from_kernel(counting->batch, before);
	if (!resumes)
		nodes[arc->node].branch.ended += tally->weight;
	return !counting->options->with_ranges ||
	       list_range(counting, row,
			  &(struct range_tally){
				  .start = start.offset,
				  .branch = arc->node,
				  .origin = counting->options->with_origins ? arc->source : 0,
				  .bins_end = 0,
				  .resumes = resumes,
				  .tally = *tally });
}

/* GCC drops a call to a function that only prefetches, unless it is inlined first. */
static ALWAYS_INLINE void prefetch_node(const struct counting *counting, uint32_t node)
{
	const struct numbered_tally *tally = &counting->event->branches.items[node];

	__builtin_prefetch(&counting->batch->decoder.graph.nodes.items[node]);
	__builtin_prefetch(&tally->branch.tally);
	__builtin_prefetch(&tally->branch.ended);
}

static bool count_arcs(const struct counting *counting)
{
	struct batch_counts *counts = counting->counts;
	const struct graph *graph = &counting->batch->decoder.graph;

	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		enum artefact artefact =
			counting->options->raw
				? ARTEFACT_NONE
				: artefact_of(counting->batch, graph, arc, counting->rules);
		struct usage usage = arc_usage_of(&counts->usage, row);
		struct tally tally = tally_of(
			usage.count, usage.weight,
			batch_get(counting->batch, COLUMN_STYLE_FLAGS, arc->style), usage.cycles);

		if (row + PREFETCH_DISTANCE < graph->arcs.count)
			prefetch_node(counting, arc[PREFETCH_DISTANCE].node);
		if (!tally.count || (counting->is_counted && !arc->source))
			continue;
		if (artefact)
			counts->artefacts[artefact] =
				saturating_add(counts->artefacts[artefact], tally.count);
		else
			tally_add(&counting->event->branches.items[arc->node].branch.tally, &tally);
		if (arc->source && counting->has_ranges &&
		    !count_range(counting, row, artefact, &tally))
			return false;
	}
	return !counting->event->bins.failed;
}

static void keep_used_nodes(const struct counting *counting)
{
	const struct node *nodes = counting->batch->decoder.graph.nodes.items;
	struct event_counts *event = counting->event;
	bool keeps_origins = counting->is_counted && counting->options->with_origins;
	size_t kept = 0;

	for (uint32_t node = 0; node < event->branches.count; node++) {
		struct numbered_tally *tally = &event->branches.items[node];

		tally->number = node;
		tally->branch.resumes = returns_from_kernel(counting->batch, &nodes[node]);
		if ((tally->branch.tally.count || keeps_origins) && kept++ != node)
			event->branches.items[kept - 1] = *tally;
	}
	event->branches.count = kept;
}

static int count_ips(struct event_counts *event, struct batch *batch, struct pebt_error *err)
{
	int ret = batch_load_ips(batch, err);

	for (struct sample_cursor at = { 0 };
	     ret == 0 && sample_cursor_next(&at, batch, event->summary->event);) {
		const struct slot_address *ip = batch_ip(batch, at.row);
		struct ip_tally *tally;
		uint32_t number;

		if (!ip)
			continue;
		number = key_table_add(&event->ip_addresses, ip);
		if (number == KEY_NONE || !array_extend(&event->ips, number + 1))
			return error_no_memory(err);
		tally = &event->ips.items[number];
		tally->count = saturating_add(tally->count, at.repeat);
		tally->weight = saturating_add(tally->weight, at.weight);
	}
	return ret;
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
	event->ranges.count = event->ips.count = 0;
	key_table_clear(&event->ip_addresses);
	buffer_clear(&event->bins);
	ret = arc_usage_count(&counts->usage, batch, summary, options->always_walk, err);
	if (ret == 0 && options->with_bins)
		ret = arc_usage_bin_cycles(&counts->usage, err);
	if (ret == 0 && !(array_reset(&event->branches, batch->decoder.graph.nodes.count) &&
			  count_arcs(&counting)))
		ret = error_no_memory(err);
	if (ret == 0)
		keep_used_nodes(&counting);
	if (ret == 0 && (options->with_ips ||
			 (options->with_lone_ips && !(summary->entries && counting.has_ranges))))
		ret = count_ips(event, batch, err);
	return ret;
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
	for (size_t i = 0; i < counts->events.count; i++) {
		array_free(&counts->events.items[i].branches);
		array_free(&counts->events.items[i].ranges);
		buffer_free(&counts->events.items[i].bins);
		key_table_free(&counts->events.items[i].ip_addresses);
		array_free(&counts->events.items[i].ips);
	}
	arc_usage_free(&counts->usage);
	array_free(&counts->events);
	array_free(&counts->slot_starts);
}
