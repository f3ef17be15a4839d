/* SPDX-License-Identifier: MIT */
/* One run's counted code, visited function by function under the names that all runs share. */
#ifndef COMPARE_RUN_CODE_H
#define COMPARE_RUN_CODE_H

#include "compare/run.h"
#include "compare/steps.h"
#include "program/program.h"

struct run_code {
	struct comparison *comparison;
	struct run *run;
	struct code_index *index;
	const struct branch_counts *counts;
	const struct block_counts *blocks;
	struct symbolizer *symbolizer;
	bool failed;

	/* Set by run_code_visit(). */
	struct symbolized where;
	struct known_function *function;
	uint32_t event, subject;
};

/* False when memory runs out. Close it even so. */
bool run_code_open(struct run_code *code, struct comparison *comparison, struct run *run);

/* Makes an address's function the current one. False if the selection hides it, or memory has run
 * out. */
bool run_code_visit(struct run_code *code, uint32_t event_kind, struct symbolized where);

/* Adds to a part of the current function. Gives its number plus 1; 0 without memory. */
uint32_t run_code_add_to_part(struct run_code *code, enum metric metric,
			      struct part_position position, double a, double b);

static inline const struct run_event *run_code_event(const struct run_code *code)
{
	return &code->run->events.items[code->event];
}

/* How often a branch was taken, as far as the ranges that end at it show. */
static inline double run_code_taken(const struct run_code *code, const struct branch_tally *tally)
{
	return (double)(run_code_event(code)->is_exact ? tally->tally.weight : tally->ended);
}

/* False if memory ran out at any time. */
bool run_code_close(struct run_code *code);

#endif
