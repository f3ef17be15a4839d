/* SPDX-License-Identifier: MIT */
#include "object/witness.h"

#include "model/draft.h"
#include "object/x86.h"

/* Interrupts and faults are recorded as branches too, so a few may fit no instruction. */
enum {
	MIN_PERCENT_AGREEING = 90
};

bool witnesses_offer(witness_list *witnesses, struct location from, struct location to,
		     const struct pebt_object *target)
{
	/* Any instruction can be interrupted. */
	if (from.is_run_time || to.is_run_time || strcmp(target->path, KERNEL_PATH) == 0)
		return true;
	return array_append(witnesses,
			    ((struct witness){ from.offset, to.offset, from.object == to.object }));
}

static bool agrees(const struct elf_file *file, const struct contents *layout,
		   const struct witness *witness)
{
	struct instruction instruction;
	uint64_t from, to;

	if (!contents_address(layout, witness->from, &from) ||
	    !x86_decode(file->machine, elf_file_code(file, (struct span){ from, X86_MAX_LENGTH }),
			from, &instruction) ||
	    instruction.flow == FLOW_NEXT)
		return false;
	return !instruction.is_direct ||
	       (witness->stays_inside && contents_address(layout, witness->to, &to) &&
		to == instruction.target);
}

bool witnesses_fit(const witness_list *witnesses, const struct elf_file *file)
{
	struct contents layout = { 0 };
	size_t agreeing = 0;

	if (elf_file_read_segments(file, &layout))
		for (size_t i = 0; i < witnesses->count; i++)
			agreeing += agrees(file, &layout, &witnesses->items[i]);
	contents_free(&layout);
	return agreeing * 100 >= witnesses->count * MIN_PERCENT_AGREEING;
}
