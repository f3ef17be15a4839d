/* SPDX-License-Identifier: MIT */
/* Notes about the gaps in call chains and in branch stacks, shared by the views that use them. */
#include <inttypes.h>

#include "model/mappings.h"
#include "render/views/view.h"
#include "symbols/names/function_names.h"

int explain_no_branches(const struct pebt_query *query, const char *things, struct pebt_error *err)
{
	if (!query_samples(query))
		return nothing_to_show(err, "%s: no %s to show: %s", query_name(query), things,
				       query_why_empty(query));
	return nothing_to_show(err,
			       "%s: no %s to show: its %" PRIu64
			       " samples have no branches (" BRANCHES_HINT "); "
			       "`pebt hot` shows where they fell",
			       query_name(query), things, query_samples(query));
}

int find_blocks(struct pebt_query *query, const char *things, struct pebt_error *err)
{
	const struct block_counts *blocks = program_blocks(query);

	if (!branch_table_count(&query_counts(query)->branches))
		return explain_no_branches(query, things, err);
	if (!blocks)
		return error_no_memory(err);
	note_blocks(query_notes(query), blocks);
	if (blocks->blocks.count)
		return 0;
	for (uint32_t kind = 0; kind < query_identities(query)->events.count; kind++) {
		const struct pebt_event *event = pebt_query_event(query, kind);

		if (event_why_no_ranges(event))
			return nothing_to_show(err,
					       "%s: no %s to show for %s: %s; `pebt branches` "
					       "shows what they hold",
					       query_name(query), things, event_label(event),
					       event_why_no_ranges(event));
	}
	return nothing_to_show(err,
			       "%s: no %s to show: no two entries in a row make a range that can "
			       "have run; `pebt branches` shows the entries",
			       query_name(query), things);
}

void note_missing_callers(const struct notes *notes, const struct sampled_stacks *stacks)
{
	if (!stacks->tree.with_callers)
		note(notes,
		     "no sample has its callers (`pebt record -g` or `-j stack` records them)");
	if (stacks->tree.cut)
		note(notes,
		     "%" PRIu64 " of %" PRIu64 " call chains were cut short, so their outer "
		     "callers are missing; " CUT_CHAIN_NAME " stands for those",
		     stacks->tree.cut, stacks->tree.with_callers);
	array_each (totals, &stacks->kinds)
		if (totals->merged)
			note(notes,
			     "%.2g%% of the work is in callees that were too light to keep, so the "
			     "totals of those may be too low; " MERGED_CALLEES_NAME
			     " stands for them",
			     100 * (double)totals->merged / (double)totals->in_contexts);
	if (stacks->tree.guesses)
		note(notes,
		     "%" PRIu64 " callers were found by a guess, which may have skipped "
		     "others; " GUESSED_CALLER_NAME " stands for those",
		     stacks->tree.guesses);
}

static bool lacks_names(const struct dso *dso)
{
	return dso->object && dso->object->anchor && object_is_anonymous(dso->object) &&
	       strcmp(dso->object->anchor, TEXT_ANCHOR) != 0 && !dso_layout(dso)->symbols.count;
}

static bool is_in_python(struct symbolizer *symbolizer, const struct grouped_ip *ip)
{
	const struct symbol *symbol = symbolize(symbolizer, ip->location).symbol;

	return symbol && strncmp(symbol->name, PYTHON_INTERPRETER, strlen(PYTHON_INTERPRETER)) == 0;
}

static bool has_generated_caller(const struct sampled_stacks *stacks, size_t stack)
{
	uint64_t caller = call_tree_node(&stacks->tree, stack).caller;

	return caller && stacks->ips.ips.items[call_tree_node(&stacks->tree, caller - 1).ip]
				 .location.is_run_time;
}

/* With -X perf, generated code that is named for a function calls the interpreter, once it has
 * started. */
static void note_missing_python_functions(const struct notes *notes,
					  const struct sampled_stacks *stacks)
{
	uint64_t all = 0, interpreting = 0;

	for (size_t stack = 0; stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *leaf = chained_leaf(stacks, stack);
		uint64_t samples = leaf ? stacks->by_stack.items[stack].samples : 0;

		all = saturating_add(all, samples);
		if (!leaf || !is_in_python(stacks->ips.symbolizer, leaf))
			continue;
		if (has_generated_caller(stacks, stack))
			return;
		interpreting = saturating_add(interpreting, samples);
	}
	if (interpreting > all / 100)
		note(notes,
		     "the samples in Python's interpreter do not say which Python function it ran; "
		     "those of `pebt record -g python -X perf` do, from Python 3.12 on");
}

void note_unnamed_generated_code(const struct notes *notes, const struct sampled_stacks *stacks)
{
	uint64_t all = 0, unnamed = 0;

	for (size_t stack = 0; stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *leaf = sampled_leaf(stacks, stack);
		uint64_t samples = leaf ? stacks->by_stack.items[stack].samples : 0;

		all = saturating_add(all, samples);
		if (leaf && leaf->location.is_run_time &&
		    lacks_names(symbolizer_dso(stacks->ips.symbolizer, leaf->location)))
			unnamed = saturating_add(unnamed, samples);
	}
	if (unnamed > all / 100)
		note(notes,
		     "%" PRIu64
		     " samples are in generated code that has no names; " JIT_NAMES_ADVICE,
		     unnamed);
	note_missing_python_functions(notes, stacks);
}
