/* SPDX-License-Identifier: MIT */
/* Recorded branches, as a check that a file with no build-id is the one that ran. */
#include "symbols/search/search.h"

#include "model/draft.h"
#include "symbols/isa/isa.h"

/* Interrupts and faults are recorded as branches too, so a few may fit no instruction. */
enum {
	MIN_PERCENT_AGREEING = 90
};

bool known_branches_offer(known_branch_list *known_branches, struct location from,
			  struct location to, const struct pebt_object *target)
{
	/* A branch into the kernel proves nothing: any instruction can be interrupted. */
	if (from.is_run_time || to.is_run_time || strcmp(target->path, KERNEL_PATH) == 0)
		return true;
	return array_append(known_branches,
			    ((struct known_branch){ .from = from.offset,
						    .to = to.offset,
						    .stays_inside = from.object == to.object }));
}

static bool agrees(const struct elf_file *file, const struct contents *layout,
		   const struct known_branch *known_branch)
{
	struct instruction instruction;
	uint64_t from, to;

	if (!contents_address(layout, known_branch->from, &from))
		return false;
	instruction = elf_file_instruction(file, from);
	if (!instruction.may_branch)
		return false;
	return !instruction.is_direct ||
	       (known_branch->stays_inside && contents_address(layout, known_branch->to, &to) &&
		to == instruction.target);
}

bool known_branches_fit(const known_branch_list *known_branches, const struct elf_file *file)
{
	struct contents layout = { 0 };
	size_t agreeing = 0;

	if (elf_file_read_segments(file, &layout))
		for (size_t i = 0; i < known_branches->count; i++)
			agreeing += agrees(file, &layout, &known_branches->items[i]);
	contents_free(&layout);
	return agreeing * 100 >= known_branches->count * MIN_PERCENT_AGREEING;
}
