/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/targets.h"

#include "capture/step/runtime/memory.h"

enum {
	LEAST_SLOTS = 1 << 10,
	MOST_SLOTS = 1 << 22,
	SPARE_SLOTS = 1 << 8, /* a search runs on past the end of the table, and does not wrap */
};

/* Address 0 hashes to the first slot, and must not match a free one. No code can be at this. */
#define NO_TARGET UINT64_C(0x9e3779b97f4a7c15)

static struct target_slot *slot_for(struct target_slot *table, uint32_t mask, uint64_t pc)
{
	struct target_slot *slot =
		&table[((uint32_t)pc * TARGET_MULTIPLIER >> TARGET_SHIFT & mask) / sizeof(*slot)];

	while (slot->pc && slot->pc != pc)
		slot++;
	return slot;
}

static uint32_t slot_count(void)
{
	return this_process()->target_mask / (uint32_t)sizeof(struct target_slot) + 1;
}

/*
 * Other threads may be searching the old table, so the new one lies after it. They read the mask
 * before the table's address, so a small mask may meet a large table, but never the reverse.
 */
static bool make_table(uint32_t count)
{
	struct process *process = this_process();
	struct target_slot *first = at_place(TARGETS_PLACE), *old = process->targets,
			   *table = old ? old + slot_count() + SPARE_SLOTS : first;
	uint32_t mask = (count - 1) * (uint32_t)sizeof(*table);

	if (count > MOST_SLOTS ||
	    !memory_reserve(SPAN_TARGETS,
			    (size_t)(table + count + SPARE_SLOTS - first) * sizeof(*table)))
		return false;
	table->pc = NO_TARGET;
	for (; old && old < table; old++)
		if (old->pc && old->pc != NO_TARGET)
			*slot_for(table, mask, old->pc) = *old;
	__atomic_store_n(&process->targets, table, __ATOMIC_RELEASE);
	__atomic_store_n(&process->target_mask, mask, __ATOMIC_RELEASE);
	return true;
}

bool targets_begin(void)
{
	return make_table(LEAST_SLOTS);
}

/* A second probe costs a mispredict, so the table is kept sparse. */
static bool is_crowded(const struct target_slot *slot)
{
	const struct process *process = this_process();

	return process->target_count > slot_count() / 4 ||
	       slot >= process->targets + slot_count() + SPARE_SLOTS / 2;
}

uint64_t targets_find(uint64_t pc)
{
	uint32_t mask = __atomic_load_n(&this_process()->target_mask, __ATOMIC_ACQUIRE);
	const struct target_slot *slot =
		slot_for(__atomic_load_n(&this_process()->targets, __ATOMIC_ACQUIRE), mask, pc);

	return pc && __atomic_load_n(&slot->pc, __ATOMIC_ACQUIRE) == pc ? slot->code : 0;
}

void targets_redirect(const struct fragment *first)
{
	struct target_slot *slot =
		slot_for(this_process()->targets, this_process()->target_mask, first->facts.pc);

	if (slot->pc)
		__atomic_store_n(&slot->code, address_of(at_place(entry_for(first))),
				 __ATOMIC_RELAXED);
}

bool targets_add(const struct fragment *first)
{
	struct process *process = this_process();
	struct target_slot *slot =
		slot_for(process->targets, process->target_mask, first->facts.pc);

	if (slot->pc)
		return true;
	slot->code = address_of(at_place(entry_for(first)));
	__atomic_store_n(&slot->pc, first->facts.pc, __ATOMIC_RELEASE);
	process->target_count++;
	return !is_crowded(slot) || make_table(2 * slot_count());
}
