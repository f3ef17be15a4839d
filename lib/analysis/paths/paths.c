/* SPDX-License-Identifier: MIT */
#include "analysis/paths/paths.h"

#include "base/error.h"

/* Only a cycle that is no known loop gives a longer one. */
enum {
	MOST_JUMPS = 256
};

/* The jumps so far are a node in a tree, whose root is 0. */
static uint32_t add_step(struct path_tree *tree, uint32_t before, uint32_t branch)
{
	const uint64_t key[] = { pack_pair(before, branch) };
	uint32_t number = key_table_add(&tree->steps, &key);

	if (number == KEY_NONE || !array_extend(&tree->step_depths, number + 2))
		return KEY_NONE;
	tree->step_depths.items[number + 1] = (uint16_t)(tree->step_depths.items[before] + 1);
	return number + 1;
}

static struct path_tree *tree_of(const struct flow_walk *walk)
{
	return &((struct path_report *)walk->context)->lanes[walk->lane];
}

static bool renumber(const struct flow_walk *lane, u32_array *values)
{
	struct path_tree *all = &((struct path_report *)lane->context)->tree;
	const struct path_tree *tree = tree_of(lane);
	const uint64_t *steps = key_table_keys(&tree->steps),
		       (*ends)[2] = key_table_keys(&tree->ends);
	u32_array moved = { 0 };
	bool ok = array_reset(&moved, tree->steps.count + 1) &&
		  array_resize(values, tree->ends.count);

	for (size_t i = 0; ok && i < tree->steps.count; i++)
		ok = (moved.items[i + 1] = add_step(all, moved.items[steps[i] >> 32],
						    (uint32_t)steps[i])) != KEY_NONE;
	for (size_t i = 0; ok && i < tree->ends.count; i++) {
		const uint64_t key[] = { moved.items[ends[i][0]], ends[i][1] };

		ok = (values->items[i] = key_table_add(&all->ends, &key)) != KEY_NONE;
	}
	array_free(&moved);
	return ok;
}

static void path_tree_free(struct path_tree *tree)
{
	key_table_free(&tree->steps);
	key_table_free(&tree->ends);
	array_free(&tree->step_depths);
}

static void end_path(struct flow_walk *walk, struct strand *strand, uint32_t last, uint32_t next)
{
	const uint64_t key[] = { strand_episode(strand)->value, pack_pair(last, next) };
	uint32_t number = key_table_add(&tree_of(walk)->ends, &key);

	walk->failed |= number == KEY_NONE;
	flow_walk_end(walk, strand, last == KEY_NONE ? EPISODE_CUT : number);
}

static void arrive(struct flow_walk *walk, struct strand *strand, uint32_t from, uint32_t to,
		   uint32_t branch)
{
	struct path_report *report = walk->context;
	struct open_episode *path = strand_episode(strand);

	if (from == KEY_NONE || walk->stops.items[to]) {
		if (path)
			end_path(walk, strand, from, to);
		if (report->is_watched.items[to])
			flow_walk_begin(walk, strand, to, 0);
	} else if (path && branch != NO_BRANCH) {
		path->value = add_step(tree_of(walk), (uint32_t)path->value, branch);
		walk->failed |= path->value == KEY_NONE;
		if (path->value == KEY_NONE ||
		    tree_of(walk)->step_depths.items[path->value] > MOST_JUMPS)
			flow_walk_end(walk, strand, EPISODE_CUT);
	}
}

static void leave(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	end_path(walk, strand, walk->roles->of.items[branch].from, KEY_NONE);
}

static bool is_watched(const void *report, uint32_t block)
{
	return ((const struct path_report *)report)->is_watched.items[block];
}

static bool choose_starts(struct path_report *report)
{
	const struct branch_roles *roles = report->loops->roles;
	const struct block_counts *blocks = roles->blocks;
	size_t most = report->function || !report->top ? SIZE_MAX : report->top * STARTS_PER_ROW;
	u64_array taken = { 0 };
	sort_list starts = { 0 };
	bool ok = array_reset(&report->is_watched, blocks->blocks.count) &&
		  array_reset(&taken, blocks->counts->kinds.count),
	     *watched = report->is_watched.items;

	array_each (role, &roles->of)
		if (ok && role->to != KEY_NONE && role_is_call(role->kind))
			watched[role->to] = true;
	for (uint32_t block = 0; ok && block < blocks->blocks.count; block++) {
		report->walk.stops.items[block] = report->loops->cuts_cycles.items[block];
		if ((watched[block] || report->walk.stops.items[block]) &&
		    block_is_in_function(blocks, block, report->function))
			ok = array_append(
				&starts,
				((struct sort_item){ .key = ~blocks->blocks.items[block].weight,
						     .value = block }));
		watched[block] = false;
	}
	ok = ok && sort_items(starts.items, starts.count);
	for (size_t i = 0; ok && i < starts.count; i++) {
		watched[starts.items[i].value] =
			taken.items[blocks->blocks.items[starts.items[i].value].event_kind]++ <
			most;
		report->omits_starts |= !watched[starts.items[i].value];
	}
	array_free(&starts);
	array_free(&taken);
	return ok;
}

