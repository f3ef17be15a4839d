/* SPDX-License-Identifier: MIT */
/* The export for KCachegrind and callgrind_annotate. */
#include <inttypes.h>

#include "cli/console.h"
#include "commands/export/exporting.h"
#include "export/callgrind/body.h"
#include "export/callgrind/branch_costs.h"
#include "export/callgrind/estimate.h"
#include "export/callgrind/header.h"
#include "export/callgrind/sample_costs.h"
#include "render/views/chain_notes.h"
#include "render/views/stack_notes.h"

struct callgrind_sources {
	struct hot_report samples;
	struct block_counts blocks;
	uint32_t branch_kind; /* or KEY_NONE */
};

static bool choose_types(struct callgrind_profile *profile, const struct callgrind_sources *sources)
{
	return add_sample_cost_types(profile, &sources->samples) &&
	       (sources->branch_kind == KEY_NONE ||
		add_branch_cost_types(profile, &sources->blocks, sources->branch_kind));
}

static bool fill(struct callgrind_profile *profile, const struct callgrind_sources *sources)
{
	return add_sample_costs(profile, &sources->samples.stacks) &&
	       (sources->branch_kind == KEY_NONE ||
		add_branch_costs(profile, &sources->blocks, sources->branch_kind)) &&
	       estimate_inclusive_costs(profile) && callgrind_add_unknown_calls(profile);
}

static void note_branches(const struct block_counts *blocks, uint32_t chosen)
{
	const struct branch_counts *counts = blocks->counts;
	bool has_others = false;

	for (uint32_t kind = 0; kind < counts->kinds.count; kind++)
		has_others |= counts->kinds.items[kind].entries &&
			      !identities_match_across_cores(counts->identities, chosen, kind);
	if (has_others)
		note(&console_notes, "the branches are those of %s; --event chooses another event",
		     event_label(identities_event(counts->identities, chosen)));
	note_artefacts(&console_notes, counts, "");
	note_blocks(&console_notes, blocks);
}

static void note_use(const struct callgrind_profile *profile,
		     const struct callgrind_sources *sources)
{
	const struct sampled_stacks *stacks = &sources->samples.stacks;
	uint64_t used = rankings_total(&sources->samples.rankings).count;

	note(&console_notes, "used the IPs of %" PRIu64 " of %" PRIu64 " samples", used,
	     saturating_add(used, stacks->without_ip));
	if (sources->branch_kind != KEY_NONE)
		note_branches(&sources->blocks, sources->branch_kind);
	if (has_estimated_costs(profile))
		note(&console_notes, "inclusive costs: " ESTIMATE_CAVEAT);
	if (stacks->tree.with_callers || !profile->calls.count)
		note_missing_callers(&console_notes, stacks);
}

static int write_profile(struct export *export, struct callgrind_profile *profile,
			 struct callgrind_sources *sources, struct pebt_error *err)
{
	sources->branch_kind = choose_branch_event(sources->blocks.counts);
	if (!choose_types(profile, sources))
		return error_no_memory(err);
	if (!profile->types.count)
		return explain_no_ips(export->query, err);
	if (!fill(profile, sources))
		return error_no_memory(err);
	put_callgrind_header(&export->sink.bytes, profile, sources->branch_kind);
	if (!write_callgrind_body(profile, &export->sink))
		return error_no_memory(err);
	note_use(profile, sources);
	export_suggest(export, "kcachegrind OUT", NULL);
	return 0;
}

int export_callgrind(struct export *export, struct pebt_error *err)
{
	struct pebt_query *query = export->query;
	struct callgrind_sources sources = {
		.samples = { .grouping = CODE_BY_INSTRUCTION },
		.blocks = { .counts = query_counts(query), .symbolizer = query_symbolizer(query) },
	};
	struct callgrind_profile profile = { .query = query };
	int ret = sampled_stacks_join(&sources.samples.stacks, query, err);

	query_count_branches(query, (struct counting_options){ .with_ranges = true });
	/* The blocks come first, so that all their branches vouch for the binaries. */
	if (ret == 0 && (ret = pebt_query_run(query, err)) >= 0)
		ret = block_counts_make(&sources.blocks) ? hot_report_rank(&sources.samples, err)
							 : error_no_memory(err);
	if (ret == 0)
		ret = write_profile(export, &profile, &sources, err);
	callgrind_profile_free(&profile);
	block_counts_free(&sources.blocks);
	hot_report_free(&sources.samples);
	return ret;
}
