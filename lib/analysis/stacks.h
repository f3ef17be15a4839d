/* SPDX-License-Identifier: MIT */
/* Goes through the samples that one event has in a batch, as far as a selection keeps them. */
#ifndef ANALYSIS_STACKS_H
#define ANALYSIS_STACKS_H

#include "format/batch.h"
#include "format/summarise.h"
#include "model/location.h"

/* One sample and its entries. Zeroed, it is before the first. */
struct stack {
	size_t row, first, end;
	size_t next_row;
	uint64_t repeat, weight; /* a sample with no period weighs 1; repeats multiply it */
};

/* Where a slot, or none for 0, starts. Its object is given as its row plus 1. */
static inline struct location slot_start(const struct batch *batch, size_t slot)
{
	if (!slot)
		return (struct location){ .is_run_time = true };
	return (struct location){ batch_get(batch, COLUMN_SLOT_OFFSET, slot - 1),
				  (uint32_t)batch_get(batch, COLUMN_SLOT_OBJECT, slot - 1) + 1,
				  batch_get(batch, COLUMN_SLOT_FLAGS, slot - 1) &
					  PEBT_MAPPING_ANONYMOUS };
}

/* It needs the contexts, depths, periods and repeat counts. False at the end. */
static ALWAYS_INLINE bool stack_next(struct stack *stack, const struct batch *batch, uint64_t event)
{
	while (stack->next_row < batch_rows(batch, TABLE_SAMPLES)) {
		size_t row = stack->row = stack->next_row++;
		uint64_t has = batch_context(batch, COLUMN_CONTEXT_HAS, row);
		uint64_t period = has & PEBT_HAS_PERIOD ? batch_get(batch, COLUMN_PERIOD, row) : 0;

		stack->first = stack->end;
		stack->end += batch_get(batch, COLUMN_DEPTH, row);
		stack->repeat = has & PEBT_HAS_REPEAT ? batch_get(batch, COLUMN_REPEAT, row) : 1;
		stack->weight = saturating_multiply(
			max_u64(scale_period(period, batch->period_scale), 1), stack->repeat);
		if (batch_keeps(batch, row) &&
		    batch_context(batch, COLUMN_CONTEXT_EVENT, row) == event)
			return true;
	}
	return false;
}

#endif
