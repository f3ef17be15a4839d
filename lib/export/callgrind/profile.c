/* SPDX-License-Identifier: MIT */
#include "export/callgrind/profile.h"

#include "export/mean_period.h"
#include "program/calls/call_graph.h"

struct branch_costs {
	struct callgrind_profile *profile;
	const struct branch_roles *roles;
	uint64_t period; /* the mean */
	u64_array ended; /* by branch: the weight of the sound ranges that it ends */
};

static uint32_t site_at(struct callgrind_profile *profile, struct symbolized where)
{
	const uint64_t key[] = { (uintptr_t)where.object, where.address };
	uint32_t number = key_table_add(&profile->site_keys, &key);
	struct cost_site site = { .where = where };

	if (number != profile->sites.count)
		return number < profile->sites.count ? number : KEY_NONE;
	site.function = functions_add(profile->functions, &where, NULL);
	return site.function != KEY_NONE &&
			       array_extend(&profile->self, (number + 1) * profile->types.count) &&
			       array_append(&profile->sites, site)
		       ? number
		       : KEY_NONE;
}

uint32_t callgrind_link(struct callgrind_profile *profile, enum link_type type, uint32_t site,
			uint32_t to)
{
	const struct cost_link link = { .type = type, .site = site, .to = to };
	const uint64_t key[] = { pack_pair(site, to), type == LINK_CALL };
	uint32_t number = site == KEY_NONE || to == KEY_NONE
				  ? KEY_NONE
				  : key_table_add(&profile->link_keys, &key);

	if (number != profile->links.count)
		return number;
	return array_extend(&profile->inclusive, (number + 1) * profile->types.count) &&
			       array_append(&profile->links, link)
		       ? number
		       : KEY_NONE;
}

/* The number of a type of cost, or the count of types if the profile lacks it. */
static size_t type_of(const struct callgrind_profile *profile, enum cost_measure measure,
		      uint32_t event_kind)
{
	size_t type = 0;

	while (type < profile->types.count && (profile->types.items[type].measure != measure ||
					       profile->types.items[type].event_kind != event_kind))
		type++;
	return type;
}

static bool add_cost(struct callgrind_profile *profile, struct symbolized where, size_t type,
		     uint64_t cost)
{
	uint32_t site;

	if (!cost || type == profile->types.count)
		return true;
	site = site_at(profile, where);
	if (site != KEY_NONE)
		cost_add(&costs_at(profile, &profile->self, site)[type], cost);
	return site != KEY_NONE;
}

static uint32_t link_of_call(struct callgrind_profile *profile, const struct call_graph *graph,
			     const struct call *call)
{
	return callgrind_link(
		profile, LINK_CALL,
		call->site == KEY_NONE ? 0 : site_at(profile, graph->sites.items[call->site].where),
		call->callee);
}

/* Readers add up the calls to a function, so in a recursion only the outermost has the cost. */
static bool add_chained_call(struct callgrind_profile *profile, const struct call_graph *graph,
			     const struct call *call)
{
	size_t type = 0;
	uint32_t link;

	while (type < profile->types.count &&
	       profile->types.items[type].chained_kind != call->event_kind)
		type++;
	if (type == profile->types.count)
		return true;
	link = link_of_call(profile, graph, call);
	if (link == KEY_NONE)
		return false;
	cost_add(&profile->links.items[link].samples, call->tally.count);
	cost_add(&costs_at(profile, &profile->inclusive, link)[type], call->outermost);
	return true;
}

static bool add_samples(struct callgrind_profile *profile, const struct sampled_stacks *stacks)
{
	struct call_graph graph = { .functions = profile->functions, .by_instruction = true };
	bool ok = !stacks->tree.with_callers || call_graph_add_stacks(&graph, stacks);

	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *leaf = sampled_leaf(stacks, stack);

		ok = !leaf || add_cost(profile, symbolize(stacks->ips.symbolizer, leaf->location),
				       type_of(profile, COST_EVENTS, leaf->event_kind),
				       stacks->by_stack.items[stack].events);
	}
	array_each (totals, &stacks->kinds)
		profile->counts_samples |= totals->has_callers && !totals->has_contexts;
	array_each (call, &graph.calls)
		ok = ok && add_chained_call(profile, &graph, call);
	call_graph_free(&graph);
	return ok;
}

static bool is_chosen(const struct branch_costs *costs, uint32_t event_kind)
{
	return identities_match_across_cores(costs->roles->blocks->counts->identities,
					     costs->profile->branch_kind, event_kind);
}

