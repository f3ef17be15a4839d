/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/flow.h"

#include "capture/step/runtime/log.h"
#include "capture/step/runtime/pairs.h"

void flow_go(struct thread *thread, const struct fragment *fragment, uint64_t pc)
{
	thread->resume = fragment ? address_of(at_place(fragment->facts.entry)) : pc;
}

void flow_begin_range(struct thread *thread, uint64_t pc)
{
	const struct fragment *fragment = cache_find(thread, pc, lineage_of(thread), NULL);

	if (fragment)
		log_break(thread, 0, fragment->facts.id);
	flow_go(thread, fragment, pc);
}

void flow_abort_sequence(struct thread *thread)
{
	if (thread->sequence_register != RAX)
		thread->registers[thread->sequence_register] = thread->sequence_spill;
	thread->sequence_register = RAX;
}

/* Adds the branch's target to the thread's pairs. Returns the pair's counter, or NULL. */
static uint64_t *link_indirect(struct thread *thread, const struct exit *exit,
			       const struct fragment *target, bool is_last)
{
	uint32_t tag = pair_tag(settings()->mode, thread->is_unrecorded, exit->point);
	struct pair *pair = pairs_add(thread, is_last ? tag | LAST_PAIR : tag, target);

	if (!pair)
		cache_abandon(thread, LOSS_NONE);
	return pair ? &pair->count : NULL;
}

static void count_down(struct thread *thread, const struct exit *exit,
		       const struct fragment *target, bool is_counted)
{
	uint32_t *cell = &thread->cells[exit->cell];

	*cell -= *cell && !is_counted;
	if (*cell)
		return;
	if (target)
		log_branch(thread, exit->cell, exit->point, target->facts.id);
	else
		*cell = 1;
}

/*
 * A branch to an address that is not canonical faults at the branch, and not at its target. So the
 * thread goes back, to run that branch in the program's own code.
 */
static bool undo_wild_branch(struct thread *thread, const struct exit *exit, uint64_t target)
{
	const struct fragment *fragment = fragment_at(exit->fragment);

	if ((uint64_t)((int64_t)(target << 16) >> 16) == target)
		return false;
	thread->registers[RSP] -= (uint64_t)(int64_t)exit->rsp_change;
	thread->resume = exit->target;
	if (settings()->mode == ENGINE_COUNT && !thread->is_unrecorded)
		log_put(thread, LOG_INTERRUPTED, fragment->facts.id,
			(uint32_t)(exit->target - fragment->pc));
	return true;
}

uint64_t flow_take_branch(struct thread *thread, struct exit *exit, uint64_t target,
			  bool is_counted)
{
	bool is_direct = exit->kind == EXIT_DIRECT;
	bool is_last = !is_direct && thread->registers[RSP] > thread->within_rsp;
	uint32_t lineage = is_last ? LINEAGE_UNRECORDED : lineage_of(thread);
	const struct fragment *fragment = is_direct ? cache_find(thread, target, lineage, exit)
						    : cache_find_indirect(thread, target, lineage);
	uint64_t *counter = !fragment   ? NULL
			    : is_direct ? &share_of(thread)->counters[exit->counter]
					: link_indirect(thread, exit, fragment, is_last);

	if (!fragment && !is_direct && undo_wild_branch(thread, exit, target))
		return thread->resume;
	if (!thread->is_unrecorded && settings()->mode != ENGINE_COUNT)
		count_down(thread, exit, fragment, is_counted);
	else if (!thread->is_unrecorded && counter && !is_counted)
		++*counter;
	if (is_last) {
		log_break(thread, 0, 0);
		thread->is_unrecorded = true;
		thread->within_rsp = UINT64_MAX;
	}
	flow_go(thread, this_process()->is_leaving ? NULL : fragment, target);
	return target;
}
