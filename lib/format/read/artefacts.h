/* SPDX-License-Identifier: MIT */
/*
 * Artefacts: entries that the hardware logs although no such branch was taken, or none was
 * requested.
 */
#ifndef FORMAT_READ_ARTEFACTS_H
#define FORMAT_READ_ARTEFACTS_H

#include "format/read/batch.h"
#include "format/stacks/graph.h"
#include "model/mappings.h"

enum artefact {
	ARTEFACT_NONE,
	ARTEFACT_PADDING,
	ARTEFACT_KERNEL_SOURCE,
	ARTEFACT_REPEAT,
	ARTEFACT_COUNT
};

/* Which artefacts an event's stacks can have. */
struct artefact_rules {
	bool kernel_sources, repeats;
};

struct artefact_rules artefact_rules_of(const struct pebt_event *event);

static inline bool address_is_kernel(const struct batch *batch, uint32_t slot,
				     uint64_t displacement)
{
	return slot ? batch_get(batch, COLUMN_SLOT_FLAGS, slot - 1) & PEBT_MAPPING_KERNEL
		    : displacement >= KERNEL_HALF;
}

static inline bool node_is_padding(const struct node *node)
{
	return !(node->from_slot | node->to_slot | node->from | node->to);
}

/* Classifies an arc's entries. The result depends on the samples alone, never on the code. */
static inline enum artefact artefact_of(const struct batch *batch, const struct graph *graph,
					const struct arc *arc, struct artefact_rules rules)
{
	const struct node *node = &graph->nodes.items[arc->node];

	if (node_is_padding(node))
		return ARTEFACT_PADDING;
	if (rules.kernel_sources && address_is_kernel(batch, node->from_slot, node->from))
		return ARTEFACT_KERNEL_SOURCE;
	/* To take a forward branch twice, the program would have had to branch back in between. */
	if (rules.repeats && batch_get(batch, COLUMN_STYLE_MARKS, arc->style) & MARK_FORWARD_REPEAT)
		return ARTEFACT_REPEAT;
	return ARTEFACT_NONE;
}

/* The artefact's name in messages, as a plural noun. */
const char *artefact_name(enum artefact artefact);

#endif
