/* SPDX-License-Identifier: MIT */
/* The findings that branch stacks give: loops, mispredictions, and predictable indirect calls. */
#include <inttypes.h>
#include <math.h>

#include "analysis/branches/branches.h"
#include "analysis/findings/findings.h"
#include "analysis/loops/loop_report.h"
#include "base/error.h"
#include "base/text.h"

/* From here on, a test for the one target and a direct call usually pay. */
#define DOMINANT_SHARE 0.9

/* The entries of one stack are alike, so as many as a stack holds may be one
   sample. */
static bool is_enough(const struct findings *findings, uint32_t event_kind, uint64_t entries)
{
	const struct kind_totals *totals = &query_counts(findings->query)->kinds.items[event_kind];

	return event_has_every_branch(pebt_query_event(findings->query, event_kind)) ||
	       (double)entries >= LEAST_SAMPLES * (double)totals->entries /
					  (double)max_u64(totals->samples, 1);
}

/* A loop that spends most of its instructions in one loop within it is only the way there. */
static bool only_wraps_another(const struct loop_report *report, uint32_t number)
{
	const struct loop *loop = &report->loops->all.items[number];

	for (uint32_t inner = number + 1; inner < loop->end; inner++)
		if (loop_report_work(report, inner) > loop_report_work(report, number) / 2)
			return true;
	return false;
}

static void put_trips(struct buffer *text, const struct loop *loop, const struct pebt_event *event)
{
	if (loop->is_tangled) {
		put_plain(
			text,
			"; it is irreducible, as a threaded interpreter is, and was seen to take ");
		put_count(text, loop->ranges, "branch.", "branches.");
		return;
	}
	if (loop->entries.count >= (event_has_every_branch(event) ? 1 : LEAST_ENTRIES)) {
		put_format(text, ", with %.1f trips on average.", loop_mean_trips(loop));
		return;
	}
	put_plain(text, "; it was seen to go round ");
	put_count(text, loop->back_edges.count, "time.", "times.");
}

static bool propose_loop(struct findings *findings, const struct loop_report *report,
			 const struct ranking *ranking, uint32_t number)
{
	const struct loops *loops = report->loops;
	const struct loop *loop = &loops->all.items[number];
	struct summary_finding finding = {
		.kind = SUMMARY_LOOP,
		.event = ranking->event,
		.count = loop->is_tangled ? loop->ranges : loop->back_edges.count,
		.share = (double)loop_report_work(report, number) / (double)ranking->total.weight,
		.where = loop_source(loops, loop)
	};

	if (!is_enough(findings, loop->event_kind, loop->ranges) ||
	    only_wraps_another(report, number) || loop_seldom_goes_round(loop))
		return true;
	/* With no line to show, it goes by the address that `pebt loops` gives it. */
	if (!symbolized_line(&finding.where).file)
		finding.where = symbolize_in(loop->graph->dso, loop->start);
	put_format(&findings->evidence,
		   loop->instructions ? "The loop runs %.1f%% of the instructions"
				      : "The loop runs about %.0f%% of the instructions",
		   100 * finding.share);
	if (loop_report_work(report, number) > loop->instructions_run)
		put_plain(&findings->evidence, ", counting its calls");
	put_trips(&findings->evidence, loop, ranking->event);
	put_plain(&findings->command, "loops --function ");
	put_function_operand(findings, &finding.where);
	return propose(findings, finding);
}

bool propose_loops(struct findings *findings)
{
	const struct loops *loops = program_loops(findings->query);
	struct loop_report report = { .loops = loops,
				      .stacks = &findings->hot.stacks,
				      .omits_drivers = true,
				      .top = MOST_CANDIDATES };
	bool ok = loops && (!loops->all.count || loop_report_rank(&report));

	array_each (ranking, &report.rankings)
		array_each (number, &ranking->top)
			ok = ok && propose_loop(findings, &report, ranking, *number);
	loop_report_free(&report);
	return ok;
}

