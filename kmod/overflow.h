/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * What an overflow handler may read. perf has not prepared the sample, so a member of it is stale
 * stack unless its flag is set. All of this may run in an NMI.
 */
#ifndef PEBT_OVERFLOW_H
#define PEBT_OVERFLOW_H

#include <linux/perf_event.h>

static inline bool pebt_is_kernel_address(u64 address)
{
	return (s64)address < 0;
}

/* Skid can carry a user-only event into the kernel. */
static inline bool pebt_is_user_sample(struct pt_regs *regs)
{
	return user_mode(regs) && !pebt_is_kernel_address(regs->ip);
}

/* Gives the entries that may be shown, newest first, one for each call. Start `*next` at 0. */
static inline const struct perf_branch_entry *pebt_next_branch(const struct perf_sample_data *data,
							       bool user_only, u64 *next)
{
	const struct perf_branch_stack *stack =
		data->sample_flags & PERF_SAMPLE_BRANCH_STACK ? data->br_stack : NULL;

	while (stack && *next < stack->nr) {
		const struct perf_branch_entry *entry = &stack->entries[(*next)++];

		if (!user_only ||
		    !(pebt_is_kernel_address(entry->from) || pebt_is_kernel_address(entry->to)))
			return entry;
	}
	return NULL;
}

#endif
