/* SPDX-License-Identifier: MIT */
#include "capture/perf/perf_clock.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/error.h"

int perf_clock_open(struct perf_clock *clock, struct pebt_error *err)
{
	const struct perf_event_attr attr = { .size = sizeof(attr),
					      .type = PERF_TYPE_SOFTWARE,
					      .config = PERF_COUNT_SW_DUMMY,
					      .sample_type = PERF_SAMPLE_TIME,
					      .sample_id_all = 1,
					      .comm = 1,
					      .exclude_kernel = 1,
					      .exclude_hv = 1 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0 && (errno = perf_ring_map(&clock->ring, fd, 0)))
		close(fd);
	prctl(PR_GET_NAME, clock->thread_name);
	return clock->ring.control ? 0
				   : error_errno(err, "cannot read the clock of perf's records");
}

/* Giving a thread the name that it has makes a record, and that ends in its time. */
uint64_t perf_clock_now(struct perf_clock *clock)
{
	uint8_t record[64];
	size_t size;

	prctl(PR_SET_NAME, clock->thread_name);
	while ((size = min_u64(perf_ring_used(&clock->ring), sizeof(record))) >=
	       sizeof(clock->latest)) {
		perf_ring_take(&clock->ring, record, size);
		memcpy(&clock->latest, record + size - sizeof(clock->latest),
		       sizeof(clock->latest));
	}
	return clock->latest;
}

void perf_clock_close(struct perf_clock *clock)
{
	if (clock->ring.control)
		close(clock->ring.fd);
	perf_ring_unmap(&clock->ring);
}
