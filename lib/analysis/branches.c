/* SPDX-License-Identifier: MIT */
#include "analysis/branches.h"

static struct location group_of(void *context, struct location location)
{
	const struct branch_report *report = context;

	if (report->grouping == BY_FUNCTION)
		return symbolizer_function_of(report->symbolizer, location);
	location.offset = ANYWHERE;
	return location;
}

static uint64_t score(const struct tally *tally, enum branch_order order)
{
	switch (order) {
	case ORDER_COUNT:
		return tally->count;
	case ORDER_MISPREDICTS:
		return tally->mispredicts;
	case ORDER_MISPREDICT_RATE:
		return ratio_score(tally->mispredicts, tally->predictions);
	case ORDER_MEAN_CYCLES:
		return ratio_score(tally->cycles, tally->timed);
	case ORDER_TOTAL_CYCLES:
		return tally->cycles;
	default:
		return tally->weight;
	}
}

static void describe(const void *context, uint32_t row, struct contender *contender)
{
	const struct branch_report *report = context;
	const struct tally *tally = &report->table->tallies.items[row].tally;
	struct branch branch = branch_table_branch(report->table, row);

	*contender = (struct contender){
		branch.event_kind,
		score(tally, report->order),
		*tally,
		{ { symbolizer_path(report->symbolizer, branch.from), branch.from.offset },
		  { symbolizer_path(report->symbolizer, branch.to), branch.to.offset } }
	};
}

bool branch_report_make(struct branch_report *report, const struct branch_counts *counts)
{
	const struct branch_table *branches = &counts->branches;
	bool is_grouped = report->grouping != BY_BRANCH;

	symbolizer_offer_branches(report->symbolizer, branches);
	report->table = is_grouped ? &report->groups : branches;
	if ((is_grouped &&
	     !branch_table_regroup(branches, &report->groups, group_of, report, NULL)) ||
	    !rank(&(struct contest){ report->table->tallies.count, report->top, describe, report },
		  &counts->identities, &report->rankings))
		return false;
	return is_grouped || outcomes_find(branches, &report->rankings, &report->outcomes);
}

/* What the hardware said, if it always said the same; else what the code says. */
static enum branch_type type_of(const struct branch_row *row)
{
	struct instruction instruction;

	if (tally_type(row->tally) || !row->from.module)
		return tally_type(row->tally);
	return x86_decode(module_machine(row->from.module), site_code(&row->from),
			  row->from.address, &instruction)
		       ? instruction.type
		       : BRANCH_UNKNOWN;
}

/* A branch of unknown type shows what it is by falling through, or by having several targets. */
static struct outcome telling_part(struct outcome outcome, enum branch_type type)
{
	if (type ? type != BRANCH_CONDITIONAL : outcome.reached == outcome.taken)
		outcome.reached = outcome.taken = 0;
	if (type ? type != BRANCH_INDIRECT_JUMP && type != BRANCH_INDIRECT_CALL &&
			    type != BRANCH_RETURN
		 : outcome.targets == 1)
		outcome.all_targets = outcome.targets = 0;
	return outcome;
}

struct branch_row branch_report_row(const struct branch_report *report, uint32_t number)
{
	struct branch branch = branch_table_branch(report->table, number);
	struct branch_row row = { .tally = &report->table->tallies.items[number].tally };

	if (report->grouping != BY_BRANCH) {
		row.from = symbolizer_group_site(report->symbolizer, branch.from);
		row.to = symbolizer_group_site(report->symbolizer, branch.to);
		return row;
	}
	row.from = symbolizer_site(report->symbolizer, branch.from);
	row.to = symbolizer_site(report->symbolizer, branch.to);
	row.from_line = site_line(&row.from);
	row.to_line = site_line(&row.to);
	row.type = type_of(&row);
	row.outcome = telling_part(outcome_of(&report->outcomes, branch), row.type);
	return row;
}

void branch_report_free(struct branch_report *report)
{
	rankings_free(&report->rankings);
	array_free(&report->outcomes);
	branch_table_free(&report->groups);
}
