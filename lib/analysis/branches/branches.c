/* SPDX-License-Identifier: MIT */
#include "analysis/branches/branches.h"

#include <math.h>

static struct location group_of(void *context, struct location location)
{
	const struct branch_report *report = context;

	if (report->grouping == BY_FUNCTION)
		return symbolizer_function_of(report->symbolizer, location);
	location.offset = ANYWHERE;
	return location;
}

static struct branch source_of(struct branch branch)
{
	return (struct branch){ .event_kind = branch.event_kind, .from = branch.from };
}

/* A predictor guesses at an instruction, so its mispredicts count together wherever it went. */
static bool joins_targets(const struct branch_report *report)
{
	return report->grouping == BY_BRANCH && order_is_by_mispredicts(report->order);
}

static void add_target(const struct branch_report *report, struct source_targets *targets,
		       uint32_t row)
{
	const struct tally tally = branch_table_tally(report->table, row);
	struct branch branch = branch_table_branch(report->table, row),
		      commonest = branch_table_branch(report->table, targets->commonest);
	uint64_t most = branch_table_tally(report->table, targets->commonest).weight;
	double penalty = report->penalties
				 ? report->penalties[branch_table_find(report->counted, branch)]
				 : NAN;

	if (!targets->count++ || tally.weight > most ||
	    (tally.weight == most && branch.to.offset < commonest.to.offset))
		targets->commonest = row;
	if (isnan(penalty))
		return;
	targets->cycles_lost += penalty * (double)tally.mispredicts;
	targets->priced_mispredicts =
		saturating_add(targets->priced_mispredicts, tally.mispredicts);
}

static bool add_up_sources(struct branch_report *report)
{
	for (uint32_t row = 0; row < branch_table_count(report->table); row++) {
		const struct branch_tally tally = branch_table_sums(report->table, row);
		uint32_t source = branch_table_add(
			&report->sources, source_of(branch_table_branch(report->table, row)),
			&tally);

		if (source == KEY_NONE || !array_extend(&report->targets, source + 1))
			return false;
		add_target(report, &report->targets.items[source], row);
	}
	return true;
}

/* Makes the table one of sources, each under the same number and with its commonest target. */
static bool join_targets(struct branch_report *report)
{
	for (size_t source = 0; source < report->targets.count; source++) {
		const struct branch_tally tally = branch_table_sums(&report->sources, source);
		struct branch branch =
			branch_table_branch(report->table, report->targets.items[source].commonest);

		if (branch_table_add(&report->groups, branch, &tally) == KEY_NONE)
			return false;
	}
	report->table = &report->groups;
	branch_table_free(&report->sources);
	return true;
}

static double penalty_of(const struct branch_report *report, uint32_t row)
{
	const struct source_targets *targets =
		joins_targets(report) ? &report->targets.items[row] : NULL;

	return targets && targets->priced_mispredicts
		       ? targets->cycles_lost / (double)targets->priced_mispredicts
		       : NAN;
}