static bool propose_mispredict(struct findings *findings, const struct branch_report *report,
			       const struct ranking *ranking, uint32_t number)
{
	struct branch_row row = branch_report_row(report, number);
	struct summary_finding finding = { .kind = SUMMARY_MISPREDICTS,
					   .event = ranking->event,
					   .count = row.tally.mispredicts,
					   .where = row.from };
	struct buffer *text = &findings->evidence;

	if (finding.count < LEAST_SAMPLES ||
	    !is_enough(findings, ranking->event_kind, row.tally.count))
		return true;
	put_format(text, "%s branch is mispredicted %.0f%% of the times that it is taken (",
		   event_models_prediction(ranking->event) ? "In the model, the" : "The",
		   100 * (double)finding.count / (double)row.tally.predictions);
	put_grouped(text, finding.count);
	put_plain(text, " seen");
	if (row.other_targets)
		put_format(text, ", over %" PRIu32 " targets", row.other_targets + 1);
	if (isfinite(row.penalty) && ranking->total.cycles) {
		finding.share = row.penalty * (double)finding.count / (double)ranking->total.cycles;
		put_format(text, "), at %.0f cycles each: %.1f%% of all cycles.", row.penalty,
			   100 * finding.share);
	} else {
		finding.share = (double)finding.count / (double)row.tally.count *
				(double)row.tally.weight / (double)ranking->total.weight;
		put_format(text, "): %.1f%% of all taken branches.", 100 * finding.share);
	}
	put_plain(&findings->command, "branches --sort mispredict-cost");
	return propose(findings, finding);
}

int propose_mispredicts(struct findings *findings, struct pebt_error *err)
{
	struct branch_report report = { .order = ORDER_MISPREDICT_COST,
					.top = MOST_CANDIDATES,
					.symbolizer = query_symbolizer(findings->query) };
	int ret = penalties_finish(&findings->penalties, err);

	report.penalties = findings->penalties.cycles.items;
	if (ret == 0 && !branch_report_make(&report, query_counts(findings->query)))
		ret = error_no_memory(err);
	array_each (ranking, &report.rankings)
		array_each (number, &ranking->top)
			if (ret == 0 && !propose_mispredict(findings, &report, ranking, *number))
				ret = error_no_memory(err);
	branch_report_free(&report);
	return ret;
}

/* A call into another object cannot be made direct. */
static bool propose_target(struct findings *findings, const struct branch_report *report,
			   const struct ranking *ranking, uint32_t number, double share)
{
	struct branch_row row = branch_report_row(report, number);
	const char *target = symbolizer_name(report->symbolizer, row.to.symbol);
	double of_source = (double)row.tally.weight / (double)max_u64(row.outcome.all_targets, 1);

	if (row.type != BRANCH_INDIRECT_CALL || row.from.dso != row.to.dso || !target ||
	    of_source < DOMINANT_SHARE ||
	    !is_enough(findings, ranking->event_kind, row.tally.count))
		return true;
	put_format(&findings->evidence, "The indirect call goes to %s %.0f%% of the time (",
		   symbolizer_label(report->symbolizer, target), 100 * of_source);
	put_grouped(&findings->evidence, row.tally.count);
	put_format(&findings->evidence, " seen): %.1f%% of all taken branches.", 100 * share);
	put_plain(&findings->command, "paths --by target --function ");
	put_function_operand(findings, &row.from);
	return propose(findings, (struct summary_finding){ .kind = SUMMARY_TARGET,
							   .event = ranking->event,
							   .share = share,
							   .count = row.tally.count,
							   .where = row.from });
}

bool propose_targets(struct findings *findings)
{
	struct branch_report report = { .top = (size_t)(1 / LEAST_SHARE),
					.symbolizer = query_symbolizer(findings->query) };
	bool ok = branch_report_make(&report, query_counts(findings->query));

	array_each (ranking, &report.rankings) {
		array_each (number, &ranking->top) {
			double share = (double)branch_table_tally(report.table, *number).weight /
				       (double)max_u64(ranking->total.weight, 1);

			ok = ok && (share < LEAST_SHARE ||
				    propose_target(findings, &report, ranking, *number, share));
		}
	}
	branch_report_free(&report);
	return ok;
}
