/* SPDX-License-Identifier: MIT */
/* Tells the user what the counts of branches and blocks leave out. */
#include <inttypes.h>

#include "program/blocks/block_counts.h"

void note_attribution(const struct notes *notes, const struct branch_counts *counts)
{
	if (counts->uses_attributed)
		note(notes,
		     "some anonymous huge pages are attributed to the file whose text they lie in");
}

void note_artefacts(const struct notes *notes, const uint64_t counts[ARTEFACT_COUNT],
		    const char *advice)
{
	for (enum artefact artefact = ARTEFACT_NONE + 1; artefact < ARTEFACT_COUNT; artefact++)
		if (counts[artefact])
			note(notes, "left out %" PRIu64 " %s%s", counts[artefact],
			     artefact_name(artefact), advice);
}

void note_range_faults(const struct notes *notes, const struct range_totals *ranges)
{
	for (enum range_fault fault = RANGE_SOUND + 1; fault < RANGE_FAULT_COUNT; fault++)
		if (ranges->faults[fault])
			note(notes, "left out %" PRIu64 " of %" PRIu64 " ranges that %s",
			     ranges->faults[fault], ranges->count, range_fault_text(fault));
}

static void note_ranges(const struct notes *notes, const struct pebt_event *event,
			const struct kind_results *results)
{
	const struct range_totals *ranges = &results->ranges;

	/* A model's events go with one that has the blocks. */
	if (event_why_no_ranges(event) && !event_is_cost(event) && !event->model)
		note(notes, "%s gives no blocks: %s", event_label(event),
		     event_why_no_ranges(event));
	note_range_faults(notes, ranges);
	if (results->observed)
		note(notes,
		     "%" PRIu64 " of %" PRIu64
		     " ranges lie in code that is not at hand%s, so they are "
		     "split only at the branches that were seen taken",
		     results->observed, ranges->count, isa_limits());
}

void note_blocks(const struct notes *notes, const struct block_counts *blocks)
{
	note_attribution(notes, blocks->counts);
	for (uint32_t kind = 0; kind < blocks->kinds.count; kind++)
		if (blocks->counts->kinds.items[kind].samples &&
		    (blocks->blocks.count || blocks->kinds.items[kind].ranges.count))
			note_ranges(notes, identities_event(blocks->counts->identities, kind),
				    &blocks->kinds.items[kind]);
}
