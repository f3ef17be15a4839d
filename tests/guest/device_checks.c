/* SPDX-License-Identifier: MIT */
/* device_checks NAME: uses /dev/pebt directly, as docs/module.md describes it. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pebt_device.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <test_feed.h>
#include <unistd.h>

#include "expect.h"

enum {
	PAGE = 4096,
	CPUS = 2,
	NOBODY = 65534,
};

struct session {
	int fd;
	size_t size;
	struct pebt_device_ring *rings[CPUS];
};

struct seen {
	uint64_t samples, lost, of_pid, in_kernel;
};

static const struct pebt_device_config clock_config = { sizeof(clock_config), PEBT_CONFIG_USER,
							.type = PERF_TYPE_SOFTWARE,
							.period = 500000, .ring_size = 1 << 18 };

static int open_device(void)
{
	int fd = open(PEBT_DEVICE_PATH, O_RDWR);

	EXPECT(fd >= 0);
	return fd;
}

static void *map(int fd, size_t length, size_t offset, int protection, int flags)
{
	return mmap(NULL, length, protection, flags, fd, (off_t)offset);
}

static struct session start(pid_t pid, uint32_t ring_size)
{
	struct session session = { open_device(), ring_size };
	struct pebt_device_config config = clock_config;

	config.pid = pid;
	config.ring_size = ring_size;
	EXPECT(ioctl(session.fd, PEBT_DEVICE_CONFIGURE, &config) == 0);
	for (size_t cpu = 0; cpu < CPUS; cpu++) {
		session.rings[cpu] =
			map(session.fd, PAGE + session.size, cpu * (PAGE + session.size),
			    PROT_READ | PROT_WRITE, MAP_SHARED);
		EXPECT(session.rings[cpu] != MAP_FAILED);
	}
	EXPECT(ioctl(session.fd, PEBT_DEVICE_START) == 0);
	return session;
}

static void drain(const struct session *session, unsigned cpu, pid_t pid, struct seen *seen)
{
	struct pebt_device_ring *ring = session->rings[cpu];
	const uint64_t *words = (const uint64_t *)ring + PAGE / sizeof(uint64_t),
		       count = session->size / 8;
	uint64_t at = ring->tail / 8, head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE) / 8;

	for (; at < head; at += (words[at % count] >> 48) / 8) {
		uint32_t type = (uint32_t)words[at % count];

		EXPECT(words[at % count] >> 48 != 0);
		if (type == PERF_RECORD_LOST)
			seen->lost += words[(at + 2) % count];
		if (type != PERF_RECORD_SAMPLE)
			continue;
		EXPECT(words[(at + 1) % count] == PEBT_DEVICE_EVENT_ID &&
		       words[(at + 5) % count] == cpu);
		seen->samples++;
		seen->in_kernel += words[(at + 2) % count] >> 63;
		seen->of_pid += (pid_t)words[(at + 3) % count] == pid;
	}
	__atomic_store_n(&ring->tail, 8 * at, __ATOMIC_RELEASE);
}

static void wait_for_success(pid_t child)
{
	int status;

	EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void query(void)
{
	struct pebt_device_info info = { .size = sizeof(info) }, older;
	int fd = open_device();

	EXPECT(ioctl(fd, PEBT_DEVICE_QUERY, &info) == 0);
	EXPECT(info.version == 1 && info.cpu_limit == CPUS &&
	       strcmp(info.vendor, "GenuineIntel") == 0);
	EXPECT(info.family == 6 && info.model == 94 && info.core_type_count == 1);
	EXPECT(info.core_types[0].cpus == CPUS && !info.core_types[0].has &&
	       !info.core_types[0].pmu_version);
	EXPECT(info.config_flags == 2 * PEBT_CONFIG_MEMORY - 1);
	memset(&older, 0x55, sizeof(older));
	older.size = 8;
	EXPECT(ioctl(fd, PEBT_DEVICE_QUERY, &older) == 0 && older.version == 1 &&
	       older.vendor[0] == 0x55);
}

static void stalled_reader(void)
{
	struct session session;
	struct pebt_device_ring *ring;
	struct seen seen = { 0 };

	move_to_cpu(0);
	session = start(getpid(), PAGE);
	ring = session.rings[0];
	while (ring->dropped < 50)
		spin(10);
	EXPECT(poll(&(struct pollfd){ session.fd, POLLIN }, 1, 0) == 1);
	drain(&session, 0, getpid(), &seen);
	for (uint64_t before = ring->produced; ring->produced < before + 5;)
		spin(1);
	EXPECT(ioctl(session.fd, PEBT_DEVICE_STOP) == 0);
	drain(&session, 0, getpid(), &seen);
	EXPECT(seen.samples + ring->dropped == ring->produced && seen.lost >= 50 &&
	       seen.lost <= ring->dropped);
	EXPECT(seen.of_pid == seen.samples && !seen.in_kernel);
	EXPECT(poll(&(struct pollfd){ session.fd, POLLIN }, 1, 0) == 0);
}

static pid_t start_spinner(unsigned cpu, long ms)
{
	pid_t child = fork();

	if (!child) {
		move_to_cpu(cpu);
		spin(ms);
		_exit(0);
	}
	return child;
}

/* The child inherits the counter, and its samples wake the reader. */
static void waking_reader(void)
{
	struct session session = start(getpid(), 1 << 15);
	pid_t child = start_spinner(1, 60000);
	struct seen seen = { 0 };
	uint64_t produced;

	move_to_cpu(0);
	while (seen.of_pid < 2000) {
		EXPECT(poll(&(struct pollfd){ session.fd, POLLIN }, 1, 20000) == 1);
		drain(&session, 0, child, &seen);
		drain(&session, 1, child, &seen);
	}
	EXPECT(ioctl(session.fd, PEBT_DEVICE_STOP) == 0);
	produced = session.rings[1]->produced;
	usleep(100000);
	EXPECT(session.rings[1]->produced == produced);
	kill(child, SIGKILL);
	drain(&session, 1, child, &seen);
	EXPECT(!session.rings[1]->dropped && !seen.lost);
}

