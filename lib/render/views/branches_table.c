/* SPDX-License-Identifier: MIT */
/* The table of `pebt branches`. */
#include "render/views/answers.h"

#include <inttypes.h>

#include "analysis/branches/penalties.h"
#include "render/views/view.h"
#include "table/flow_columns.h"

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	struct branch_row row = branch_report_row(context, number);

	branch_columns(table, &row, ranking->total.weight);
}

static void note_caveats(const struct branch_counts *counts, const struct notes *notes)
{
	note_artefacts(notes, counts->artefacts, " (--raw counts them)");
	note_attribution(notes, counts);
	for (uint32_t kind = 0; kind < counts->kinds.count; kind++) {
		const struct pebt_event *event = identities_event(counts->identities, kind);

		if (counts->kinds.items[kind].samples && event_why_no_ranges(event))
			note(notes, "%s gives no taken shares: %s", event_label(event),
			     event_why_no_ranges(event));
	}
}

int branches_table_show(const struct document *document, struct pebt_query *query,
			struct branch_report report, struct pebt_error *err)
{
	static const char *const things[] = { [BY_BRANCH] = "distinct branches",
					      [BY_FUNCTION] = "pairs of functions",
					      [BY_OBJECT] = "pairs of objects" };
	static const char *const sort_columns[] = {
		[ORDER_COUNT] = "count",
		[ORDER_MISPREDICTS] = "mispredicts",
		[ORDER_MISPREDICT_RATE] = "mispredict_rate",
		[ORDER_MEAN_CYCLES] = "cycles",
		[ORDER_TOTAL_CYCLES] = "cycles",
		[ORDER_MISPREDICT_COST] = "mispredict_cost",
		[ORDER_SOURCE_WEIGHT] = "targets",
	};
	enum branch_order order = report.order;
	const struct ranked_view view = { .describe = describe,
					  .sorted_by = sort_columns[order],
					  .counted = "entries",
					  .rows = things[report.grouping],
					  .uses_stacks = true,
					  .shows_mispredicts = true };
	struct penalties penalties = { 0 };
	struct tally total;
	int ret;

	report.top = document->top;
	report.symbolizer = query_symbolizer(query);
	note_caveats(query_counts(query), query_notes(query));
	if (!branch_table_count(&query_counts(query)->branches))
		return explain_no_branches(query, "branches", err);
	ret = order == ORDER_MISPREDICT_COST ? penalties_join(&penalties, query, err) : 0;
	if (ret == 0 && order == ORDER_MISPREDICT_COST)
		ret = penalties_finish(&penalties, err);
	report.penalties = penalties.cycles.items;
	if (ret == 0 && !branch_report_make(&report, query_counts(query)))
		ret = error_no_memory(err);
	total = rankings_total(&report.rankings);
	if (order == ORDER_MISPREDICT_COST && total.predictions && !total.timed)
		note(query_notes(query),
		     "there are no cycle counts to measure a cost by, so the rows "
		     "are in order of mispredicts");
	if (order_is_by_mispredicts(order))
		note_if_unmeasured(query_notes(query), total.predictions, "prediction");
	if (order == ORDER_MEAN_CYCLES || order == ORDER_TOTAL_CYCLES)
		note_if_unmeasured(query_notes(query), total.timed, "cycle count");
	if (report.of_unknown_kind)
		note(query_notes(query),
		     "left out %" PRIu64 " entries of unknown kind, since their code is missing",
		     report.of_unknown_kind);
	if (ret == 0 && report.kinds && !total.count)
		ret = nothing_to_show(err, "%s: nothing to show: no branch is of that kind",
				      query_name(query));
	if (ret == 0)
		ret = ranked_table_show(document, query, &report.rankings, &view, &report, err);
	branch_report_free(&report);
	penalties_free(&penalties);
	return ret;
}
