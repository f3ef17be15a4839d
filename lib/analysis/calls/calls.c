/* SPDX-License-Identifier: MIT */
#include "analysis/calls/calls.h"

#include <string.h>

#include "symbols/names/function_names.h"

static bool is_wanted(const struct call_graph *graph, const struct called_function *function)
{
	struct symbolizer *symbolizer = query_symbolizer(graph->query);
	const struct symbol *symbol =
		function->inlined ? NULL : symbolize_group(symbolizer, function->start).symbol;

	if (!graph->wanted)
		return true;
	if (symbol)
		return symbolizer_is_named(symbolizer, symbol, symbol->span, graph->wanted);
	return function->inlined && *function->inlined &&
	       function_matches(graph->wanted, function->inlined,
				symbolizer_demangle(symbolizer, function->inlined));
}

static uint32_t function_number(struct call_graph *graph, struct called_function function)
{
	uint32_t number = numbering_add(&graph->function_numbers,
					function.inlined ? 0 : function.start.offset,
					function.inlined, location_space(function.start));

	if (number != graph->functions.count)
		return number;
	function.is_wanted = is_wanted(graph, &function);
	graph->has_wanted |= function.is_wanted;
	return array_append(&graph->functions, function) ? number : KEY_NONE;
}

static uint32_t line_number(struct call_graph *graph, struct source_line line)
{
	return numbering_add(&graph->line_numbers, 0, line.file, line.line);
}

/* Gives the graph's own copy of the call, or NULL. */
static struct call *find_call(struct call_graph *graph, const struct call *call, uint32_t line)
{
	const uint64_t key[] = { pack_pair(call->caller, call->callee),
				 pack_pair(call->event_kind, line) };
	uint32_t number = call->caller == KEY_NONE || call->callee == KEY_NONE || line == KEY_NONE
				  ? KEY_NONE
				  : key_table_add(&graph->call_numbers, &key);

	if (number == KEY_NONE ||
	    (number == graph->calls.count && !array_append(&graph->calls, *call)))
		return NULL;
	return &graph->calls.items[number];
}

static bool add_to_total(struct call_graph *graph, uint32_t event_kind, const struct tally *tally)
{
	if (!array_extend(&graph->totals, event_kind + 1))
		return false;
	tally_add(&graph->totals.items[event_kind], tally);
	return true;
}

struct numbered_frame {
	uint32_t function, line;
};

typedef ARRAY(struct numbered_frame) numbered_frames;

static bool number_new_frames(struct call_graph *graph, const struct sampled_stacks *stacks,
			      numbered_frames *frames)
{
	for (uint32_t frame = (uint32_t)frames->count; frame < stacks->frames.count; frame++) {
		const struct source_frame *source = &stacks->frames.items[frame].source;
		struct called_function function = {
			.start = stacks->ips.groups.items[group_of_frame(stacks, frame)].location,
			.inlined = source->inlined
		};

		if (!array_append(frames, ((struct numbered_frame){
						  .function = function_number(graph, function),
						  .line = line_number(graph, source->line) })))
			return false;
	}
	return true;
}

static bool add_stack(struct call_graph *graph, const struct sampled_stacks *stacks, size_t stack,
		      const u32_array *path, const numbered_frames *frames)
{
	const struct tally tally = { .count = stacks->by_stack.items[stack].samples,
				     .weight = stacks->by_stack.items[stack].events };
	uint32_t leaf = (uint32_t)call_tree_node(&stacks->tree, stack).ip;
	uint32_t event_kind =
		stacks->ips.groups.items[stacks->ips.ips.items[leaf].group].event_kind;

	for (size_t i = 1; i < path->count; i++) {
		const struct source_frame *source = &stacks->frames.items[path->items[i]].source;
		struct numbered_frame caller = frames->items[path->items[i]];
		struct call *call = find_call(
			graph,
			&(struct call){ .event_kind = event_kind,
					.caller = caller.function,
					.callee = frames->items[path->items[i - 1]].function,
					.line = source->line },
			caller.line);

		if (!call)
			return false;
		if (call->last_stack != stack + 1)
			tally_add(&call->tally, &tally);
		call->last_stack = stack + 1;
	}
	return add_to_total(graph, event_kind, &tally);
}

