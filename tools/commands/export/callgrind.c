/* SPDX-License-Identifier: MIT */
/* The export for KCachegrind and callgrind_annotate. */
#include <inttypes.h>

#include "cli/console.h"
#include "commands/export/exporting.h"
#include "export/callgrind/profile.h"
#include "render/views/view.h"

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
	note_artefacts(&console_notes, counts->artefacts, "");
	note_blocks(&console_notes, blocks);
}

static void note_use(const struct callgrind_profile *profile, const struct hot_report *samples)
{
	uint64_t used = rankings_total(&samples->rankings).count;

	if (!note_exact_counts(profile->query))
		note(&console_notes, "used the IPs of %" PRIu64 " of %" PRIu64 " samples", used,
		     saturating_add(used, samples->stacks.without_ip));
	if (profile->branch_kind != KEY_NONE)
		note_branches(program_blocks(profile->query), profile->branch_kind);
	if (profile->has_estimates)
		note(&console_notes, "inclusive costs: " ESTIMATE_CAVEAT);
	if (samples->stacks.tree.with_callers || !profile->has_estimates)
		note_missing_callers(&console_notes, &samples->stacks);
}

static int write_profile(struct export *export, struct callgrind_profile *profile,
			 const struct hot_report *samples, struct pebt_error *err)
{
	if (!callgrind_profile_fill(profile, samples))
		return error_no_memory(err);
	if (!profile->types.count)
		return explain_no_ips(export->query, err);
	if (!callgrind_profile_estimate(profile) || !write_callgrind(profile, &export->sink))
		return error_no_memory(err);
	note_use(profile, samples);
	export_suggest(export, "kcachegrind OUT", NULL);
	return 0;
}

int export_callgrind(struct export *export, struct pebt_error *err)
{
	struct pebt_query *query = export->query;
	struct hot_report samples = { .grouping = CODE_BY_INSTRUCTION };
	struct callgrind_profile profile = { .query = query };
	int ret = sampled_stacks_join(&samples.stacks, query, err);

	query_count_branches(query, (struct counting_options){ .with_ranges = true });
	/* The blocks come first, so that all their branches vouch for the binaries. */
	if (ret == 0 && (ret = pebt_query_run(query, err)) >= 0)
		ret = program_blocks(query) ? hot_report_rank(&samples, err) : error_no_memory(err);
	if (ret == 0)
		ret = write_profile(export, &profile, &samples, err);
	callgrind_profile_free(&profile);
	hot_report_free(&samples);
	return ret;
}