static void hostile_reader(void)
{
	const uint64_t tails[] = { UINT64_MAX, 3, UINT64_C(1) << 40, UINT64_C(1) << 63 };
	struct session session;
	uint64_t head = 0;

	move_to_cpu(0);
	session = start(0, PAGE);
	for (size_t i = 0; i < sizeof(tails) / sizeof(*tails); i++) {
		memset(session.rings[0], 0xff, PAGE);
		session.rings[0]->tail = tails[i];
		while (session.rings[0]->head == UINT64_MAX)
			spin(5);
		EXPECT(session.rings[0]->head >= head &&
		       session.rings[0]->head <= 2 * (uint64_t)PAGE);
		head = session.rings[0]->head;
	}
}

static void pid_namespace(void)
{
	pid_t outsider = start_spinner(1, 60000), child;

	EXPECT(unshare(CLONE_NEWPID) == 0);
	child = fork();
	if (!child) {
		struct session session = start(0, 1 << 20);
		struct seen own = { 0 }, other = { 0 };

		move_to_cpu(0);
		spin(200);
		drain(&session, 0, 1, &own);
		drain(&session, 1, outsider, &other);
		EXPECT(own.of_pid > 0 && other.samples > 0 && other.of_pid == 0);
		_exit(0);
	}
	wait_for_success(child);
	kill(outsider, SIGKILL);
}

static void set_online(const char *state)
{
	int fd = open("/sys/devices/system/cpu/cpu1/online", O_WRONLY);

	EXPECT(write(fd, state, 1) == 1);
	close(fd);
}

static void hotplug(void)
{
	struct session session;

	set_online("0");
	session = start(0, 1 << 20);
	for (int round = 0; round < 4; round++) {
		struct seen seen = { 0 };

		set_online("1");
		move_to_cpu(1);
		spin(100);
		drain(&session, 1, getpid(), &seen);
		EXPECT(seen.of_pid > 0 && !session.rings[1]->gaps);
		move_to_cpu(0);
		set_online("0");
	}
	EXPECT(ioctl(session.fd, PEBT_DEVICE_STOP) == 0);
	set_online("1");
}

static void killed_reader(void)
{
	struct pebt_device_config config = clock_config;
	int fd = open_device(), status;
	pid_t reader = fork();

	if (!reader) {
		start(getpid(), PAGE);
		spin(50);
		raise(SIGSTOP);
		_exit(0);
	}
	EXPECT(waitpid(reader, &status, WUNTRACED) == reader && WIFSTOPPED(status));
	REFUSED(ioctl(fd, PEBT_DEVICE_CONFIGURE, &config), EBUSY);
	kill(reader, SIGKILL);
	waitpid(reader, NULL, 0);
	EXPECT(ioctl(fd, PEBT_DEVICE_CONFIGURE, &config) == 0);
}

