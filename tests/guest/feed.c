/* SPDX-License-Identifier: MIT */
/*
 * feed [MORE]: has the test build of the module record some made-up samples of this process, and
 * then so many more of the largest.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <test_feed.h>

#include "expect.h"

#define EXACT_IP (1 << 3)
#define KERNEL 0xffffffff81000000

int main(int argc, char **argv)
{
	struct pebt_test_sample full = {
		.known = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT |
			 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION,
		.ip = 0xfeed1,
		.flags = 0x202 | EXACT_IP,
		.ax = 0x1122334455667788,
		.r15 = 15,
		.address = 0x7ffe12345678,
		.latency = 321,
		.data_source = 0x11868100242,
		.transaction = 0x4200000012,
		.branch_count = PEBT_DEVICE_MAX_DEPTH,
	};
	struct pebt_test_sample bare = { .ip = 0xfeed2, .flags = 0x202 };
	struct pebt_test_sample leaky = {
		.known = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_ADDR,
		.ip = 0xfeed3,
		.flags = 0x202,
		.address = KERNEL,
		.branch_count = 3,
		.branches = { { KERNEL, 0x10 }, { 0x20, 0x30, 2 }, { 0x40, KERNEL } }
	};
	struct pebt_test_sample skidded = { .in_kernel = 1, .ip = KERNEL, .flags = 0x202 };
	const struct pebt_test_sample *samples[] = { &full, &bare, &leaky, &skidded };
	int fd = open(PEBT_DEVICE_PATH, O_RDWR);

	/*
	 * The older entries use every bit of the flags but those that say a branch was not taken;
	 * the newest is a mispredicted call of 7 cycles.
	 */
	for (__u64 i = 0; i < PEBT_DEVICE_MAX_DEPTH; i++) {
		full.branches[i][0] = 0x1000 + i;
		full.branches[i][1] = 0x2000 + i;
		full.branches[i][2] = i ? 0x0101010101010101 * (i * 8 + i % 8) & ~0x201000000ULL
					: PERF_BR_CALL << 20 | 7 << 4 | 1;
	}
	for (size_t i = 0; i < sizeof(samples) / sizeof(*samples); i++)
		EXPECT(ioctl(fd, PEBT_DEVICE_TEST_FEED, samples[i]) == 0);
	for (long more = argc > 1 ? strtol(argv[1], NULL, 10) : 0; more > 0; more--)
		EXPECT(ioctl(fd, PEBT_DEVICE_TEST_FEED, &full) == 0);
	spin(100);
	return EXIT_SUCCESS;
}
