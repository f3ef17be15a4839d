/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * For tests on machines with no PMU. `make TEST_FEED=1` builds a module in which a clock stands in
 * for every event, and which passes made-up samples to its own overflow handlers. The release
 * build has none of this.
 */
#ifndef PEBT_TEST_FEED_H
#define PEBT_TEST_FEED_H

#include "pebt_device.h"

#define PEBT_DEVICE_TEST_FEED _IO(0xeb, 0x7f)

/*
 * It takes the place of the next tick that falls in the caller's thread. The call waits for that.
 */
struct pebt_test_sample {
	__u64 known; /* PERF_SAMPLE_* */
	__u64 in_kernel;
	__u64 ip, flags, ax, r15;
	__u64 address, latency, data_source, transaction;
	__u64 branch_count;
	__u64 branches[PEBT_DEVICE_MAX_DEPTH][3];
};

#ifdef __KERNEL__
#include <linux/perf_event.h>

#ifdef PEBT_TEST_FEED

perf_overflow_handler_t pebt_test_adapt(struct perf_event_attr *attr,
					perf_overflow_handler_t handler);
long pebt_test_control(unsigned int request, const void __user *argument);

#else

static inline perf_overflow_handler_t pebt_test_adapt(struct perf_event_attr *attr,
						      perf_overflow_handler_t handler)
{
	return handler;
}

static inline long pebt_test_control(unsigned int request, const void __user *argument)
{
	return -ENOTTY;
}

#endif
#endif
#endif