#define BAD_CONFIG(error, ...)                                                                     \
	do {                                                                                       \
		struct pebt_device_config c = clock_config;                                        \
		(void)(__VA_ARGS__);                                                               \
		REFUSED(ioctl(fd, PEBT_DEVICE_CONFIGURE, &c), error);                              \
	} while (0)

static void bad_configs(void)
{
	static const uint8_t third_cpu = 4, no_cpu[16], far_cpu[16] = { 1, [15] = 1 };
	int fd = open_device();

	BAD_CONFIG(EINVAL, c.size = 8);
	BAD_CONFIG(E2BIG, c.size = 1 << 20);
	BAD_CONFIG(EINVAL, c.flags = 0);
	BAD_CONFIG(EINVAL, c.flags |= 1 << 20);
	BAD_CONFIG(EINVAL, c.flags |= PEBT_CONFIG_START_ON_EXEC);
	BAD_CONFIG(EINVAL, c.flags |= PEBT_CONFIG_FREQUENCY);
	BAD_CONFIG(EINVAL, c.pid = -1);
	BAD_CONFIG(ESRCH, c.pid = 30000);
	BAD_CONFIG(EINVAL, c.pid = 1, c.cpu_mask_size = 1);
	BAD_CONFIG(EFAULT, c.cpu_mask_size = 1);
	BAD_CONFIG(ENXIO, c.cpu_mask_size = 1, c.cpu_mask = (uintptr_t)&third_cpu);
	BAD_CONFIG(ENXIO, c.cpu_mask_size = 16, c.cpu_mask = (uintptr_t)no_cpu);
	BAD_CONFIG(ENXIO, c.cpu_mask_size = 16, c.cpu_mask = (uintptr_t)far_cpu);
	BAD_CONFIG(EINVAL, c.type = PERF_TYPE_TRACEPOINT);
	BAD_CONFIG(EINVAL, c.config = PERF_COUNT_SW_PAGE_FAULTS);
	BAD_CONFIG(ENOENT, c.type = PERF_TYPE_HARDWARE);
	BAD_CONFIG(EINVAL, c.type = PERF_TYPE_HARDWARE, c.config = 4, c.period = 1);
	BAD_CONFIG(EINVAL, c.type = PERF_TYPE_HARDWARE, c.precision = 4);
	BAD_CONFIG(EINVAL, c.period = 9999);
	BAD_CONFIG(EINVAL, c.period = UINT64_MAX);
	BAD_CONFIG(EINVAL, c.branch_filter = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL);
	BAD_CONFIG(EOPNOTSUPP, c.branch_filter = PERF_SAMPLE_BRANCH_ANY);
	BAD_CONFIG(EINVAL, c.depth = 33);
	BAD_CONFIG(EINVAL, c.registers = 1 << 10);
	BAD_CONFIG(EINVAL, c.ring_size = 3 * PAGE);
	BAD_CONFIG(EINVAL, c.ring_size = 1U << 31);
	EXPECT(ioctl(fd, PEBT_DEVICE_CONFIGURE, &clock_config) == 0);
}

