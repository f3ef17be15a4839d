/* SPDX-License-Identifier: MIT */
/* The export for the Firefox Profiler. */
#include <inttypes.h>

#include "cli/console.h"
#include "commands/export/exporting.h"
#include "export/stacks.h"
#include "render/views/stack_notes.h"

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

static void note_use(const struct sample_tracks *tracks)
{
	/* Contexts cover what an exact trace's other samples do. */
	uint64_t untimed = tracks->without_time + (tracks->contexts ? 0 : tracks->of_every_branch);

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
	note_use(tracks);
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