bool path_runs(const struct path_report *report, const struct path *path, block_range_list *runs)
{
	const uint64_t *steps = key_table_keys(&report->tree.steps);
	uint32_t last = path->last, step = path->step;

	if (!array_reset(runs, (size_t)report->tree.step_depths.items[step] + 1))
		return false;
	for (size_t i = runs->count - 1; i; i--, step = (uint32_t)(steps[step - 1] >> 32)) {
		struct branch_role jump = report->loops->roles->of.items[(uint32_t)steps[step - 1]];

		runs->items[i] = (struct block_range){ .first = jump.to, .last = last };
		last = jump.from;
	}
	*runs->items = (struct block_range){ .first = path->start, .last = last };
	return true;
}

static bool add_path(struct path_report *report, struct path path, block_range_list *runs)
{
	const struct counted_blocks *blocks = report->loops->roles->blocks->blocks.items;
	uint64_t length = 0;
	double work;

	if (!path_runs(report, &path, runs))
		return false;
	array_each (run, runs) {
		for (uint32_t block = run->first; block <= run->last; block++) {
			path.instructions += block_of(&blocks[block])->instructions;
			length += block_length(block_of(&blocks[block]));
		}
	}
	work = (double)blocks[path.start].weight * path.start_share * (double)length + 0.5;
	path.instructions_run = work < (double)INT64_MAX ? (uint64_t)work : INT64_MAX;
	return array_append(&report->paths, path);
}

static bool list_paths(struct path_report *report)
{
	const uint64_t(*ends)[2] = key_table_keys(&report->tree.ends);
	struct distribution ways = { 0 };
	block_range_list runs = { 0 };
	bool ok = true;

	for (uint32_t start = 0; ok && start < report->is_watched.count; start++) {
		if (!report->is_watched.items[start])
			continue;
		ok = episodes_distribution(&report->walk.episodes, start, &ways);
		array_each (way, &ways.values)
			ok = ok &&
			     add_path(report,
				      (struct path){ .start = start,
						     .last = (uint32_t)(ends[way->value][1] >> 32),
						     .next = (uint32_t)ends[way->value][1],
						     .step = (uint32_t)ends[way->value][0],
						     .count = way->count,
						     .start_share = way->share,
						     .covered = ways.covered },
				      &runs);
	}
	array_free(&ways.values);
	array_free(&runs);
	return ok;
}

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct path_report *report = context;
	const struct path *path = &report->paths.items[number];
	const struct counted_blocks *start =
		&report->loops->roles->blocks->blocks.items[path->start];

	rank_key->event_kind = start->event_kind;
	rank_key->score = rank_key->tally.weight = path->instructions_run;
	rank_key->tally.count = path->count;
	rank_key->names[0].path = dso_path(start->graph->dso);
	rank_key->names[0].number = block_of(start)->span.address;
	rank_key->names[1].number = path->last;
}

int path_report_make(struct path_report *report, struct pebt_query *query, struct pebt_error *err)
{
	const struct loops *loops = report->loops;
	struct flow_walk *walk = &report->walk;
	int ret;

	*walk = (struct flow_walk){
		.roles = loops->roles,
		.hooks = { .arrive = arrive, .leave = leave, .renumber = renumber },
		.context = report,
		.needs_ranges = true
	};
	if (!flow_walk_prepare(walk) || !choose_starts(report) ||
	    !flow_walk_watch(walk, is_watched) || !array_reset(&report->tree.step_depths, 1))
		return error_no_memory(err);
	ret = flow_walk_run(walk, query, err);
	if (ret < 0)
		return ret;
	if (!list_paths(report) || !rank(&report->rankings, query_identities(query),
					 report->paths.count, report->top, describe, report))
		return error_no_memory(err);
	array_each (ranking, &report->rankings)
		ranking->total.weight = loops->instructions_run.items[ranking->event_kind];
	return 0;
}

void path_report_free(struct path_report *report)
{
	array_free(&report->paths);
	rankings_free(&report->rankings);
	array_free(&report->is_watched);
	path_tree_free(&report->tree);
	for (size_t lane = 0; lane < MOST_LANES; lane++)
		path_tree_free(&report->lanes[lane]);
	flow_walk_free(&report->walk);
}