static bool add_block(struct branch_costs *costs, const struct counted_blocks *counted)
{
	struct callgrind_profile *profile = costs->profile;
	const struct block *block = block_of(counted);
	struct dso *dso = counted->graph->dso;
	size_t type = type_of(profile, COST_EXECUTED, profile->branch_kind);
	uint64_t count = count_at_period(counted->weight, costs->period);
	uint32_t last;

	for (struct code_walk walk = dso_walk(
		     block->instructions && type < profile->types.count ? dso : NULL, block->span);
	     code_walk_next(&walk);) {
		struct symbolized where = symbolize_in(dso, walk.instruction.address);

		if (symbolizer_shows(profile->functions->symbolizer, &where, 1) &&
		    !add_cost(profile, where, type, count))
			return false;
	}
	for (uint32_t i = 0; i < counted->exit_count; i++) {
		const struct range range =
			sound_range_of(costs->roles->blocks, counted->first_exit + i);

		cost_add(&costs->ended.items[range.branch], range.tally.weight);
	}
	last = site_at(profile, symbolize_in(dso, block_last_address(block)));
	if (last != KEY_NONE)
		cost_add(&profile->sites.items[last].reached, count);
	return last != KEY_NONE;
}

static bool add_branch(const struct branch_costs *costs, size_t number)
{
	struct callgrind_profile *profile = costs->profile;
	struct symbolizer *symbolizer = profile->functions->symbolizer;
	const struct branch_counts *counts = costs->roles->blocks->counts;
	const struct branch branch = branch_table_branch(&counts->branches, number);
	const struct tally tally = branch_table_tally(&counts->branches, number);
	const struct symbolized from = symbolize(symbolizer, branch.from),
				to = symbolize(symbolizer, branch.to);
	const struct branch_role role = costs->roles->of.items[number];
	bool has_ranges = counts->kinds.items[branch.event_kind].ranges.count;
	bool is_shown = symbolizer_shows(symbolizer, &from, 1);
	/*
	 * A stack's oldest entry ends no range, and would make a jump taken more than it was
	 * reached.
	 */
	uint64_t taken = count_at_period(has_ranges ? costs->ended.items[number] : tally.weight,
					 costs->period);
	uint32_t site, link;

	if (is_shown &&
	    !add_cost(profile, from, type_of(profile, COST_MISPREDICTED, profile->branch_kind),
		      mispredicts_at_period(&tally, costs->period)))
		return false;
	if (role.kind != ROLE_JUMP || !taken || !(is_shown || symbolizer_shows(symbolizer, &to, 1)))
		return true;
	site = site_at(profile, from);
	link = callgrind_link(profile,
			      has_ranges && role.type <= BRANCH_CONDITIONAL ? LINK_CONDITIONAL_JUMP
									    : LINK_JUMP,
			      site, site_at(profile, to));
	if (link != KEY_NONE)
		cost_add(&profile->links.items[link].entries, taken);
	return link != KEY_NONE;
}

static bool add_taken_call(const struct branch_costs *costs, const struct call_graph *graph,
			   const struct call *call)
{
	struct functions *functions = costs->profile->functions;
	uint32_t link;

	if (!symbolizer_shows(functions->symbolizer, &graph->sites.items[call->site].where, 1) &&
	    !symbolizer_shows(functions->symbolizer, &functions->all.items[call->callee].start, 1))
		return true;
	link = link_of_call(costs->profile, graph, call);
	if (link != KEY_NONE)
		cost_add(&costs->profile->links.items[link].entries,
			 count_at_period(call->tally.weight, costs->period));
	return link != KEY_NONE;
}

static bool add_branches(struct branch_costs *costs)
{
	const struct branch_table *branches = &costs->roles->blocks->counts->branches;
	struct call_graph graph = { .functions = costs->profile->functions,
				    .by_instruction = true };
	bool ok = array_reset(&costs->ended, branch_table_count(branches)) &&
		  call_graph_add_branches(&graph, branches);

	array_each (counted, &costs->roles->blocks->blocks)
		ok = ok && (!is_chosen(costs, counted->event_kind) || add_block(costs, counted));
	for (size_t i = 0; ok && i < branch_table_count(branches); i++)
		ok = !is_chosen(costs, branch_table_branch(branches, i).event_kind) ||
		     add_branch(costs, i);
	array_each (call, &graph.calls)
		ok = ok &&
		     (!is_chosen(costs, call->event_kind) || add_taken_call(costs, &graph, call));
	call_graph_free(&graph);
	array_free(&costs->ended);
	return ok;
}

