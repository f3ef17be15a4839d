/* SPDX-License-Identifier: MIT */
#include "render/page/data/samples.h"

#include "render/page/data/columns.h"

static void add_stack(struct columns *table, struct places *places,
		      const struct sampled_stacks *stacks, size_t stack)
{
	struct call_node node = call_tree_node(&stacks->tree, stack);
	const struct grouped_ip *ip = &stacks->ips.ips.items[node.ip];
	struct sample_tally tally = stacks->by_stack.items[stack];
	struct symbolized where = symbolize(places->symbolizer, ip->location);
	uint32_t place = ip->is_hidden ? KEY_NONE : places_add(places, &where, tally.samples);
	struct instruction leaf =
		dso_instruction(sampled_leaf(stacks, stack) ? where.dso : NULL, where.address);

	places_warm(places, place, tally.samples);
	column_reference(table, "place", place);
	column_number_if(table, "caller", node.caller, node.caller - 1);
	column_text(table, "instruction", leaf.length ? instruction_format(&leaf).text : NULL);
}

static void put_stacks(struct json *json, struct places *places,
		       const struct sampled_stacks *stacks)
{
	struct columns table = { 0 };

	for (size_t stack = 0; stack < stacks->by_stack.count; stack++)
		add_stack(&table, places, stacks, stack);
	columns_finish(&table, json, "stacks");
}

static void put_tallies(struct json *json, const struct sampled_stacks *stacks,
			const struct thread_stacks *threads)
{
	struct columns table = { 0 };

	array_each (row, &threads->tallies) {
		const struct grouped_ip *leaf = sampled_leaf(stacks, row->stack);

		if (!leaf)
			continue;
		column_number(&table, "event", stacks->ips.groups.items[leaf->group].event_kind);
		column_number(&table, "thread", row->thread);
		column_number(&table, "stack", row->stack);
		column_number(&table, "samples", row->tally.samples);
		column_number(&table, "events", row->tally.events);
	}
	columns_finish(&table, json, "tallies");
}

static void put_threads(struct json *json, const struct thread_stacks *threads)
{
	struct columns table = { 0 };

	array_each (thread, &threads->threads) {
		column_number_if(&table, "tid", thread->tid >= 0, (uint64_t)thread->tid);
		column_text(&table, "comm", thread->comm);
	}
	columns_finish(&table, json, "threads");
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
