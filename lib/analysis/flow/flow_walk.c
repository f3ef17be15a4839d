/* SPDX-License-Identifier: MIT */
#include "analysis/flow/flow_walk.h"

#include "base/error.h"
#include <stdalign.h>

/* Threads write to their lanes all the time, so no two share a cache line. */
struct lane {
	alignas(64) struct flow_walk walk;
};

bool flow_walk_prepare(struct flow_walk *walk)
{
	return array_reset(&walk->stops, walk->roles->run_ends.count) &&
	       array_reset(&walk->wanted, walk->roles->of.count);
}

bool flow_walk_watch(struct flow_walk *walk,
		     bool (*is_watched)(const void *context, uint32_t block))
{
	const struct branch_roles *roles = walk->roles;
	ARRAY(bool) follows_watched = { 0 };

	if (!array_resize(&follows_watched, roles->run_ends.count))
		return false;
	for (uint32_t block = 0; block < follows_watched.count; block++)
		follows_watched.items[block] = is_watched(walk->context, block) ||
					       (block && follows_watched.items[block - 1] &&
						roles->run_ends.items[block - 1] >= block);
	for (size_t i = 0; i < roles->of.count; i++) {
		struct branch_role role = roles->of.items[i];

		walk->wanted.items[i] =
			(role.from != KEY_NONE && follows_watched.items[role.from]) ||
			(role.to != KEY_NONE && is_watched(walk->context, role.to));
	}
	array_free(&follows_watched);
	return true;
}

void flow_walk_begin(struct flow_walk *walk, struct strand *strand, uint32_t group, uint64_t value)
{
	walk->failed |= !array_append(&strand->open,
				      ((struct open_episode){ .group = group,
							      .start = strand->position,
							      .call_depth = strand->call_depth,
							      .value = value }));
}

void flow_walk_end(struct flow_walk *walk, struct strand *strand, uint64_t value)
{
	const struct open_episode *episode = &strand->open.items[--strand->open.count];

	walk->failed |= !episodes_add(&walk->episodes, episode->group,
				      strand->position - episode->start, value, strand->times);
}

static void cut(struct flow_walk *walk, struct strand *strand)
{
	while (strand->open.count)
		flow_walk_end(walk, strand, EPISODE_CUT);
	strand->calls.count = 0;
	strand->branch = NO_BRANCH;
}

static void arrive(struct flow_walk *walk, struct strand *strand, uint32_t from, uint32_t to,
		   uint32_t branch)
{
	if (walk->hooks.arrive && to != KEY_NONE)
		walk->hooks.arrive(walk, strand, from, to, branch);
}

static void enter(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	if (walk->hooks.enter)
		walk->hooks.enter(walk, strand, branch);
	arrive(walk, strand, KEY_NONE, walk->roles->of.items[branch].to, NO_BRANCH);
}

static void leave(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	if (walk->hooks.leave && strand_episode(strand))
		walk->hooks.leave(walk, strand, branch);
	while (strand_episode(strand))
		flow_walk_end(walk, strand, EPISODE_CUT);
}

static bool returns_to(const struct branch_roles *roles, uint32_t call, uint32_t branch)
{
	const struct branch_table *branches = &roles->blocks->counts->branches;
	uint32_t call_block = roles->of.items[call].from;
	struct location from, to;

	if (call_block != KEY_NONE && roles->of.items[branch].to == call_block + 1)
		return true;
	from = branch_table_branch(branches, call).from;
	to = branch_table_branch(branches, branch).to;
	return location_space(from) == location_space(to) &&
	       to.offset - from.offset - 1 < MAX_INSTRUCTION_LENGTH;
}

static void take_return(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	uint32_t to = walk->roles->of.items[branch].to;

	if (strand->calls.count &&
	    !returns_to(walk->roles, strand->calls.items[--strand->calls.count], branch))
		cut(walk, strand);
	leave(walk, strand, branch);
	strand->call_depth--;
	if (walk->hooks.arrive && to != KEY_NONE && to &&
	    (strand_episode(strand) || walk->stops.items[to]) &&
	    block_counts_are_adjacent(walk->roles->blocks, to - 1))
		arrive(walk, strand, to - 1, to, NO_BRANCH);
}

