/* SPDX-License-Identifier: MIT */
#include "compare/own_tree.h"

#include "compare/steps.h"

enum {
	/* A callee is matched across so many callers that one side has inlined there. */
	MOST_INLINED_LEVELS = 4,
	ON_BOTH_SIDES = 1 << BASE | 1 << NEW,
};

struct tree_maker {
	struct own_tree *tree;
	uint32_t whole;
	struct key_table pair_keys, node_keys; /* both by a caller and a callee */
	u32_array pair_sides;                  /* bits for the sides on which the callee is below */
};

static bool is_plt_entry(const struct subject *subject)
{
	return subject->function && strstr(subject->function, "@plt");
}

static bool is_named_as_a_runtime(const char *name)
{
	static const char *const starts[] = {
		"std::", "__gnu_cxx::", "core::", "alloc::", "operator new", "operator delete", "_"
	};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (strncmp(name, starts[i], strlen(starts[i])) == 0)
			return true;
	return false;
}

/* A library's template is the user's too, if most of what it runs was inlined from their source. */
static bool is_own(const struct comparison *comparison, const struct subject *subject)
{
	const char *name = subject->function ? subject->function : "";
	enum side side = subject->is_seen[NEW] ? NEW : BASE;

	/* Go's runtime may lie in any folder. */
	if (builds_of(&comparison->builds, subject)->is_system_library ||
	    subject_is_in_loader(subject) || is_plt_entry(subject) ||
	    strncmp(name, "runtime.", strlen("runtime.")) == 0)
		return false;
	if (subject->has_lines[side])
		return subject->has_own_entry[side] || subject->own_balance[side] > 0;
	return !is_named_as_a_runtime(name);
}

static bool list_functions(struct own_tree *tree)
{
	const struct comparison *comparison = tree->comparison;
	const struct subject *subjects = comparison->index.subjects.items;
	bool has_own = false;

	if (!array_resize(&tree->functions, comparison->index.subjects.count))
		return false;
	for (uint32_t i = 0; i < tree->functions.count; i++) {
		tree->functions.items[i] =
			(struct own_function){ .is_own = subjects[i].object &&
							 is_own(comparison, &subjects[i]),
					       .present = i,
					       .former = KEY_NONE,
					       .first_node = KEY_NONE };
		has_own |= tree->functions.items[i].is_own;
	}
	/* Without callers of the user's, a library's functions must answer for themselves. */
	for (uint32_t i = 0; !(has_own && comparison->has_callers) && i < tree->functions.count;
	     i++)
		tree->functions.items[i].is_own =
			subjects[i].object && !subject_is_in_loader(&subjects[i]);
	return true;
}

static bool is_own_on_both_sides(const struct own_tree *tree, uint32_t subject)
{
	const struct subject *subjects = tree->comparison->index.subjects.items;

	if (!own_tree_has(tree, subject))
		return false;
	subject = tree->functions.items[subject].present;
	return (subjects[subject].is_seen[BASE] && subjects[subject].is_seen[NEW]) ||
	       tree->functions.items[subject].former != KEY_NONE;
}

static bool add_pair(struct tree_maker *maker, uint32_t caller, uint32_t callee, enum side side)
{
	const struct own_function *functions = maker->tree->functions.items;
	const uint64_t key = pack_pair(functions[caller].present, functions[callee].present);
	uint32_t number = key_table_add(&maker->pair_keys, &key);

	if (number == KEY_NONE || !array_extend(&maker->pair_sides, number + 1))
		return false;
	maker->pair_sides.items[number] |= 1U << side;
	return true;
}

static bool add_pairs(struct tree_maker *maker, enum side side)
{
	const struct work *work = &maker->tree->comparison->work[side];
	const struct work_frame *frames = work->frames.items;
	u32_array above = { 0 }; /* by frame: the nearest caller that could be a node */
	bool ok = array_resize(&above, work->frames.count);

	for (uint32_t i = 0; ok && i < work->frames.count; i++) {
		uint32_t caller = frames[i].caller;

		if (caller != KEY_NONE &&
		    !is_own_on_both_sides(maker->tree, frames[caller].subject))
			caller = above.items[caller];
		above.items[i] = caller;
		if (!is_own_on_both_sides(maker->tree, frames[i].subject))
			continue;
		for (int level = 0; ok && level <= MOST_INLINED_LEVELS; level++) {
			ok = add_pair(maker,
				      caller == KEY_NONE ? maker->whole : frames[caller].subject,
				      frames[i].subject, side);
			if (caller == KEY_NONE)
				break;
			caller = above.items[caller];
		}
	}
	array_free(&above);
	return ok;
}

