/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/flow.h"

#include "capture/step/runtime/targets.h"
#include "capture/step/runtime/trail.h"

void flow_go(struct thread *thread, const struct fragment *fragment, uint64_t pc)
{
	thread->resume = fragment ? address_of(at_place(fragment->entry)) : pc;
	thread->last_entry = fragment ? fragment->entry : 0;
}

void flow_begin_range(struct thread *thread, uint64_t pc)
{
	trail_put(thread, TRAIL_BEGIN, 0, (uint32_t)thread->registers[RSP]);
	flow_go(thread, cache_find(thread, pc), pc);
}

void flow_abort_sequence(struct thread *thread)
{
	if (thread->sequence_register != RAX)
		thread->registers[thread->sequence_register] = thread->sequence_spill;
	thread->sequence_register = RAX;
}

static bool is_canonical(uint64_t address)
{
	return (uint64_t)((int64_t)(address << 16) >> 16) == address;
}

/*
 * A branch to an address that is not canonical faults at the branch, and not at its target. So the
 * thread goes back, to run that branch in the program's own code.
 */
static void undo_branch(struct thread *thread, const struct exit *exit)
{
	const struct fragment_facts *from = &fragment_at(exit->fragment)->facts;

	thread->registers[RSP] -= (uint64_t)(int64_t)exit->rsp_change;
	thread->resume = exit->target;
	trail_put(thread, TRAIL_STOP, (uint32_t)(exit->target - from->pc), from->id);
}

const struct fragment *flow_take_branch(struct thread *thread, struct exit *exit,
					uint64_t indirect_target)
{
	bool is_direct = exit->kind == EXIT_DIRECT;
	uint64_t target = is_direct ? exit->target : indirect_target;
	const struct fragment *fragment;

	if (!is_direct && !is_canonical(target)) {
		undo_branch(thread, exit);
		return NULL;
	}
	fragment = cache_find(thread, target);
	flow_go(thread, fragment, target);
	if (!fragment)
		trail_put(thread, TRAIL_STOP, exit->offset,
			  exit->offset == WHOLE_LEG ? 0 : fragment_at(exit->fragment)->facts.id);
	else if (is_direct)
		patch_link(exit, fragment);
	else if (!targets_add(fragment))
		cache_abandon(thread, LOSS_MEMORY);
	return fragment;
}

uint64_t flow_stop_at_target(struct thread *thread, struct exit *exit, uint64_t indirect_target)
{
	const struct fragment *fragment;

	if (exit->kind == EXIT_RESTART) {
		flow_abort_sequence(thread);
		return exit->target;
	}
	if (exit->kind == EXIT_INDIRECT)
		thread->trail->detail = (uint32_t)thread->registers[RSP];
	fragment = flow_take_branch(thread, exit, indirect_target);
	if (!fragment)
		return thread->resume;
	trail_stop_at_entry(thread, fragment_at(fragment->latest)->facts.id);
	return fragment->facts.pc;
}

uint64_t flow_resumed_r11(const struct thread *thread)
{
	uint64_t place = thread->resume - address_of(annex);

	return place >= CODE_PLACE && place < ANNEX_SIZE &&
			       (place == thread->last_entry ||
				tables_mark_at((uint32_t)place).mark.spills & 1 << R11)
		       ? address_of(thread->trail)
		       : thread->registers[R11];
}
