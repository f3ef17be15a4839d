/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/stretch.h"

/* The targets that have the present way. */
struct ways {
	uint8_t way;
	size_t count;
	uint64_t targets[MAX_LEG_INSTRUCTIONS + 1];
};

/* The way changes only where it must, since each change is a store. */
static uint8_t way_to(struct ways *ways, uint64_t target)
{
	for (size_t i = 0; i < ways->count; i++) {
		if (ways->targets[i] == target) {
			ways->way++;
			ways->count = 0;
		}
	}
	ways->targets[ways->count++] = target;
	return ways->way;
}

/* The follower knows a joint within a leg by the stretch that it leads to, so that needs no way. */
void stretches_number_ways(const struct stretch *stretches, size_t count)
{
	struct ways ways = { 0 };

	for (const struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
		struct source_fragment *source = stretch->source;
		bool ends_leg = !stretch->is_joined || !stretch[1].is_silent,
		     goes_on = stretch_goes_on(stretch);

		if (!stretch->is_silent)
			ways.count = ways.way = 0;
		for (size_t i = stretch->first; i < stretch->end; i++) {
			struct source_instruction *at = &source->instructions[i];
			bool is_exit =
				(at->type == BRANCH_CONDITIONAL || at->type == BRANCH_JUMP) &&
				(ends_leg || goes_on || i + 1 < stretch->end);

			at->way = is_exit ? way_to(&ways, at->target) : ways.way;
		}
		if (goes_on)
			source->way =
				ends_leg ? way_to(&ways, source->pc + source->size) : ways.way;
	}
}