static void take_branch(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	struct branch_role role = walk->roles->of.items[branch];

	switch (role.kind) {
	case ROLE_JUMP:
		if (role.from != KEY_NONE)
			arrive(walk, strand, role.from, role.to, branch);
		break;
	case ROLE_CALL:
		walk->failed |= !array_append(&strand->calls, branch);
		strand->call_depth++;
		enter(walk, strand, branch);
		break;
	case ROLE_TAIL_CALL:
		if (!walk->outlasts_tail_calls)
			leave(walk, strand, branch);
		enter(walk, strand, branch);
		break;
	case ROLE_RETURN:
		take_return(walk, strand, branch);
		break;
	default:
		cut(walk, strand);
	}
}

static bool can_go_on(struct flow_walk *walk, struct strand *strand, struct numbered_entry entry)
{
	const struct branch_role *roles = walk->roles->of.items;

	return entry.branch != NO_BRANCH &&
	       (!walk->needs_ranges || branch_roles_allow(walk->roles, roles[strand->branch].to,
							  roles[entry.branch].from)) &&
	       (!walk->hooks.take_entry || walk->hooks.take_entry(walk, strand, entry));
}

static void fall_through(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	uint32_t first = walk->roles->of.items[strand->branch].to,
		 last = walk->roles->of.items[branch].from;

	for (uint32_t block = walk->next_stops.items[first]; block <= last;
	     block = walk->next_stops.items[block])
		arrive(walk, strand, block - 1, block, NO_BRANCH);
}

static bool take_stack(void *context, const struct numbered_stack *stack)
{
	struct flow_walk *walk = &((struct lane *)context)[stack->lane].walk;
	struct strand *strand;

	if (!array_extend(&walk->strands, stack->thread + 1))
		return false;
	strand = &walk->strands.items[stack->thread];
	if (!stack->follows)
		cut(walk, strand);
	strand->times = (struct flow_count){ .count = stack->repeat, .weight = stack->weight };
	for (uint32_t i = 0; i < stack->depth; i++) {
		struct numbered_entry entry = stack->entries[i];

		/* Only a wanted entry can begin an episode. */
		if (!entry.is_wanted && !strand->open.count) {
			strand->calls.count = 0;
			strand->branch = entry.branch;
			continue;
		}
		if (strand->branch != NO_BRANCH && !can_go_on(walk, strand, entry))
			cut(walk, strand);
		strand->position = stack->thread ? 0 : i;
		if (strand->branch != NO_BRANCH && walk->hooks.arrive)
			fall_through(walk, strand, entry.branch);
		if (entry.branch != NO_BRANCH)
			take_branch(walk, strand, entry.branch);
		strand->branch = entry.branch;
	}
	return !walk->failed;
}

static bool join_lane(struct flow_walk *walk, struct flow_walk *lane)
{
	u32_array values = { 0 };
	bool ok;

	array_each (strand, &lane->strands) {
		cut(lane, strand);
		array_free(&strand->open);
		array_free(&strand->calls);
	}
	array_free(&lane->strands);
	ok = !lane->failed && (!walk->hooks.renumber || walk->hooks.renumber(lane, &values)) &&
	     episodes_add_all(&walk->episodes, &lane->episodes,
			      walk->hooks.renumber ? &values : NULL);
	episodes_free(&lane->episodes);
	array_free(&values);
	return ok;
}

int flow_walk_run(struct flow_walk *walk, struct pebt_query *query, struct pebt_error *err)
{
	struct lane lanes[MOST_LANES];
	const struct stack_reader reader = { .needs_cycles = walk->needs_cycles,
					     .lanes = MOST_LANES,
					     .wanted = walk->wanted.items,
					     .take = take_stack,
					     .context = lanes };
	uint32_t next = KEY_NONE;
	bool ok = true;
	int ret;

	if (!array_resize(&walk->next_stops, walk->stops.count))
		return error_no_memory(err);
	for (uint32_t block = (uint32_t)walk->stops.count; block-- > 0;) {
		walk->next_stops.items[block] = next;
		next = walk->stops.items[block] ? block : next;
	}
	for (unsigned lane = 0; lane < MOST_LANES; lane++) {
		lanes[lane].walk = *walk;
		lanes[lane].walk.lane = lane;
	}
	ret = query_read_stacks(query, &reader, err);
	for (unsigned lane = 0; lane < MOST_LANES; lane++)
		ok &= join_lane(walk, &lanes[lane].walk);
	return ret == 0 && !(ok && episodes_finish(&walk->episodes)) ? error_no_memory(err) : ret;
}

void flow_walk_free(struct flow_walk *walk)
{

	array_free(&walk->stops);
	array_free(&walk->wanted);
	array_free(&walk->next_stops);
	episodes_free(&walk->episodes);
}
