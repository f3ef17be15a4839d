/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#include "test_feed.h"

#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "counters.h"

enum {
	CLOCK_PERIOD_NS = 500000,
	STALE_STACK = 0xaa,
};

static DEFINE_MUTEX(feed_lock);
static struct task_struct *feeder;
static struct pebt_test_sample sample;

static struct {
	struct perf_branch_stack stack;
	struct perf_branch_entry entries[PEBT_DEVICE_MAX_DEPTH];
} branches;

/* Members that are not flagged hold rubbish, as they would after a real overflow. */
static void make_up(struct perf_sample_data *data, struct pt_regs *regs)
{
	u64 period = data->period;

	memset(data, STALE_STACK, sizeof(*data));
	data->period = period;
	data->sample_flags = sample.known & ~PERF_SAMPLE_TIME;
	if (sample.known & PERF_SAMPLE_ADDR)
		data->addr = sample.address;
	if (sample.known & PERF_SAMPLE_WEIGHT)
		data->weight.full = sample.latency;
	if (sample.known & PERF_SAMPLE_DATA_SRC)
		data->data_src.val = sample.data_source;
	if (sample.known & PERF_SAMPLE_TRANSACTION)
		data->txn = sample.transaction;
	if (sample.known & PERF_SAMPLE_BRANCH_STACK)
		data->br_stack = &branches.stack;
	*regs = (struct pt_regs){ .ip = sample.ip,
				  .flags = sample.flags,
				  .ax = sample.ax,
				  .r15 = sample.r15,
				  .cs = sample.in_kernel ? __KERNEL_CS : __USER_CS };
}

/*
 * The clock also ticks in the kernel, where the feeder waits. Only the feeder's ticks count there.
 */
static void on_tick(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct pebt_counters *counters = event->overflow_handler_context;
	struct pt_regs made_up;

	if (READ_ONCE(feeder) == current) {
		make_up(data, &made_up);
		counters->handler(event, data, &made_up);
		WRITE_ONCE(feeder, NULL);
	} else if (user_mode(regs) || !counters->attr.exclude_kernel) {
		counters->handler(event, data, regs);
	}
}

perf_overflow_handler_t pebt_test_adapt(struct perf_event_attr *attr,
					perf_overflow_handler_t handler)
{
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = CLOCK_PERIOD_NS,
		.disabled = attr->disabled,
		.enable_on_exec = attr->enable_on_exec,
		.inherit = attr->inherit,
	};
	return on_tick;
}

long pebt_test_control(unsigned int request, const void __user *argument)
{
	unsigned long deadline = jiffies + 5 * HZ;
	long ret = -EINVAL;

	if (request != PEBT_DEVICE_TEST_FEED)
		return -ENOTTY;
	mutex_lock(&feed_lock);
	if (!copy_from_user(&sample, argument, sizeof(sample)) &&
	    sample.branch_count <= PEBT_DEVICE_MAX_DEPTH) {
		branches.stack.nr = sample.branch_count;
		memcpy(branches.entries, sample.branches, sizeof(branches.entries));
		smp_store_release(&feeder, current);
		while (READ_ONCE(feeder) && time_before(jiffies, deadline))
			cond_resched();
		ret = xchg(&feeder, NULL) ? -ETIMEDOUT : 0;
	}
	mutex_unlock(&feed_lock);
	return ret;
}
