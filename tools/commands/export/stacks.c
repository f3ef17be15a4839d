/* SPDX-License-Identifier: MIT */
/* The exports of call stacks: folded, for pprof, and for the Firefox Profiler. */
#include <inttypes.h>

#include "cli/console.h"
#include "commands/export/exporting.h"
#include "export/stacks.h"
#include "render/views/view.h"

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

	if (!all)
		return explain_no_ips(export->query, err);
	array_each (ranking, &report->rankings)
		if (ranking->total.count > chosen->total.count)
			chosen = ranking;
	array_each (ranking, &report->rankings)
		if (!is_folded || ranking == chosen ||
		    events_differ_by_core_type(ranking->event, chosen->event))
			used = saturating_add(used, ranking->total.count);
	if (is_folded ? !write_folded(report, chosen->event_kind, &export->sink)
		      : !write_pprof(report, chosen->event_kind, &export->sink))
		return error_no_memory(err);
	if (!note_exact_counts(export->query) && query_amount(export->query).samples)
		note(&console_notes, "used %" PRIu64 " of %" PRIu64 " samples%s%s%s%s", used,
		     saturating_add(all, report->stacks.without_ip), is_folded ? ": those of " : "",
		     is_folded ? event_label(chosen->event) : "",
		     is_folded && used > chosen->total.count
			     ? " and its like on the other core types"
			     : "",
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

	query_accept_contexts(export->query);
	if (ret == 0 && (ret = pebt_query_run(export->query, err)) >= 0 &&
	    (ret = hot_report_rank(&report, err)) == 0)
		ret = write_stacks(export, &report, err);
	hot_report_free(&report);
	return ret;
}

static int explain_no_tracks(const struct pebt_query *query, const struct sample_tracks *tracks,
			     struct pebt_error *err)
{
	if (!tracks->of_every_branch && !tracks->without_time)
		return explain_no_ips(query, err);
	return nothing_to_show(err,
			       "%s: the Firefox Profiler needs the time of each sample, which %s; "
			       "`--to callgrind` needs none",
			       query_name(query),
			       tracks->without_time
				       ? "was not recorded"
				       : "exact and branch-by-branch traces do not have");
}

static void note_use(const struct pebt_query *query, const struct sample_tracks *tracks)
{
	/* Contexts cover what an exact trace's other samples do. */
	uint64_t untimed = tracks->without_time + (tracks->contexts ? 0 : tracks->of_every_branch);

	if (!note_exact_counts(query))
		note(&console_notes, "used %" PRIu64 " of %" PRIu64 " samples", tracks->used,
		     tracks->used + untimed + tracks->stacks.without_ip);
	if (tracks->contexts)
		note(&console_notes,
		     "an exact trace has no times, so its calling contexts lie side by side; "
		     "the call tree is true, and the timeline is not");
	if (untimed)
		note(&console_notes, "left out %" PRIu64 " samples that have no time of their own",
		     untimed);
	if (tracks->stacks.without_ip)
		note(&console_notes, "left out %" PRIu64 " samples that have no IP",
		     tracks->stacks.without_ip);
	if (tracks->has_readings)
		note(&console_notes, "left out the counters that a group's samples read; "
				     "`--to callgrind` has them");
	note_missing_callers(&console_notes, &tracks->stacks);
}

static int write_tracks(struct export *export, struct sample_tracks *tracks, struct pebt_error *err)
{
	if (!sample_tracks_finish(tracks))
		return error_no_memory(err);
	if (!tracks->used)
		return explain_no_tracks(export->query, tracks, err);
	write_firefox_profile(tracks, &export->sink);
	note_use(export->query, tracks);
	export_suggest(export, "load OUT at https://profiler.firefox.com", NULL);
	return 0;
}

int export_firefox(struct export *export, struct pebt_error *err)
{
	struct sample_tracks tracks = { 0 };
	int ret = sample_tracks_join(&tracks, export->query, err);

	if (ret == 0 && (ret = pebt_query_run(export->query, err)) >= 0)
		ret = write_tracks(export, &tracks, err);
	sample_tracks_free(&tracks);
	return ret;
}

bool note_exact_counts(const struct pebt_query *query)
{
	struct amount amount = query_amount(query);

	if (amount.samples || !amount.instructions)
		return false;
	note(&console_notes, "used the counts of %" PRIu64 " instructions", amount.instructions);
	return true;
}
