/* SPDX-License-Identifier: MIT */
/* Finds where a function was edited. A trace has no source text, so this goes by its code. */
#include <math.h>

#include "compare/line_tally.h"
#include "compare/own_tree.h"
#include "compare/steps.h"

/* One instruction more or less may be a spill, which an edit elsewhere caused. */
#define LEAST_EDIT 1.5

static bool tally_instructions(struct line_tally *tally, const struct known_function *function,
			       struct symbolizer *symbolizer, struct tallied_line each)
{
	struct dso *dso = function->dso;
	struct code_walk walk =
		dso_walk(dso, (struct span){ .address = function->start, .size = function->size });

	while (code_walk_next(&walk)) {
		struct symbolized where = symbolize_in(dso, walk.instruction.address);

		/* The first line has the prologue, which changes with any other. */
		if (walk.instruction.is_nop ||
		    dso_line(dso, where.address).line == function->first_line)
			continue;
		if (!line_tally_add(tally, symbolizer, &where, each))
			return false;
	}
	return true;
}

static bool tally_side(struct line_tally *tally, const struct own_tree *tree, uint32_t subject,
		       enum side side)
{
	const struct comparison *comparison = tree->comparison;
	const struct tallied_line each = { .function = subject_name(comparison, subject),
					   .side = side,
					   .amount = 1 / (double)comparison->run_counts[side] };

	array_each (function, &comparison->locators[side].functions) {
		uint32_t real = code_index_under(&comparison->index, function->last_subject,
						 comparison->blamed_event);

		if (real != KEY_NONE && tree->functions.items[real].present == subject &&
		    function->size &&
		    !tally_instructions(tally, function, comparison->work[side].ips.symbolizer,
					each))
			return false;
	}
	return true;
}

static double change_at(const struct own_line *line)
{
	return fabs(line->amounts[NEW] - line->amounts[BASE]);
}

bool find_edited_line(const struct own_tree *tree, uint32_t subject, struct source_line *edited)
{
	struct line_tally tally = { .names = &tree->comparison->index.names };
	struct own_line grown = { 0 }, shrunk = { 0 }, *most;
	bool ok = tally_side(&tally, tree, subject, NEW) &&
		  tally_side(&tally, tree, subject, BASE) &&
		  line_tally_find(&tally, 1, BY_OWN_WORK, &grown) &&
		  line_tally_find(&tally, -1, BY_OWN_WORK, &shrunk);

	most = change_at(&grown) >= change_at(&shrunk) ? &grown : &shrunk;
	/* A line that has no code left may be gone, and its number then names another. */
	if (change_at(most) > LEAST_EDIT && most->amounts[NEW] > 0)
		*edited = most->line;
	line_tally_free(&tally);
	return ok;
}
