/* SPDX-License-Identifier: MIT */
/* The calls between the neighbouring frames of stacks. */
#include "program/calls/call_graph.h"

struct stack_reading {
	struct call_graph *graph;
	const struct sampled_stacks *stacks;
	u32_array sites;                  /* of the frames at each IP, innermost first */
	ARRAY(struct index_range) frames; /* by IP: its slice of those, once `end` is set */
	u32_array path;                   /* the sites of one stack, innermost first */
	u64_array last_stacks;            /* by function: the last that had it, plus 1 */
	bool has_own_frame; /* the path does, so its leaf is no PLT entry that was looked through */
	struct key_table decoded; /* symbols */
	struct key_table branch_ends;
	u64_array branch_starts; /* parallel to those */
};

/* A chain gives the last byte of a call, and this moves to its first. */
static bool find_start_of_call(struct stack_reading *reading, struct symbolized *where)
{
	const uint64_t symbol = (uintptr_t)where->symbol;
	uint64_t end[] = { symbol, 0 };
	uint32_t number;

	if (where->symbol && key_table_find(&reading->decoded, &symbol) == KEY_NONE) {
		for (struct code_walk walk = dso_walk(where->dso, where->symbol->span);
		     code_walk_next(&walk);) {
			end[1] = instruction_end(&walk.instruction);
			if (walk.instruction.may_branch &&
			    (key_table_add(&reading->branch_ends, &end) == KEY_NONE ||
			     !array_append(&reading->branch_starts, walk.instruction.address)))
				return false;
		}
		if (key_table_add(&reading->decoded, &symbol) == KEY_NONE)
			return false;
	}
	end[1] = where->address + 1;
	number = key_table_find(&reading->branch_ends, &end);
	if (number < reading->branch_starts.count)
		where->address = reading->branch_starts.items[number];
	return true;
}

static bool add_site(struct stack_reading *reading, const struct symbolized *where,
		     const struct source_frame *frame)
{
	uint32_t site = call_graph_site(reading->graph, where, frame);

	return site != KEY_NONE && array_append(&reading->sites, site);
}

/* Contexts do not say what an inlined function ran itself, so they show only real ones. */
static bool add_sites(struct stack_reading *reading, const struct grouped_ip *ip, bool is_context)
{
	struct symbolized where = symbolize(reading->stacks->ips.symbolizer, ip->location);
	struct source_frames frames;

	if (symbol_is_plt_entry(where.symbol) && (ip->is_caller || !reading->graph->by_instruction))
		return true;
	if (reading->graph->by_instruction && ip->is_caller && !find_start_of_call(reading, &where))
		return false;
	if (reading->graph->by_instruction || is_context)
		return add_site(reading, &where, NULL);
	symbolize_frames(reading->stacks->ips.symbolizer, &where, &frames);
	for (size_t i = 0; i < frames.count; i++)
		if (!add_site(reading, &where, &frames.items[i]))
			return false;
	return true;
}

static bool find_path(struct stack_reading *reading, size_t stack, bool is_context)
{
	reading->path.count = 0;
	for (struct call_node node = { .caller = stack + 1 }; node.caller;) {
		bool is_leaf = node.caller == stack + 1;
		struct index_range *frames;

		node = call_tree_node(&reading->stacks->tree, node.caller - 1);
		frames = &reading->frames.items[node.ip];
		if (!frames->end) {
			frames->first = reading->sites.count;
			if (!add_sites(reading, &reading->stacks->ips.ips.items[node.ip],
				       is_context))
				return false;
			frames->end = reading->sites.count;
		}
		if (is_leaf)
			reading->has_own_frame = frames->first < frames->end;
		for (size_t i = frames->first; i < frames->end; i++)
			if (!array_append(&reading->path, reading->sites.items[i]))
				return false;
	}
	return array_extend(&reading->last_stacks, reading->graph->functions->all.count);
}

/* The calls on either side of a fold are not known. */
static bool is_fold(const struct call_graph *graph, uint32_t site)
{
	const struct symbolized *where = site == KEY_NONE ? NULL : &graph->sites.items[site].where;

	return where && !where->object && where->address == PEBT_CHAIN_FOLD - 1;
}

static bool add_stack(struct stack_reading *reading, size_t stack, const struct grouped_ip *leaf)
{
	const struct sample_tally own = reading->stacks->by_stack.items[stack];
	struct tally tally = { .count = own.samples, .weight = own.events };
	uint64_t calls =
		stack < reading->stacks->calls.count ? reading->stacks->calls.items[stack] : 0;
	uint32_t event_kind = leaf->event_kind, site = KEY_NONE;
	struct call_graph *graph = reading->graph;

	if (!find_path(reading, stack, leaf->is_context) ||
	    !array_extend(&graph->totals, event_kind + 1))
		return false;
	/* A context's own call is counted, and not those further out. */
	calls = reading->has_own_frame ? calls : 0;
	tally.count = leaf->is_context ? calls : tally.count;
	tally_add(&graph->totals.items[event_kind], &tally);
	tally.count = leaf->is_context ? 0 : tally.count;
	for (size_t i = reading->path.count; i-- > 0; site = reading->path.items[i]) {
		uint32_t callee = graph->sites.items[reading->path.items[i]].function;
		struct call *call;

		if (is_fold(graph, site) || is_fold(graph, reading->path.items[i]))
			continue;
		call = call_graph_call(graph, event_kind, site, callee);
		if (!call)
			return false;
		if (!i)
			call->tally.count = saturating_add(call->tally.count, calls);
		if (call->last_stack != stack + 1)
			tally_add(&call->tally, &tally);
		if (reading->last_stacks.items[callee] != stack + 1)
			call->outermost = saturating_add(call->outermost, tally.weight);
		call->last_stack = reading->last_stacks.items[callee] = stack + 1;
	}
	return true;
}

bool call_graph_add_stacks(struct call_graph *graph, const struct sampled_stacks *stacks)
{
	struct stack_reading reading = { .graph = graph, .stacks = stacks };
	bool ok = array_reset(&reading.frames, stacks->ips.ips.count);

	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *leaf = chained_leaf(stacks, stack);

		ok = !leaf || !stacks->kinds.items[leaf->event_kind].has_callers ||
		     add_stack(&reading, stack, leaf);
	}
	array_free(&reading.sites);
	array_free(&reading.frames);
	array_free(&reading.path);
	array_free(&reading.last_stacks);
	key_table_free(&reading.decoded);
	key_table_free(&reading.branch_ends);
	array_free(&reading.branch_starts);
	return ok;
}
