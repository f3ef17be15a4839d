/* SPDX-License-Identifier: MIT */
/* A page's samples: their distinct stacks, and what each thread had in each. */
#include "render/page/data/contents.h"

#include "table/table.h"

static void add_stack(struct result_table *table, struct places *places,
		      const struct sampled_stacks *stacks, size_t stack)
{
	struct call_node node = call_tree_node(&stacks->tree, stack);
	const struct grouped_ip *ip = &stacks->ips.ips.items[node.ip];
	struct sample_tally tally = stacks->by_stack.items[stack];
	struct symbolized where = symbolize(places->symbolizer, ip->location);
	uint32_t place = ip->is_hidden ? KEY_NONE : places_add(places, &where, tally.samples);
	struct instruction leaf =
		dso_instruction(sampled_leaf(stacks, stack) ? where.dso : NULL, where.address);

	places_warm(places, place, ip->is_context ? 0 : tally.samples);
	ROW_COLUMN(table, "place", place);
	COUNT_COLUMN(table, "caller", node.caller, node.caller - 1);
	TEXT_COLUMN(table, "instruction", leaf.length ? instruction_format(&leaf).text : NULL);
	BOOLEAN_COLUMN(table, "isContext", true, ip->is_context);
	if (stacks->calls.count)
		COUNT_COLUMN(table, "calls", true,
			     stack < stacks->calls.count ? stacks->calls.items[stack] : 0);
	table_end_row(table);
}

static void put_stacks(struct json *json, struct places *places,
		       const struct sampled_stacks *stacks)
{
	struct result_table table = { 0 };

	for (size_t stack = 0; stack < stacks->by_stack.count; stack++)
		add_stack(&table, places, stacks, stack);
	table_put_object(&table, json, "stacks");
}

static void put_tallies(struct json *json, const struct sampled_stacks *stacks,
			const struct thread_stacks *threads)
{
	struct result_table table = { 0 };

	array_each (row, &threads->tallies) {
		const struct grouped_ip *leaf = any_leaf(stacks, row->stack);

		/* Slices of time refer to tallies by their rows, so a hidden one keeps its row. */
		COUNT_COLUMN(&table, "event", leaf, leaf->event_kind);
		COUNT_COLUMN(&table, "thread", true, row->thread);
		COUNT_COLUMN(&table, "stack", true, row->stack);
		if (threads->splits_regions) {
			COUNT_COLUMN(&table, "recording", true, row->recording);
			COUNT_COLUMN(&table, "region", true, row->region);
		}
		COUNT_COLUMN(&table, "samples", true, row->tally.samples);
		COUNT_COLUMN(&table, "events", true, row->tally.events);
		table_end_row(&table);
	}
	table_put_object(&table, json, "tallies");
}

static void put_threads(struct json *json, const struct thread_stacks *threads)
{
	struct result_table table = { 0 };

	array_each (thread, &threads->threads) {
		COUNT_COLUMN(&table, "tid", thread->tid >= 0, (uint64_t)thread->tid);
		TEXT_COLUMN(&table, "comm", thread->comm);
		table_end_row(&table);
	}
	table_put_object(&table, json, "threads");
}

void samples_put(struct parts *parts, struct places *places, const struct sampled_stacks *stacks,
		 const struct thread_stacks *threads)
{
	struct json *json = part_begin(parts);

	put_stacks(json, places, stacks);
	put_tallies(json, stacks, threads);
	put_threads(json, threads);
	part_end(parts, "samples");
}