static void bad_requests(void)
{
	static const uint8_t first_cpu = 1;
	struct {
		struct pebt_device_config config;
		uint64_t later;
	} newer = { clock_config, 1 };
	size_t length = PAGE + clock_config.ring_size;
	int fd = open_device();
	void *ring;

	REFUSED(ioctl(fd, _IO(0xeb, 99)), ENOTTY);
	REFUSED(ioctl(fd, PEBT_DEVICE_TEST_FEED, &(struct pebt_test_sample){ 0 }), ENOTTY);
	REFUSED(ioctl(fd, PEBT_DEVICE_QUERY, NULL), EFAULT);
	REFUSED(ioctl(fd, PEBT_DEVICE_QUERY, &(struct pebt_device_info){ 0 }), EINVAL);
	REFUSED(ioctl(fd, PEBT_DEVICE_CONFIGURE, NULL), EFAULT);
	REFUSED(ioctl(fd, PEBT_DEVICE_GET_ATTR, NULL), EBADFD);
	REFUSED(ioctl(fd, PEBT_DEVICE_START), EBADFD);
	REFUSED(map(fd, length, 0, PROT_READ, MAP_SHARED), EBADFD);
	newer.config.size = sizeof(newer);
	newer.config.cpu_mask_size = 1;
	newer.config.cpu_mask = (uintptr_t)&first_cpu;
	REFUSED(ioctl(fd, PEBT_DEVICE_CONFIGURE, &newer), E2BIG);
	newer.later = 0;
	EXPECT(ioctl(fd, PEBT_DEVICE_CONFIGURE, &newer) == 0);
	REFUSED(ioctl(fd, PEBT_DEVICE_CONFIGURE, &newer), EBADFD);
	REFUSED(ioctl(fd, PEBT_DEVICE_GET_ATTR, NULL), EFAULT);
	REFUSED(ioctl(fd, PEBT_DEVICE_STOP), EBADFD);
	EXPECT(ioctl(fd, PEBT_DEVICE_START) == 0);
	REFUSED(ioctl(fd, PEBT_DEVICE_START), EBADFD);
	REFUSED(map(fd, PAGE, 0, PROT_READ, MAP_SHARED), EINVAL);
	REFUSED(map(fd, 2 * length, 0, PROT_READ, MAP_SHARED), EINVAL);
	REFUSED(map(fd, length, PAGE, PROT_READ, MAP_SHARED), EINVAL);
	REFUSED(map(fd, length, 0, PROT_READ, MAP_PRIVATE), EINVAL);
	REFUSED(map(fd, length, 0, PROT_READ | PROT_EXEC, MAP_SHARED), EPERM);
	REFUSED(map(fd, length, length, PROT_READ, MAP_SHARED), ENXIO);
	REFUSED(map(fd, length, 1000 * length, PROT_READ, MAP_SHARED), ENXIO);
	ring = map(fd, length, 0, PROT_READ, MAP_SHARED);
	EXPECT(ring != MAP_FAILED);
	REFUSED(mprotect(ring, length, PROT_READ | PROT_EXEC), EACCES);
	REFUSED(mremap(ring, length, 2 * length, MREMAP_MAYMOVE), EFAULT);
}

static uint64_t count_while_spinning(int fd)
{
	struct pebt_device_totals totals = { .size = sizeof(totals) };

	EXPECT(ioctl(fd, PEBT_DEVICE_START) == 0);
	REFUSED(ioctl(fd, PEBT_DEVICE_GET_TOTALS, &totals), EBADFD);
	for (volatile int i = 0; i < 1000000; i++)
		continue;
	EXPECT(ioctl(fd, PEBT_DEVICE_STOP) == 0);
	EXPECT(ioctl(fd, PEBT_DEVICE_GET_TOTALS, &totals) == 0);
	EXPECT(totals.time_running == totals.time_enabled && !totals.count == !totals.time_running);
	return totals.count;
}

static void restart(void)
{
	struct pebt_device_config config = clock_config;
	int fd = open_device();

	config.pid = getpid();
	config.flags |= PEBT_CONFIG_START_ON_EXEC;
	EXPECT(ioctl(fd, PEBT_DEVICE_CONFIGURE, &config) == 0);
	EXPECT(count_while_spinning(fd) == 0);
	EXPECT(count_while_spinning(fd) > 0);
}

static void unprivileged(void)
{
	int fd = open_device();

	EXPECT(setuid(NOBODY) == 0);
	REFUSED(open(PEBT_DEVICE_PATH, O_RDWR), EPERM);
	REFUSED(open("/dev/simple-pebs", O_RDONLY), EPERM);
	REFUSED(ioctl(fd, PEBT_DEVICE_CONFIGURE, &clock_config), EPERM);
}

int main(int argc, char **argv)
{
	static const struct check checks[] = {
		{ "query", query },
		{ "stalled_reader", stalled_reader },
		{ "waking_reader", waking_reader },
		{ "hostile_reader", hostile_reader },
		{ "pid_namespace", pid_namespace },
		{ "hotplug", hotplug },
		{ "killed_reader", killed_reader },
		{ "bad_configs", bad_configs },
		{ "bad_requests", bad_requests },
		{ "restart", restart },
		{ "unprivileged", unprivileged },
		{ 0 },
	};

	return run_check(checks, argc, argv);
}