static uint64_t score(const struct branch_report *report, uint32_t row, struct branch branch,
		      const struct tally *tally)
{
	double penalty;

	switch (report->order) {
	case ORDER_MISPREDICT_COST:
		penalty = penalty_of(report, row);
		return isnan(penalty) ? tally->mispredicts
				      : (uint64_t)fmin(penalty * (double)tally->mispredicts,
						       (double)INT64_MAX);
	case ORDER_SOURCE_WEIGHT:
		return branch_table_tally(&report->sources,
					  branch_table_find(&report->sources, source_of(branch)))
			.weight;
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

static void describe(const void *context, uint32_t row, struct rank_key *rank_key)
{
	const struct branch_report *report = context;
	const struct tally tally = branch_table_tally(report->table, row);
	struct branch branch = branch_table_branch(report->table, row);

	*rank_key = (struct rank_key){
		.event_kind = branch.event_kind,
		.score = score(report, row, branch, &tally),
		.tally = tally,
		.names = { { .path = symbolizer_path(report->symbolizer, branch.from),
			     .number = branch.from.offset },
			   { .path = symbolizer_path(report->symbolizer, branch.to),
			     .number = branch.to.offset } }
	};
}

/* An indirect call is of two kinds. */
static unsigned kinds_of(enum branch_type type)
{
	return (unsigned)branch_type_is_call(type) << KIND_CALL |
	       (unsigned)(type == BRANCH_RETURN || type == BRANCH_CONDITIONAL_RETURN)
		       << KIND_RETURN |
	       (unsigned)(type == BRANCH_CONDITIONAL) << KIND_CONDITIONAL |
	       (unsigned)(type == BRANCH_INDIRECT_JUMP || type == BRANCH_INDIRECT_CALL)
		       << KIND_INDIRECT |
	       (unsigned)(type == BRANCH_JUMP || type == BRANCH_INDIRECT_JUMP) << KIND_JUMP;
}

static bool is_shown(struct branch_report *report, struct branch branch, const struct tally *tally)
{
	struct symbolized source;
	enum branch_type type;

	if (!symbolizer_shows_location(report->symbolizer, branch.from) &&
	    !symbolizer_shows_location(report->symbolizer, branch.to))
		return false;
	if (!report->kinds)
		return true;
	source = symbolize(report->symbolizer, branch.from);
	if (!symbolized_is_in(report->symbolizer, &source, report->source_function))
		return false;
	type = symbolized_branch_type(&source, tally);
	report->of_unknown_kind = saturating_add(report->of_unknown_kind, type ? 0 : tally->count);
	return kinds_of(type) & report->kinds;
}

static bool keep_shown(struct branch_report *report, const struct branch_table *all)
{
	for (size_t i = 0; i < branch_table_count(all); i++) {
		const struct branch_tally tally = branch_table_sums(all, i);
		struct branch branch = branch_table_branch(all, i);

		if (is_shown(report, branch, &tally.tally) &&
		    branch_table_add(&report->shown, branch, &tally) == KEY_NONE)
			return false;
	}
	report->table = &report->shown;
	return true;
}

bool branch_report_make(struct branch_report *report, const struct branch_counts *counts)
{
	const struct branch_table *branches = &counts->branches;
	bool is_grouped = report->grouping != BY_BRANCH;

	report->table = report->counted = branches;
	if (((report->symbolizer->selection || report->kinds) && !keep_shown(report, branches)) ||
	    (is_grouped &&
	     !branch_table_regroup(report->table, &report->groups, group_of, report, NULL)))
		return false;
	if (is_grouped)
		report->table = &report->groups;
	if (((report->order == ORDER_SOURCE_WEIGHT || joins_targets(report)) &&
	     !add_up_sources(report)) ||
	    (joins_targets(report) && !join_targets(report)))
		return false;
	return rank(&report->rankings, counts->identities, branch_table_count(report->table),
		    report->top, describe, report) &&
	       (is_grouped || outcomes_find(counts, report->symbolizer, report->table,
					    &report->rankings, &report->outcomes));
}

/*
 * Zeroes the members that do not apply to this type of branch. One of unknown type counts as
 * conditional if it ever fell through, and as indirect if it had several targets.
 */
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
	struct branch_row row = { .tally = branch_table_tally(report->table, number),
				  .penalty = penalty_of(report, number) };

	if (report->grouping != BY_BRANCH) {
		row.from = symbolize_group(report->symbolizer, branch.from);
		row.to = symbolize_group(report->symbolizer, branch.to);
		return row;
	}
	row.from = symbolize(report->symbolizer, branch.from);
	row.to = symbolize(report->symbolizer, branch.to);
	row.from_origin = symbolize_origin(report->symbolizer, &row.from);
	row.to_origin = symbolize_origin(report->symbolizer, &row.to);
	row.target_weight = row.tally.weight;
	if (joins_targets(report)) {
		row.other_targets = report->targets.items[number].count - 1;
		row.target_weight = branch_table_tally(report->counted,
						       branch_table_find(report->counted, branch))
					    .weight;
	}
	row.type = symbolized_branch_type(&row.from, &row.tally);
	row.outcome = telling_part(outcome_of(&report->outcomes, branch), row.type);
	return row;
}

void branch_report_free(struct branch_report *report)
{
	rankings_free(&report->rankings);
	array_free(&report->outcomes);
	array_free(&report->targets);
	branch_table_free(&report->shown);
	branch_table_free(&report->groups);
	branch_table_free(&report->sources);
}
