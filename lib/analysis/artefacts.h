/* SPDX-License-Identifier: MIT */
/* Entries that hardware logs although no such branch was taken, or was asked for. */
#ifndef ANALYSIS_ARTEFACTS_H
#define ANALYSIS_ARTEFACTS_H

#include "format/batch.h"
#include "format/graph.h"

enum artefact {
	ARTEFACT_NONE,
	ARTEFACT_PADDING,
	ARTEFACT_KERNEL_SOURCE,
	ARTEFACT_REPEAT,
	ARTEFACT_COUNT
};

/* Which of them an event's stacks can have. */
struct artefact_rules {
	bool kernel_sources, repeats;
};

struct artefact_rules artefact_rules_of(const struct pebt_event *event);

/* It depends on the samples alone, never on the code. */
enum artefact artefact_of(const struct batch *batch, const struct graph *graph,
			  const struct arc *arc, struct artefact_rules rules);

bool place_is_kernel(const struct batch *batch, uint32_t slot, uint64_t displacement);

/* A plural noun. */
const char *artefact_name(enum artefact artefact);

#endif