/* The one with most entries. Those of a call-stack LBR do not say how often a call was made. */
static uint32_t choose_branch_event(const struct branch_counts *counts)
{
	uint32_t chosen = KEY_NONE;

	for (uint32_t kind = 0; kind < counts->kinds.count; kind++)
		if (!(identities_event(counts->identities, kind)->branch_filter &
		      BRANCH_FILTER_CALL_STACK) &&
		    counts->kinds.items[kind].entries >
			    (chosen == KEY_NONE ? 0 : counts->kinds.items[chosen].entries))
			chosen = kind;
	return chosen;
}

static bool add_type(struct callgrind_profile *profile, enum cost_measure measure,
		     uint32_t event_kind, uint32_t chained_kind)
{
	const struct cost_type type = { .measure = measure,
					.event_kind = event_kind,
					.chained_kind = chained_kind };

	return array_append(&profile->types, type);
}

static bool add_branch_types(struct branch_costs *costs, uint32_t chained_kind)
{
	const struct branch_counts *counts = costs->roles->blocks->counts;
	uint32_t kind = costs->profile->branch_kind;
	struct tally all = { 0 };
	bool has_code = false;

	array_each (counted, &costs->roles->blocks->blocks)
		has_code |=
			block_of(counted)->instructions && is_chosen(costs, counted->event_kind);
	for (size_t i = 0; i < branch_table_count(&counts->branches); i++) {
		const struct tally tally = branch_table_tally(&counts->branches, i);

		if (is_chosen(costs, branch_table_branch(&counts->branches, i).event_kind))
			tally_add(&all, &tally);
	}
	costs->period = mean_period(&all);
	/* Exact counts have each instruction's executions as their event. */
	return (!has_code || event_is_counted(identities_event(counts->identities, kind)) ||
		add_type(costs->profile, COST_EXECUTED, kind, chained_kind)) &&
	       (!all.predictions || add_type(costs->profile, COST_MISPREDICTED, kind, KEY_NONE));
}

bool callgrind_profile_fill(struct callgrind_profile *profile, const struct hot_report *samples)
{
	static const struct symbol unknown = { .span.address = (uint64_t)-4094,
					       .name = "[unknown caller]" };
	struct branch_costs costs = { .profile = profile, .roles = program_roles(profile->query) };
	const struct sampled_stacks *stacks = &samples->stacks;
	uint32_t contexts = KEY_NONE; /* of the instructions between the branches */
	bool ok = costs.roles;

	profile->functions = program_functions(profile->query);
	profile->branch_kind = ok ? choose_branch_event(costs.roles->blocks->counts) : KEY_NONE;
	if (profile->branch_kind != KEY_NONE &&
	    !stacks->kinds.items[profile->branch_kind].has_callers)
		contexts = sampled_stacks_chained_kind(stacks, profile->branch_kind);
	/* Where the instructions are measured, they replace an estimate of the branches taken. */
	if (contexts != KEY_NONE)
		ok = add_branch_types(&costs, contexts);
	array_each (ranking, &samples->rankings) {
		uint32_t kind = ranking->event_kind;

		if (!ranking->top.count ||
		    (kind == profile->branch_kind &&
		     type_of(profile, COST_EXECUTED, kind) < profile->types.count))
			continue;
		ok = ok && add_type(profile, COST_EVENTS, kind,
				    stacks->kinds.items[kind].has_callers ? kind : KEY_NONE);
	}
	if (profile->branch_kind != KEY_NONE && contexts == KEY_NONE)
		ok = ok && add_branch_types(&costs, KEY_NONE);
	return ok &&
	       site_at(profile, (struct symbolized){ .address = unknown.span.address,
						     .symbol = &unknown }) != KEY_NONE &&
	       add_samples(profile, &samples->stacks) &&
	       (profile->branch_kind == KEY_NONE || add_branches(&costs));
}

void callgrind_profile_free(struct callgrind_profile *profile)
{
	array_free(&profile->types);
	array_free(&profile->sites);
	array_free(&profile->links);
	array_free(&profile->self);
	array_free(&profile->inclusive);
	key_table_free(&profile->site_keys);
	key_table_free(&profile->link_keys);
}
