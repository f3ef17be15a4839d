/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Writes each overflow to its CPU's ring, as the records that perf itself would write. */
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>
#include <linux/sched/task_stack.h>

#include "overflow.h"
#include "session.h"

enum {
	TRAILER_WORDS = 4,
	LOST_WORDS = 3 + TRAILER_WORDS,
	THROTTLE_WORDS = 4 + TRAILER_WORDS,
	LEAST_SAMPLE_WORDS = 7,
	MEMORY_WORDS = 4,
	BRANCH_WORDS = sizeof(struct perf_branch_entry) / sizeof(u64),
};

struct overflow {
	const struct perf_event_attr *attr;
	const struct perf_sample_data *data;
	struct pt_regs *regs;
	struct pebt_ring *ring;
	u64 ids, time;
	unsigned int branches;
};

static void put_header(struct pebt_ring *ring, u32 type, u16 misc, size_t words)
{
	pebt_ring_put(ring, type | (u64)misc << 32 | (u64)(words * sizeof(u64)) << 48);
}

static void put_trailer(const struct overflow *overflow)
{
	pebt_ring_put(overflow->ring, overflow->ids);
	pebt_ring_put(overflow->ring, overflow->time);
	pebt_ring_put(overflow->ring, smp_processor_id());
	pebt_ring_put(overflow->ring, PEBT_DEVICE_EVENT_ID);
}

static void put_loss(const struct overflow *overflow)
{
	struct pebt_ring *ring = overflow->ring;

	put_header(ring, PERF_RECORD_LOST, 0, LOST_WORDS);
	pebt_ring_put(ring, PEBT_DEVICE_EVENT_ID);
	pebt_ring_put(ring, ring->unreported);
	put_trailer(overflow);
	ring->unreported = 0;
}

static void put_throttle(const struct overflow *overflow)
{
	put_header(overflow->ring, PERF_RECORD_THROTTLE, 0, THROTTLE_WORDS);
	pebt_ring_put(overflow->ring, overflow->time);
	pebt_ring_put(overflow->ring, PEBT_DEVICE_EVENT_ID);
	pebt_ring_put(overflow->ring, PEBT_DEVICE_EVENT_ID);
	put_trailer(overflow);
}

static void put_branches(const struct overflow *overflow)
{
	u64 next = 0;

	pebt_ring_put(overflow->ring, overflow->branches);
	for (unsigned int i = 0; i < overflow->branches; i++) {
		u64 words[BRANCH_WORDS];

		memcpy(words,
		       pebt_next_branch(overflow->data, overflow->attr->exclude_kernel, &next),
		       sizeof(words));
		for (int word = 0; word < BRANCH_WORDS; word++)
			pebt_ring_put(overflow->ring, words[word]);
	}
}

static void put_registers(const struct overflow *overflow)
{
	const struct pt_regs *regs = overflow->regs;
	const u64 values[] = { regs->ax,
			       regs->bx,
			       regs->cx,
			       regs->dx,
			       regs->si,
			       regs->di,
			       regs->bp,
			       regs->sp,
			       regs->ip,
			       regs->flags,
			       [PERF_REG_X86_R8] = regs->r8,
			       regs->r9,
			       regs->r10,
			       regs->r11,
			       regs->r12,
			       regs->r13,
			       regs->r14,
			       regs->r15 };
	/* A PEBS sample's code segment is made up, so the task's saved registers tell the width. */
	bool is_32_bit = user_mode(overflow->regs) && !user_64bit_mode(task_pt_regs(current));

	pebt_ring_put(overflow->ring,
		      is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64);
	for (unsigned int i = 0; i < ARRAY_SIZE(values); i++)
		if (overflow->attr->sample_regs_intr & BIT_ULL(i))
			pebt_ring_put(overflow->ring, values[i]);
}

static u64 data_address(const struct overflow *overflow)
{
	u64 address = overflow->data->sample_flags & PERF_SAMPLE_ADDR ? overflow->data->addr : 0;

	return overflow->attr->exclude_kernel && pebt_is_kernel_address(address) ? 0 : address;
}