/* Gives its number, or KEY_NONE without memory. */
static uint32_t add_node(struct tree_maker *maker, uint32_t parent, uint32_t subject)
{
	struct own_tree *tree = maker->tree;
	const uint64_t key = pack_pair(parent, subject);
	uint32_t number = key_table_add(&maker->node_keys, &key);
	struct own_function *function = &tree->functions.items[subject];
	const struct own_node node = { .subject = subject,
				       .parent = parent,
				       .next = function->first_node };

	if (number != tree->nodes.count)
		return number;
	function->first_node = number;
	return array_append(&tree->nodes, node) ? number : KEY_NONE;
}

/* For a frame of the user's, which has its caller's node so far. */
static bool find_node(struct tree_maker *maker, struct work_frame *frame)
{
	const struct own_node *nodes = maker->tree->nodes.items;
	uint32_t subject = maker->tree->functions.items[frame->subject].present;
	const uint64_t key = pack_pair(nodes[frame->node].subject, subject);
	uint32_t pair = key_table_find(&maker->pair_keys, &key);

	for (uint32_t node = frame->node; node != ROOT_NODE; node = nodes[node].parent) {
		if (nodes[node].subject == subject) {
			frame->node = node;
			return true;
		}
	}
	frame->opens_node =
		pair < maker->pair_sides.count && maker->pair_sides.items[pair] == ON_BOTH_SIDES;
	if (frame->opens_node)
		frame->node = add_node(maker, frame->node, subject);
	return frame->node != KEY_NONE;
}

static bool shows_a_change(const struct own_tree *tree, uint32_t number)
{
	const struct subject *subject = &tree->comparison->index.subjects.items[number];

	/* An entry of the PLT holds its own number, which any new import changes. */
	if (is_plt_entry(subject))
		return false;
	return subject->code == CODE_CHANGED ||
	       (subject->code == CODE_UNKNOWN && own_tree_has(tree, number) &&
		!builds_of(&tree->comparison->builds, subject)->is_system_library);
}

static bool place_frames(struct tree_maker *maker, enum side side)
{
	struct own_tree *tree = maker->tree;
	struct work *work = &tree->comparison->work[side];
	const struct work_frame outside = {
		.node = ROOT_NODE, .own = KEY_NONE, .called = KEY_NONE, .stray = KEY_NONE
	};

	for (uint32_t i = 0; i < work->frames.count; i++) {
		struct work_frame *frame = &work->frames.items[i];
		const struct work_frame *caller =
			frame->caller == KEY_NONE ? &outside : &work->frames.items[frame->caller];
		bool is_own = own_tree_has(tree, frame->subject);

		frame->node = caller->node;
		frame->stray = caller->stray;
		frame->own = is_own ? i : caller->own;
		frame->called = is_own ? KEY_NONE : caller->called;
		if (frame->subject == KEY_NONE)
			continue;
		if (!is_own && frame->called == KEY_NONE)
			frame->called = i;
		if (is_own && !find_node(maker, frame))
			return false;
		if (is_own && tree->nodes.items[frame->node].subject ==
				      tree->functions.items[frame->subject].present)
			frame->stray = KEY_NONE;
		else if (frame->stray == KEY_NONE && is_own_on_both_sides(tree, frame->subject))
			frame->stray = i;
		tree->nodes.items[frame->node].has_changed |= shows_a_change(tree, frame->subject);
	}
	return true;
}

bool own_tree_make(struct own_tree *tree)
{
	struct tree_maker maker = { .tree = tree, .whole = blamed_whole(tree->comparison) };
	bool ok = list_functions(tree) && match_renamed_functions(tree) &&
		  add_pairs(&maker, BASE) && add_pairs(&maker, NEW) &&
		  add_node(&maker, KEY_NONE, maker.whole) == ROOT_NODE &&
		  place_frames(&maker, BASE) && place_frames(&maker, NEW);

	key_table_free(&maker.pair_keys);
	key_table_free(&maker.node_keys);
	array_free(&maker.pair_sides);
	return ok;
}

void own_tree_free(struct own_tree *tree)
{
	array_free(&tree->functions);
	array_free(&tree->nodes);
}
