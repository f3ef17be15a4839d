/* SPDX-License-Identifier: MIT */
/* The exports of call stacks. */
#include <inttypes.h>

#include "export.h"
#include "export/stacks.h"

static int write_stacks(struct export *export, const struct hot_report *report)
{
	const struct ranking *chosen = report->rankings.items;
	uint64_t all = rankings_total(&report->rankings).count;
	bool is_folded = export->kind == EXPORT_FOLDED;
	uint64_t used = 0;
	uint32_t kind;

	if (!all)
		return fail("%s: nothing to export: %s", export->query->name,
			    report->ips.samples ? "no sample has an IP in the selected code"
						: query_why_empty(export->query));
	array_each (ranking, &report->rankings)
		if (ranking->total.count > chosen->total.count)
			chosen = ranking;
	kind = report->ips.groups.items[*chosen->top.items].event_kind;
	array_each (ranking, &report->rankings)
		if (!is_folded || ranking == chosen ||
		    events_differ_by_core_type(ranking->event, chosen->event))
			used = saturating_add(used, ranking->total.count);
	if (!(is_folded ? write_folded : write_pprof)(report, kind, &export->sink))
		return fail("out of memory");
	note(&console_notes, "used %" PRIu64 " of %" PRIu64 " samples%s%s%s%s", used,
	     saturating_add(all, report->without_ip), is_folded ? ": those of " : "",
	     is_folded ? event_label(chosen->event) : "",
	     is_folded && used > chosen->total.count ? " and its like on the other core types" : "",
	     used < all ? "; --event chooses another event" : "");
	if (!report->calls->with_callers)
		note(&console_notes,
		     "no sample has its callers, so each stack is one frame (`pebt record "
		     "-g` or `-j stack` records them)");
	export_suggest(export, is_folded ? "flamegraph.pl OUT > flame.svg" : "pprof -top OUT",
		       NULL);
	return STATUS_SUCCESS;
}

int export_stacks(struct export *export)
{
	struct call_tree calls = { 0 };
	struct hot_report report = { CODE_BY_INSTRUCTION, .ips = { &export->query->symbolizer },
				     &calls };
	struct pebt_error err;
	int status = hot_report_make(&report, &export->query->reading.inputs, &err) < 0
			     ? fail_with(&err)
			     : write_stacks(export, &report);

	hot_report_free(&report);
	call_tree_free(&calls);
	return status;
}
