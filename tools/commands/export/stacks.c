/* SPDX-License-Identifier: MIT */
/* The exports of call stacks. */
#include <inttypes.h>

#include "cli/console.h"
#include "commands/export/exporting.h"
#include "export/stacks.h"
#include "render/views/stack_notes.h"

int explain_no_ips(const struct pebt_query *query, struct pebt_error *err)
{
	return nothing_to_show(err, "%s: nothing to export: %s", query_name(query),
			       query_samples(query) ? "no sample has an IP in the selected code"
						    : query_why_empty(query));
}

static int write_stacks(struct export *export, struct hot_report *report, struct pebt_error *err)
{
	const struct ranking *chosen = report->rankings.items;
	uint64_t all = rankings_total(&report->rankings).count;
	bool is_folded = export->kind == EXPORT_FOLDED;
	uint64_t used = 0;
	uint32_t kind;

	if (!all)
		return explain_no_ips(export->query, err);
	array_each (ranking, &report->rankings)
		if (ranking->total.count > chosen->total.count)
			chosen = ranking;
	kind = report->stacks.ips.groups.items[*chosen->top.items].event_kind;
	array_each (ranking, &report->rankings)
		if (!is_folded || ranking == chosen ||
		    events_differ_by_core_type(ranking->event, chosen->event))
			used = saturating_add(used, ranking->total.count);
	if (!(is_folded ? write_folded : write_pprof)(report, kind, &export->sink))
		return error_no_memory(err);
	note(&console_notes, "used %" PRIu64 " of %" PRIu64 " samples%s%s%s%s", used,
	     saturating_add(all, report->stacks.without_ip), is_folded ? ": those of " : "",
	     is_folded ? event_label(chosen->event) : "",
	     is_folded && used > chosen->total.count ? " and its like on the other core types" : "",
	     used < all ? "; --event chooses another event" : "");
	note_missing_callers(&console_notes, &report->stacks);
	export_suggest(export, is_folded ? "flamegraph.pl OUT > flame.svg" : "pprof -top OUT",
		       NULL);
	return 0;
}

int export_stacks(struct export *export, struct pebt_error *err)
{
	struct hot_report report = { .grouping = CODE_BY_INSTRUCTION, .of_chains = true };
	int ret = sampled_stacks_join(&report.stacks, export->query, err);

	if (ret == 0 && (ret = pebt_query_run(export->query, err)) >= 0 &&
	    (ret = hot_report_rank(&report, err)) == 0)
		ret = write_stacks(export, &report, err);
	hot_report_free(&report);
	return ret;
}
