/* SPDX-License-Identifier: MIT */
/* The exports that give every sample, in perf's two forms. */
#include <inttypes.h>

#include "cli/console.h"
#include "commands/export/exporting.h"
#include "export/perf_data.h"
#include "export/perf_script.h"
#include "model/events.h"
#include "render/views/view.h"

static bool has_software_branches(const struct catalog *catalog)
{
	for (uint32_t i = 0; i < catalog->recordings.count; i++) {
		const struct pebt_recording *recording = catalog_recording(catalog, i);

		for (uint32_t event = 0; event < recording->event_count; event++)
			if (event_has_software_branches(recording->events[event]))
				return true;
	}
	return false;
}

static int check_any(const struct pebt_query *query, uint64_t samples, uint64_t entries,
		     struct pebt_error *err)
{
	if (!samples)
		return nothing_to_show(err, "%s: nothing to export: %s", query_name(query),
				       query_why_empty(query));
	if (entries && has_software_branches(query_catalog(query)))
		note(&console_notes, "perf's formats cannot say that branches are software-made, "
				     "so they will pass for the hardware's");
	note(&console_notes, "used all %" PRIu64 " %ssamples, with %" PRIu64 " branch entries",
	     samples, query_has_selection(query) ? "selected " : "", entries);
	if (!entries)
		note(&console_notes, "no sample has branches; " BRANCHES_HINT);
	return 0;
}

static void note_count(uint64_t count, const char *what)
{
	if (count)
		note(&console_notes, "%" PRIu64 " samples %s", count, what);
}

int export_script(struct export *export, struct pebt_error *err)
{
	struct pebt_query *query = export->query;
	unsigned fields = export->fields;
	struct script_totals totals = { 0 };

	if (write_perf_script(query, fields, &export->sink, &totals, err) < 0)
		return -(int)err->code;
	note_count(totals.empty, "have neither an IP nor branches, and are left out");
	if (totals.mixes_events && !script_has(fields, SCRIPT_EVENT))
		note(&console_notes, "the lines are of several events; --event chooses one, and "
				     "--fields event names them");
	if (totals.has_single_branches)
		note(&console_notes, "a branch-by-branch trace has one branch a line, from which "
				     "llvm-profgen makes no ranges; use --to llvm for it");
	export_suggest(
		export,
		fields || !totals.entries
			? "less OUT"
			: "llvm-profgen --perfscript=OUT --binary=BINARY --output=profile.prof",
		totals.program ? totals.program : "PROGRAM");
	return check_any(query, totals.samples, totals.entries, err);
}

int export_data(struct export *export, struct pebt_error *err)
{
	struct perf_data_totals totals = { 0 };

	if (write_perf_data(export->query, &export->sink, &totals, err) < 0)
		return -(int)err->code;
	note_count(totals.too_large, "are too large for perf's records, and are left out");
	note_count(totals.repeated, "have a repeat count, by which their periods are multiplied");
	note_count(totals.grouped, "read a group, and become one for each of its events");
	export_suggest(export, "perf report -i OUT", NULL);
	return check_any(export->query, totals.samples - min_u64(totals.too_large, totals.samples),
			 totals.entries, err);
}
