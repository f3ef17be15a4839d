/* SPDX-License-Identifier: MIT */
#include "export/callgrind/sample_costs.h"

struct chain_reader {
	struct callgrind_profile *profile;
	const struct sampled_stacks *stacks;
	u32_array caller_sites; /* by IP: a site plus 1, once it is known */
	u32_array path;         /* the sites of one stack, innermost first */

	/* The last stack that had it, plus 1. */
	u64_array function_marks, call_marks;

	struct key_table decoded; /* functions */
	struct key_table call_ends;
	ARRAY(uint8_t) call_lengths; /* parallel to those */
};

bool add_sample_cost_types(struct callgrind_profile *profile, const struct hot_report *report)
{
	array_each (ranking, &report->rankings) {
		const struct code_group *groups = report->stacks.ips.groups.items;
		struct cost_type type = { .measure = COST_EVENTS };

		if (!ranking->top.count)
			continue;
		type.event_kind = groups[report->rows.items[*ranking->top.items].group].event_kind;
		if (!array_append(&profile->types, type))
			return false;
	}
	return true;
}

/* Notes the last byte of each call in the function that holds an address. */
static bool find_calls(struct chain_reader *reader, const struct symbolized *where)
{
	const struct span span = where->symbol->span;
	const uint64_t function[] = { (uintptr_t)where->dso, span.address };
	struct code_walk walk;

	if (key_table_find(&reader->decoded, &function) != KEY_NONE)
		return true;
	for (walk = dso_walk(where->dso, span); code_walk_next(&walk);) {
		const uint64_t end[] = { (uintptr_t)where->dso, walk.next - 1 };
		uint32_t number;

		if (!branch_type_is_call(walk.instruction.type))
			continue;
		number = key_table_add(&reader->call_ends, &end);
		if (number == KEY_NONE || !array_extend(&reader->call_lengths, number + 1))
			return false;
		reader->call_lengths.items[number] = walk.instruction.length;
	}
	return key_table_add(&reader->decoded, &function) != KEY_NONE;
}

/* A chain gives a call's last byte, and KCachegrind's listing needs its first. */
static uint32_t site_of_call(struct chain_reader *reader, struct location location)
{
	struct symbolized where = symbolize(query_symbolizer(reader->profile->query), location);
	const uint64_t end[] = { (uintptr_t)where.dso, where.address };
	uint32_t number;

	if (where.dso && where.symbol && !find_calls(reader, &where))
		return KEY_NONE;
	number = key_table_find(&reader->call_ends, &end);
	if (number < reader->call_lengths.count)
		location.offset -= reader->call_lengths.items[number] - 1U;
	return callgrind_site(reader->profile, location);
}

static bool find_path(struct chain_reader *reader, size_t stack)
{
	const struct grouped_ip *ips = reader->stacks->ips.ips.items;
	struct call_node node = call_tree_node(&reader->stacks->tree, stack);
	uint32_t site = callgrind_site(reader->profile, ips[node.ip].location);

	reader->path.count = 0;
	while (site != KEY_NONE && array_append(&reader->path, site)) {
		uint32_t *known;

		if (!node.caller)
			return true;
		node = call_tree_node(&reader->stacks->tree, node.caller - 1);
		known = &reader->caller_sites.items[node.ip];
		if (!*known)
			*known = site_of_call(reader, ips[node.ip].location) + 1;
		site = *known - 1;
	}
	return false;
}

/* Whether this stack has not had the item before. */
static bool mark(u64_array *marks, uint32_t item, size_t stack)
{
	bool is_new = marks->items[item] != stack + 1;

	marks->items[item] = stack + 1;
	return is_new;
}

/*
 * Readers add up the calls to a function. So only the outermost of them gets the cost, and a
 * sample counts once however deep the recursion.
 */
static bool add_stack(struct chain_reader *reader, size_t stack, size_t type)
{
	struct callgrind_profile *profile = reader->profile;
	const struct sample_tally tally = reader->stacks->by_stack.items[stack];
	const uint32_t *path = reader->path.items;
	uint32_t root = profile->sites.items[path[reader->path.count - 1]].function;

	if (!array_extend(&reader->function_marks, profile->functions.count))
		return false;
	cost_add(&costs_at(profile, &profile->self, *path)[type], tally.events);
	if (!profile->types.items[type].has_chains)
		return true;
	cost_add(&costs_at(profile, &profile->uncalled, root)[type], tally.events);
	mark(&reader->function_marks, root, stack);
	for (size_t i = reader->path.count; --i > 0;) {
		uint32_t call = callgrind_call(profile, path[i],
					       profile->sites.items[path[i - 1]].function);

		if (call == KEY_NONE || !array_extend(&reader->call_marks, call + 1))
			return false;
		if (mark(&reader->call_marks, call, stack))
			cost_add(&profile->calls.items[call].samples, tally.samples);
		if (mark(&reader->function_marks, profile->calls.items[call].callee, stack))
			cost_add(&costs_at(profile, &profile->inclusive, call)[type], tally.events);
	}
	return true;
}

static size_t type_of(const struct chain_reader *reader, size_t stack)
{
	const struct sampled_stacks *stacks = reader->stacks;
	uint32_t event_kind =
		stacks->ips.groups.items[sampled_leaf(stacks, stack)->group].event_kind;
	const struct cost_type *types = reader->profile->types.items;
	size_t type = 0;

	while (types[type].measure != COST_EVENTS || types[type].event_kind != event_kind)
		type++;
	return type;
}

bool add_sample_costs(struct callgrind_profile *profile, const struct sampled_stacks *stacks)
{
	struct chain_reader reader = { .profile = profile, .stacks = stacks };
	bool ok = array_reset(&reader.caller_sites, stacks->ips.ips.count);

	for (size_t stack = 0; stack < stacks->by_stack.count; stack++)
		if (sampled_leaf(stacks, stack) && call_tree_node(&stacks->tree, stack).caller)
			profile->types.items[type_of(&reader, stack)].has_chains = true;
	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++)
		ok = !sampled_leaf(stacks, stack) ||
		     (find_path(&reader, stack) &&
		      add_stack(&reader, stack, type_of(&reader, stack)));
	array_free(&reader.caller_sites);
	array_free(&reader.path);
	array_free(&reader.function_marks);
	array_free(&reader.call_marks);
	key_table_free(&reader.decoded);
	key_table_free(&reader.call_ends);
	array_free(&reader.call_lengths);
	return ok;
}
