/* SPDX-License-Identifier: MIT */
/* Pairs the user's functions that vanished with those that are new, where nothing else fits. */
#include <math.h>

#include "compare/own_tree.h"
#include "symbols/names/function_names.h"

enum likeness {
	LIKE_BY_NAME,  /* only its parameters differ */
	LIKE_BY_CALLS, /* the same function calls it most, and as often, if that is known */
	LIKENESS_COUNT
};

struct calls_of_function {
	double calls, most_calls;
	uint32_t caller; /* the subject of the context that has those, or KEY_NONE */
};

/* The functions of each side that are alike in one way. */
struct alike {
	uint32_t counts[SIDE_COUNT], subjects[SIDE_COUNT];
};

struct renamer {
	struct own_tree *tree;
	const struct subject *subjects;
	ARRAY(struct calls_of_function) calls; /* by subject */
	struct numbering numbers;
	ARRAY(struct alike) groups;
};

static bool is_unmatched(const struct renamer *renamer, uint32_t subject)
{
	const struct own_function *functions = renamer->tree->functions.items;

	return own_tree_has(renamer->tree, subject) && renamer->subjects[subject].function &&
	       renamer->subjects[subject].is_seen[BASE] !=
		       renamer->subjects[subject].is_seen[NEW] &&
	       functions[subject].present == subject && functions[subject].former == KEY_NONE;
}

static void count_calls(struct renamer *renamer, const struct work *work)
{
	const struct work_frame *frames = work->frames.items;

	array_each (count, &work->counts) {
		uint32_t subject = frames[count->frame].subject,
			 caller = frames[count->frame].caller;
		struct calls_of_function *calls;

		if (!is_unmatched(renamer, subject))
			continue;
		calls = &renamer->calls.items[subject];
		calls->calls += count->calls;
		if (count->calls <= calls->most_calls)
			continue;
		while (caller != KEY_NONE &&
		       (!own_tree_has(renamer->tree, frames[caller].subject) ||
			is_unmatched(renamer, frames[caller].subject)))
			caller = frames[caller].caller;
		calls->most_calls = count->calls;
		calls->caller = caller == KEY_NONE ? KEY_NONE : frames[caller].subject;
	}
}

static uint32_t group_of(struct renamer *renamer, uint32_t number, enum side side,
			 enum likeness likeness)
{
	const struct subject *subject = &renamer->subjects[number];
	const struct calls_of_function *calls = &renamer->calls.items[number];
	double runs = (double)renamer->tree->comparison->run_counts[side];
	struct short_name stem;
	char *parameters;

	if (likeness == LIKE_BY_CALLS)
		return numbering_add(&renamer->numbers, (uint64_t)fmin(calls->calls / runs, 1e18),
				     subject->object, calls->caller);
	stem = name_shortened(subject->function);
	parameters = strrchr(stem.text, '(');
	/* Go has the type of a method's receiver in brackets, with the name after it. */
	if (parameters && !strstr(parameters, ")."))
		*parameters = '\0';
	return numbering_add(&renamer->numbers, (uintptr_t)subject->object, stem.text, 0);
}

static bool pair_up(struct renamer *renamer, enum likeness likeness)
{
	struct own_function *functions = renamer->tree->functions.items;

	for (uint32_t subject = 0; subject < renamer->calls.count; subject++) {
		enum side side = renamer->subjects[subject].is_seen[NEW] ? NEW : BASE;
		uint32_t group;

		if (!is_unmatched(renamer, subject))
			continue;
		group = group_of(renamer, subject, side, likeness);
		if (group == KEY_NONE || !array_extend(&renamer->groups, group + 1))
			return false;
		renamer->groups.items[group].counts[side]++;
		renamer->groups.items[group].subjects[side] = subject;
	}
	array_each (group, &renamer->groups) {
		if (group->counts[BASE] == 1 && group->counts[NEW] == 1) {
			functions[group->subjects[BASE]].present = group->subjects[NEW];
			functions[group->subjects[NEW]].former = group->subjects[BASE];
		}
		*group = (struct alike){ 0 };
	}
	return true;
}

bool match_renamed_functions(struct own_tree *tree)
{
	struct renamer renamer = { .tree = tree,
				   .subjects = tree->comparison->index.subjects.items };
	bool ok = array_reset(&renamer.calls, tree->functions.count);

	for (enum side side = BASE; ok && side < SIDE_COUNT; side++)
		count_calls(&renamer, &tree->comparison->work[side]);
	for (enum likeness likeness = 0; ok && likeness < LIKENESS_COUNT; likeness++)
		ok = pair_up(&renamer, likeness);
	array_free(&renamer.calls);
	array_free(&renamer.groups);
	numbering_free(&renamer.numbers);
	return ok;
}
