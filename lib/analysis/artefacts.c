/* SPDX-License-Identifier: MIT */
#include "analysis/artefacts.h"

#include "model/events.h"
#include "model/mappings.h"

struct artefact_rules artefact_rules_of(const struct pebt_event *event)
{
	return (struct artefact_rules){ event_has_user_branches_only(event),
					event_has_unfiltered_hardware_stacks(event) };
}

bool place_is_kernel(const struct batch *batch, uint32_t slot, uint64_t displacement)
{
	return slot ? batch_get(batch, COLUMN_SLOT_FLAGS, slot - 1) & PEBT_MAPPING_KERNEL
		    : displacement >= KERNEL_HALF;
}

enum artefact artefact_of(const struct batch *batch, const struct graph *graph,
			  const struct arc *arc, struct artefact_rules rules)
{
	const struct node *node = &graph->nodes.items[arc->node];

	if (!(node->from_slot | node->to_slot | node->from | node->to))
		return ARTEFACT_PADDING;
	if (rules.kernel_sources && place_is_kernel(batch, node->from_slot, node->from))
		return ARTEFACT_KERNEL_SOURCE;
	/* To take a forward branch twice, the program would have had to branch back in between. */
	if (rules.repeats && batch_get(batch, COLUMN_STYLE_MARKS, arc->style) & MARK_FORWARD_REPEAT)
		return ARTEFACT_REPEAT;
	return ARTEFACT_NONE;
}

const char *artefact_name(enum artefact artefact)
{
	static const char *const names[ARTEFACT_COUNT] = {
		[ARTEFACT_PADDING] = "all-zero entries",
		[ARTEFACT_KERNEL_SOURCE] = "returns from the kernel in user-only stacks",
		[ARTEFACT_REPEAT] = "repeated newest entries",
	};

	return names[artefact];
}
