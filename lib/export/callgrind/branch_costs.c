/* SPDX-License-Identifier: MIT */
#include "export/callgrind/branch_costs.h"

#include "analysis/calls/calls.h"
#include "export/callgrind/lazy_binding.h"
#include "export/mean_period.h"

struct branch_reader {
	struct callgrind_profile *profile;
	struct symbolizer *symbolizer;
	const struct block_counts *blocks;
	uint64_t period; /* the mean */
	u64_array ended; /* by branch: the weight of the sound ranges that it ends */
};

/* The entries of a call-stack LBR are chains, and say nothing of how often a call was made. */
static bool has_recent_branches(const struct branch_counts *counts, uint32_t kind)
{
	return counts->kinds.items[kind].entries &&
	       !(identities_event(counts->identities, kind)->branch_filter &
		 BRANCH_FILTER_CALL_STACK);
}

uint32_t choose_branch_event(const struct branch_counts *counts)
{
	uint32_t chosen = KEY_NONE;

	for (uint32_t kind = 0; kind < counts->kinds.count; kind++)
		if (has_recent_branches(counts, kind) &&
		    (chosen == KEY_NONE ||
		     counts->kinds.items[kind].entries > counts->kinds.items[chosen].entries))
			chosen = kind;
	return chosen;
}

static bool is_chosen(const struct block_counts *blocks, uint32_t chosen, uint32_t kind)
{
	return identities_match_across_cores(blocks->counts->identities, chosen, kind);
}

bool add_branch_cost_types(struct callgrind_profile *profile, const struct block_counts *blocks,
			   uint32_t event_kind)
{
	const struct branch_table *branches = &blocks->counts->branches;
	const struct cost_type executed = { .measure = COST_EXECUTED, .event_kind = event_kind },
			       mispredicted = { .measure = COST_MISPREDICTED,
						.event_kind = event_kind };
	bool has_code = false, has_predictions = false;

	array_each (counted, &blocks->blocks)
		has_code |= block_of(counted)->instructions &&
			    is_chosen(blocks, event_kind, counted->event_kind);
	for (size_t i = 0; i < branch_table_count(branches); i++)
		has_predictions |=
			branch_table_tally(branches, i).predictions &&
			is_chosen(blocks, event_kind, branch_table_branch(branches, i).event_kind);
	/* Exact counts have each instruction's executions as their event. */
	if (has_code &&
	    !event_is_counted(identities_event(blocks->counts->identities, event_kind)) &&
	    !array_append(&profile->types, executed))
		return false;
	return !has_predictions || array_append(&profile->types, mispredicted);
}

/* It does nothing if the profile has no such type, or the selection hides the instruction. */
static bool add_self_cost(struct branch_reader *reader, struct location location, unsigned measure,
			  uint64_t cost)
{
	struct callgrind_profile *profile = reader->profile;

	for (size_t type = 0; cost && type < profile->types.count; type++) {
		uint32_t site;

		if (profile->types.items[type].measure != measure ||
		    !symbolizer_shows_location(reader->symbolizer, location))
			continue;
		site = callgrind_site(profile, location);
		if (site == KEY_NONE)
			return false;
		cost_add(&costs_at(profile, &profile->self, site)[type], cost);
	}
	return true;
}

static struct location location_at(const struct flow_graph *graph, uint64_t address)
{
	const struct segment *segment = spans_find(&dso_layout(graph->dso)->segments, address);

	return location_in(graph->space,
			   segment ? address - segment->span.address + segment->offset : address);
}

static bool add_block(struct branch_reader *reader, const struct counted_blocks *counted)
{
	const struct block *block = block_of(counted);
	uint64_t count = count_at_period(counted->weight, reader->period);
	struct code_walk walk = dso_walk(counted->graph->dso, block->span);
	uint32_t last;

	while (block->instructions && code_walk_next(&walk))
		if (!add_self_cost(reader, location_at(counted->graph, walk.instruction.address),
				   COST_EXECUTED, count))
			return false;
	for (uint32_t i = 0; i < counted->exit_count; i++) {
		const struct range range = sound_range_of(reader->blocks, counted->first_exit + i);

		cost_add(&reader->ended.items[range.branch], range.tally.weight);
	}
	last = callgrind_site(reader->profile,
			      location_at(counted->graph, block_last_address(block)));
	if (last == KEY_NONE)
		return false;
	cost_add(&reader->profile->sites.items[last].reached, count);
	return true;
}

static bool is_jump(enum branch_type type)
{
	return type == BRANCH_CONDITIONAL || type == BRANCH_JUMP || type == BRANCH_INDIRECT_JUMP;
}

