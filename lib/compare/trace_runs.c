/* SPDX-License-Identifier: MIT */
/* Turns a side's traces into runs: one for each recording that was merged into them. */
#include "base/error.h"
#include "compare/steps.h"

/* A trace's recordings are `first` up to `end` in the catalog. */
static int add_runs_of(struct comparison *comparison, struct run trace, uint32_t first,
		       uint32_t end, struct pebt_error *err)
{
	const struct pebt_query *query = comparison->queries[trace.side];
	size_t before = comparison->runs.count;

	for (uint32_t number = first; number < end; number++) {
		struct run run = trace;

		run.number = number;
		run.query = query_recording(query, number);
		run.recording = catalog_recording(query_catalog(query), number);
		run.amount = query_amount(run.query);
		run.samples = recording_has_counts(run.recording) ? query_samples(run.query)
								  : run.amount.samples;
		run.lost = query_counts(run.query)->lost;
		if (end - first > 1) {
			if (!query_wants_recording(query, number) ||
			    (!run.samples && comparison->is_of_selection))
				continue;
			run.name = arena_printf(&comparison->arena, "%s#%u", trace.name,
						(unsigned)(number - first));
		}
		if (!run.name || !array_append(&comparison->runs, run))
			return error_no_memory(err);
	}
	/* An empty run makes the comparison say that the trace has no samples. */
	if (comparison->runs.count == before && (first == end || !comparison->is_of_selection) &&
	    !array_append(&comparison->runs, trace))
		return error_no_memory(err);
	return 0;
}

int add_runs(struct comparison *comparison, enum side side, struct pebt_error *err)
{
	const struct pebt_query *query = comparison->queries[side];
	const struct catalog *catalog = query_catalog(query);
	const struct catalog_recording *entries = catalog->recordings.items;
	struct query_paths paths = query_paths(query);
	uint32_t end = 0;
	int ret = 0;

	/* One recording that counted as two runs would understate the spread of runs. */
	for (uint32_t number = 0; number < catalog->recordings.count; number++)
		if (entries[number].has_parts && query_wants_recording(query, number))
			return error_set(
				err, PEBT_EINVAL,
				"%s is the same run as an earlier trace on its side; `pebt merge` "
				"joins the parts of one",
				paths.items[entries[number].last_trace]);
	for (size_t input = 0; ret == 0 && input < paths.count; input++) {
		uint32_t first = end;

		while (end < catalog->recordings.count && entries[end].first_trace == input)
			end++;
		ret = add_runs_of(comparison,
				  (struct run){ .name = paths.items[input], .side = side }, first,
				  end, err);
	}
	return ret;
}