static size_t sample_words(const struct overflow *overflow)
{
	u64 fields = overflow->attr->sample_type;

	return LEAST_SAMPLE_WORDS + (fields & PERF_SAMPLE_ADDR ? MEMORY_WORDS : 0) +
	       (fields & PERF_SAMPLE_BRANCH_STACK ? 1 + overflow->branches * BRANCH_WORDS : 0) +
	       (fields & PERF_SAMPLE_REGS_INTR ? 1 + hweight64(overflow->attr->sample_regs_intr)
					       : 0);
}

static void put_sample(const struct overflow *overflow)
{
	const struct perf_sample_data *data = overflow->data;
	u64 fields = overflow->attr->sample_type, known = data->sample_flags;
	struct pebt_ring *ring = overflow->ring;
	u16 misc = user_mode(overflow->regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;

	if (overflow->regs->flags & PERF_EFLAGS_EXACT)
		misc |= PERF_RECORD_MISC_EXACT_IP;
	put_header(ring, PERF_RECORD_SAMPLE, misc, sample_words(overflow));
	pebt_ring_put(ring, PEBT_DEVICE_EVENT_ID);
	pebt_ring_put(ring, overflow->regs->ip);
	pebt_ring_put(ring, overflow->ids);
	pebt_ring_put(ring, overflow->time);
	if (fields & PERF_SAMPLE_ADDR)
		pebt_ring_put(ring, data_address(overflow));
	pebt_ring_put(ring, smp_processor_id());
	pebt_ring_put(ring, data->period);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		put_branches(overflow);
	if (fields & PERF_SAMPLE_ADDR) {
		pebt_ring_put(ring, known & PERF_SAMPLE_WEIGHT_TYPE ? data->weight.full : 0);
		pebt_ring_put(ring,
			      known & PERF_SAMPLE_DATA_SRC ? data->data_src.val : PERF_MEM_NA);
		pebt_ring_put(ring, known & PERF_SAMPLE_TRANSACTION ? data->txn : 0);
	}
	if (fields & PERF_SAMPLE_REGS_INTR)
		put_registers(overflow);
}

static void put_records(const struct overflow *overflow)
{
	struct pebt_ring *ring = overflow->ring;
	size_t words = sample_words(overflow) + (ring->unreported ? LOST_WORDS : 0) +
		       (ring->was_throttled ? THROTTLE_WORDS : 0);

	ring->produced++;
	if (!pebt_ring_has_room(ring, words * sizeof(u64))) {
		ring->dropped++;
		ring->unreported++;
		return;
	}
	if (ring->unreported)
		put_loss(overflow);
	put_sample(overflow);
	if (ring->was_throttled)
		put_throttle(overflow);
	ring->was_throttled = false;
}

void pebt_record_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	struct pebt_session *session =
		container_of(event->overflow_handler_context, struct pebt_session, counters);
	struct overflow overflow = {
		.attr = &session->counters.attr,
		.data = data,
		.regs = regs,
		.ring = &session->rings[smp_processor_id()],
		.ids = (u32)task_tgid_nr_ns(current, session->namespace) |
		       (u64)task_pid_nr_ns(current, session->namespace) << 32,
		.time = data->sample_flags & PERF_SAMPLE_TIME ? data->time : local_clock(),
	};

	/* A CPU that was plugged in after the rings were made has none. */
	if (!overflow.ring->shared)
		return;
	for (u64 next = 0; overflow.branches < session->depth &&
			   pebt_next_branch(data, overflow.attr->exclude_kernel, &next);)
		overflow.branches++;
	/* This is perf's only sign that it throttles the event after this sample. */
	overflow.ring->was_throttled |= event->hw.interrupts == U64_MAX;
	if (overflow.attr->exclude_kernel && !pebt_is_user_sample(regs))
		overflow.ring->filtered++;
	else
		put_records(&overflow);
	pebt_ring_publish(overflow.ring);
}