/*
 * Only a call passes cost on. So a jump that hands work to another object, or to a function's cold
 * part, is written as one.
 */
static bool hands_over(const struct symbolized *from, const struct symbolized *to)
{
	return from->dso != to->dso ||
	       (to->symbol && to->symbol != from->symbol && strstr(to->symbol->name, ".cold"));
}

static bool add_call(struct callgrind_profile *profile, struct cost_call more)
{
	uint32_t call = callgrind_call(profile, more.site, more.callee);

	if (call == KEY_NONE)
		return false;
	cost_add(&profile->calls.items[call].entries, more.entries);
	profile->calls.items[call].is_indirect_jump = more.is_indirect_jump;
	return true;
}

static bool add_jump(struct callgrind_profile *profile, struct cost_jump more)
{
	uint32_t jump = callgrind_jump(profile, more.site, more.target);

	if (jump == KEY_NONE)
		return false;
	cost_add(&profile->jumps.items[jump].taken, more.taken);
	profile->jumps.items[jump].is_conditional |= more.is_conditional;
	return true;
}

static bool add_branch(struct branch_reader *reader, size_t number)
{
	const struct branch_counts *counts = reader->blocks->counts;
	const struct branch branch = branch_table_branch(&counts->branches, number);
	const struct tally tally = branch_table_tally(&counts->branches, number);
	const struct symbolized from = symbolize(reader->symbolizer, branch.from),
				to = symbolize(reader->symbolizer, branch.to);
	enum branch_type type = symbolized_branch_type(&from, &tally);
	bool has_ranges = counts->kinds.items[branch.event_kind].ranges.count;
	struct cost_jump jump = {
		/* A stack's oldest entry ends no range, and would make `taken` exceed `reached`. */
		.taken = count_at_period(has_ranges ? reader->ended.items[number] : tally.weight,
					 reader->period),
		.is_conditional =
			has_ranges && (type == BRANCH_CONDITIONAL || type == BRANCH_UNKNOWN)
	};

	if (!add_self_cost(reader, branch.from, COST_MISPREDICTED,
			   mispredicts_at_period(&tally, reader->period)))
		return false;
	if (!symbolizer_shows(reader->symbolizer, &from, 1) &&
	    !symbolizer_shows(reader->symbolizer, &to, 1))
		return true;
	jump.site = callgrind_site(reader->profile, branch.from);
	jump.target = jump.site == KEY_NONE ? KEY_NONE : callgrind_site(reader->profile, branch.to);
	if (jump.target == KEY_NONE)
		return false;
	if (branch_is_call(&from, &to, &tally) || (is_jump(type) && hands_over(&from, &to)))
		return add_call(
			reader->profile,
			(struct cost_call){
				.site = jump.site,
				.callee = reader->profile->sites.items[jump.target].function,
				.entries = count_at_period(tally.weight, reader->period),
				.is_indirect_jump = type == BRANCH_INDIRECT_JUMP });
	/* A branch of unknown type into the middle of another function is most often a return. */
	if (type == BRANCH_UNKNOWN ? from.dso != to.dso || from.symbol != to.symbol
				   : !is_jump(type))
		return true;
	return !jump.taken || add_jump(reader->profile, jump);
}

static uint64_t mean_period_of(const struct block_counts *blocks, uint32_t event_kind)
{
	const struct branch_table *branches = &blocks->counts->branches;
	struct tally all = { 0 };

	for (size_t i = 0; i < branch_table_count(branches); i++) {
		const struct tally tally = branch_table_tally(branches, i);

		if (is_chosen(blocks, event_kind, branch_table_branch(branches, i).event_kind))
			tally_add(&all, &tally);
	}
	return mean_period(&all);
}

bool add_branch_costs(struct callgrind_profile *profile, const struct block_counts *blocks,
		      uint32_t event_kind)
{
	const struct branch_table *branches = &blocks->counts->branches;
	struct branch_reader reader = { .profile = profile,
					.symbolizer = blocks->symbolizer,
					.blocks = blocks,
					.period = mean_period_of(blocks, event_kind) };
	bool ok = array_reset(&reader.ended, branch_table_count(branches));

	array_each (counted, &blocks->blocks)
		ok = ok && (!is_chosen(blocks, event_kind, counted->event_kind) ||
			    add_block(&reader, counted));
	for (size_t i = 0; ok && i < branch_table_count(branches); i++)
		ok = !is_chosen(blocks, event_kind, branch_table_branch(branches, i).event_kind) ||
		     add_branch(&reader, i);
	array_free(&reader.ended);
	return ok && credit_lazy_calls_to_stubs(profile);
}