bool call_graph_add_stacks(struct call_graph *graph, struct sampled_stacks *stacks)
{
	numbered_frames frames = { 0 };
	u32_array path = { 0 };
	bool ok = sampled_stacks_group(stacks, CODE_BY_FUNCTION) && array_reserve(&frames, 1);

	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++)
		ok = !sampled_leaf(stacks, stack) ||
		     (sampled_stacks_path(stacks, stack, &path) &&
		      number_new_frames(graph, stacks, &frames) &&
		      add_stack(graph, stacks, stack, &path, &frames));
	array_free(&frames);
	array_free(&path);
	return ok;
}

static bool are_one_function(const struct symbolized *from, const struct symbolized *to)
{
	return from->symbol == to->symbol ||
	       (from->symbol && from->dso == to->dso &&
		symbols_are_one_function(from->symbol->name, to->symbol->name));
}

bool branch_is_call(const struct symbolized *from, const struct symbolized *to,
		    const struct tally *tally)
{
	enum branch_type type = symbolized_branch_type(from, tally);

	if (branch_type_is_call(type))
		return true;
	return (type == BRANCH_UNKNOWN || type == BRANCH_CONDITIONAL || type == BRANCH_JUMP ||
		type == BRANCH_INDIRECT_JUMP) &&
	       to->symbol && to->address == to->symbol->span.address && !are_one_function(from, to);
}

static bool add_branch(struct call_graph *graph, struct branch branch, const struct tally *tally)
{
	struct symbolizer *symbolizer = query_symbolizer(graph->query);
	struct symbolized from = symbolize(symbolizer, branch.from),
			  to = symbolize(symbolizer, branch.to);
	struct call wanted = { .event_kind = branch.event_kind }, *call;
	struct source_origin origin;

	if (!branch_is_call(&from, &to, tally))
		return true;
	origin = symbolize_origin(symbolizer, &from);
	wanted.line = origin.own_line.file ? origin.own_line : origin.line;
	wanted.caller = function_number(
		graph, (struct called_function){
			       .start = symbolizer_function_of(symbolizer, branch.from) });
	wanted.callee = function_number(
		graph,
		(struct called_function){ .start = symbolizer_function_of(symbolizer, branch.to) });
	call = find_call(graph, &wanted, line_number(graph, wanted.line));
	if (call)
		tally_add(&call->tally, tally);
	return call && add_to_total(graph, branch.event_kind, tally);
}

bool call_graph_add_branches(struct call_graph *graph)
{
	const struct branch_table *branches = &query_counts(graph->query)->branches;

	branch_table_offer(branches, query_symbolizer(graph->query));
	for (size_t i = 0; i < branch_table_count(branches); i++) {
		const struct tally tally = branch_table_tally(branches, i);

		if (!add_branch(graph, branch_table_branch(branches, i), &tally))
			return false;
	}
	return true;
}

struct ranked_calls {
	const struct call_graph *graph;
	unsigned sides;
};

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct ranked_calls *ranked = context;
	const struct call_graph *graph = ranked->graph;
	const struct call *call = &graph->calls.items[number];
	const struct called_function *ends[] = { &graph->functions.items[call->caller],
						 &graph->functions.items[call->callee] };

	rank_key->event_kind = call->event_kind;
	rank_key->tally = call->tally;
	rank_key->score = call->tally.weight;
	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		rank_key->names[i].path =
			ends[i]->inlined
				? ends[i]->inlined
				: symbolizer_path(query_symbolizer(graph->query), ends[i]->start);
		rank_key->names[i].number = ends[i]->inlined ? 0 : ends[i]->start.offset;
	}
	rank_key->is_hidden = !(ranked->sides & CALLS_FROM && ends[0]->is_wanted) &&
			      !(ranked->sides & CALLS_TO && ends[1]->is_wanted);
}

bool call_graph_rank(const struct call_graph *graph, unsigned sides, size_t top,
		     ranking_list *rankings)
{
	if (!rank(&(struct ranking_request){ .rows = graph->calls.count,
					     .top = top,
					     .describe = describe,
					     .context = &(struct ranked_calls){ .graph = graph,
										.sides = sides } },
		  query_identities(graph->query), rankings))
		return false;
	array_each (ranking, rankings)
		if (ranking->top.count)
			ranking->total =
				graph->totals
					.items[graph->calls.items[*ranking->top.items].event_kind];
	return true;
}

void call_graph_free(struct call_graph *graph)
{
	array_free(&graph->functions);
	array_free(&graph->calls);
	array_free(&graph->totals);
	numbering_free(&graph->function_numbers);
	numbering_free(&graph->line_numbers);
	key_table_free(&graph->call_numbers);
}
