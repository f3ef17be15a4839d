/* SPDX-License-Identifier: MIT */
#include "capture/perf/perf_counters.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "decode/perf_abi.h"

enum {
	ATTACH_TRIES = 8,
	MAX_READ_SIZE = 4096,
	LARGEST_RING = 512 << 10, /* what any user may lock for each online CPU, by default */
	LARGEST_RING_FOR_STACKS = 2 << 20,
	SMALLEST_RING = 32 << 10,
};

static int open_event(const struct perf_event_attr *attr, pid_t tid, uint32_t cpu, int group)
{
	return (int)syscall(SYS_perf_event_open, attr, tid, (int)cpu, group, PERF_FLAG_FD_CLOEXEC);
}

static int try_on_thread(const struct perf_event_attr *attrs, size_t count, pid_t tid, uint32_t cpu)
{
	ARRAY(int) fds = { 0 };
	int failure = array_reserve(&fds, count) ? 0 : ENOMEM;

	while (!failure && fds.count < count) {
		int fd = open_event(&attrs[fds.count], tid, cpu, fds.count ? fds.items[0] : -1);

		if (fd < 0)
			failure = errno;
		else
			fds.items[fds.count++] = fd;
	}
	while (fds.count)
		close(fds.items[--fds.count]);
	array_free(&fds);
	return failure;
}

/* A process can outlive its first thread, and then another must serve for the trial. */
int perf_counters_try(const struct perf_event_attr *attrs, size_t count, uint32_t cpu, void *set)
{
	pid_t pid = ((const struct perf_counters *)set)->pid;
	int failure = try_on_thread(attrs, count, pid, cpu);
	running_list threads = { 0 };

	if (failure == ESRCH)
		running_list_own_threads(pid, &threads);
	for (size_t i = 0; i < threads.count && failure == ESRCH; i++)
		failure = try_on_thread(attrs, count, threads.items[i].tid, cpu);
	array_free(&threads);
	return failure;
}

/* A CPU's first counter owns its ring. */
static int connect_to_ring(struct perf_counters *set, int fd, uint32_t cpu, struct pebt_error *err)
{
	struct perf_ring *ring = &set->rings.items[cpu];

	if (ring->control)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0
			       ? error_errno(err, "cannot share perf's buffer")
			       : 0;
	errno = perf_ring_map(ring, fd, set->ring_size);
	set->lacks_ring_memory = errno == EPERM || errno == ENOMEM;
	return errno ? error_errno(err, "cannot map perf's buffer (see kernel.perf_event_mlock_kb)")
		     : 0;
}

/*
 * The limit on locked memory grows with the online CPUs only. So an offline one, which most likely
 * stays so, gets a small ring from what they leave, or else no counter.
 */
static int connect_offline_cpu(struct perf_counters *set, int fd, uint32_t cpu,
			       struct pebt_error *err)
{
	if (set->rings.items[cpu].control)
		return connect_to_ring(set, fd, cpu, err);
	if (perf_ring_map(&set->rings.items[cpu], fd, SMALLEST_RING))
		close(set->open.items[--set->open.count].fd);
	return 0;
}

/* Gives the descriptor of a member's leader, or -1. The newest counters are those of its thread. */
static int find_leader(const struct perf_counters *set, struct counter member)
{
	for (size_t i = set->open.count; i-- > 0 && set->open.items[i].tid == member.tid;)
		if (set->open.items[i].cpu == member.cpu &&
		    set->open.items[i].event == set->plan->events.items[member.event].leader)
			return set->open.items[i].fd;
	return -1;
}

static int add_counter(struct perf_counters *set, struct counter counter, bool is_offline,
		       struct pebt_error *err)
{
	const struct planned_event *event = &set->plan->events.items[counter.event];
	bool is_leader = event->leader == counter.event;
	int group = is_leader ? -1 : find_leader(set, counter);

	if (!array_reserve(&set->open, set->open.count + 1))
		return error_no_memory(err);
	if (!is_leader && group < 0)
		return 0;
	counter.fd = open_event(&event->attr, counter.tid, counter.cpu, group);
	/* A thread may have ended since it was listed, and a CPU may be offline. */
	if (counter.fd < 0 && (errno == ESRCH || errno == ENODEV))
		return 0;
	if (counter.fd < 0)
		return error_errno(err, "cannot open %s on CPU %" PRIu32 "%s", event->name,
				   counter.cpu,
				   errno == EMFILE ? " for every thread (see `ulimit -n`)" : "");
	ioctl(counter.fd, PERF_EVENT_IOC_ID, &counter.id);
	set->open.items[set->open.count++] = counter;
	if (is_offline)
		return connect_offline_cpu(set, counter.fd, counter.cpu, err);
	return event->attr.sample_period ? connect_to_ring(set, counter.fd, counter.cpu, err) : 0;
}

static int open_on_thread(struct perf_counters *set, pid_t tid, bool has_inherited,
			  struct pebt_error *err)
{
	int ret = 0;

	for (uint32_t number = 0; number < set->plan->events.count; number++) {
		const struct planned_event *event = &set->plan->events.items[number];

		for (size_t i = 0;
		     ret == 0 && i < event->cpus.count && !(has_inherited && event->attr.inherit);
		     i++)
			ret = add_counter(set,
					  (struct counter){ .event = number,
							    .tid = tid,
							    .cpu = event->cpus.items[i] },
					  i >= event->cpus.count - event->offline_cpus, err);
	}
	return ret;
}

static void close_everything(struct perf_counters *set)
{
	for (size_t cpu = 0; cpu < set->rings.count; cpu++)
		perf_ring_unmap(&set->rings.items[cpu]);
	while (set->open.count)
		close(set->open.items[--set->open.count].fd);
}

/*
 * A thread that begins meanwhile may or may not have inherited the counters, and nothing tells
 * which. So it is all done again until there is none.
 */
static int attach(struct perf_counters *set, struct pebt_error *err)
{
	struct pid_list roots = set->plan->sampling->target.pids;
	running_list *threads = &set->attached;
	int ret = running_list_threads(roots, threads) ? 0 : error_no_memory(err);

	set->unsure_threads = 1;
	for (int tries = 0; ret == 0 && set->unsure_threads && tries < ATTACH_TRIES; tries++) {
		close_everything(set);
		for (size_t i = 0; i < threads->count && ret == 0; i++)
			ret = open_on_thread(set, threads->items[i].tid, false, err);
		if (ret == 0 && !running_list_again(roots, threads, &set->unsure_threads))
			ret = error_no_memory(err);
	}
	if (ret == 0 && !set->open.count)
		return error_set(err, PEBT_EINVAL, "process %d has ended", set->pid);
	return ret;
}

int perf_counters_open(struct perf_counters *set, struct pebt_error *err)
{
	const struct perf_plan *plan = set->plan;
	int ret;

	for (size_t event = 0; event < plan->events.count; event++)
		for (size_t i = 0; i < plan->events.items[event].cpus.count; i++)
			set->cpu_limit = (uint32_t)max_u64(
				set->cpu_limit, plan->events.items[event].cpus.items[i] + 1);
	if (!array_reset(&set->rings, set->cpu_limit) ||
	    !array_reset(&set->totals, set->cpu_limit * plan->events.count))
		return error_no_memory(err);
	/* Large rings for the first CPUs must not use up what the last ones need. */
	for (set->ring_size = plan->sampling->stack_size ? LARGEST_RING_FOR_STACKS : LARGEST_RING;;
	     set->ring_size /= 2) {
		ret = plan->sampling->target.pids.count ? attach(set, err)
							: open_on_thread(set, set->pid, false, err);
		if (ret == 0 || !set->lacks_ring_memory || set->ring_size == SMALLEST_RING)
			return ret;
		close_everything(set);
		set->attached.count = 0;
		set->lacks_ring_memory = false;
	}
}

bool perf_counters_need_following(const struct perf_counters *set)
{
	for (size_t i = 0; set->pid >= 0 && i < set->plan->events.count; i++)
		if (!set->plan->events.items[i].attr.inherit)
			return true;
	return false;
}

static void enable_from(const struct perf_counters *set, size_t first, bool enable)
{
	for (size_t i = first; i < set->open.count; i++) {
		const struct counter *counter = &set->open.items[i];

		if (set->plan->events.items[counter->event].leader == counter->event)
			ioctl(counter->fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			      0);
	}
}

int perf_counters_follow(struct perf_counters *set, pid_t tid, struct pebt_error *err)
{
	size_t before = set->open.count;
	int ret = open_on_thread(set, tid, true, err);

	enable_from(set, before, true);
	return ret < 0 ? ret : set->open.count > before;
}

/* A thread that began before the counters were on sent no FORK record, so it is looked for here. */
int perf_counters_start(struct perf_counters *set, struct pebt_error *err)
{
	size_t unseen = 0;

	enable_from(set, 0, true);
	if (set->attached.count && perf_counters_need_following(set) &&
	    !running_list_again(set->plan->sampling->target.pids, &set->attached, &unseen))
		return error_no_memory(err);
	set->unsure_threads += unseen;
	return 0;
}

void perf_counters_stop(const struct perf_counters *set)
{
	enable_from(set, 0, false);
}

static void add_to_total(const struct perf_counters *set, const struct counter *counter)
{
	uint64_t format = set->plan->events.items[counter->event].attr.read_format;
	struct counter_total *total = perf_counters_total(set, counter->event, counter->cpu);
	uint8_t data[MAX_READ_SIZE];
	ssize_t size = read(counter->fd, data, sizeof(data));
	struct cursor bytes = cursor_over(data, size > 0 ? (size_t)size : 0);
	uint64_t first = cursor_u64(&bytes, "count");

	total->enabled += cursor_u64(&bytes, "time enabled");
	total->running += cursor_u64(&bytes, "time running");
	while (cursor_left(&bytes) && cursor_ok(&bytes)) {
		uint64_t count = format & READ_GROUP ? cursor_u64(&bytes, "count") : first;
		uint64_t id = cursor_u64(&bytes, "id");
		uint64_t lost = format & READ_LOST ? cursor_u64(&bytes, "lost") : 0;

		if (id == counter->id) {
			total->count += count;
			total->lost += lost;
		}
	}
}

void perf_counters_retire(struct perf_counters *set, pid_t tid)
{
	size_t kept = 0;

	for (size_t i = 0; i < set->open.count; i++) {
		struct counter counter = set->open.items[i];

		if (counter.tid != tid || set->plan->events.items[counter.event].attr.inherit ||
		    (set->rings.items[counter.cpu].control &&
		     set->rings.items[counter.cpu].fd == counter.fd)) {
			set->open.items[kept++] = counter;
			continue;
		}
		add_to_total(set, &counter);
		close(counter.fd);
	}
	set->open.count = kept;
}

void perf_counters_close(struct perf_counters *set)
{
	for (size_t i = 0; i < set->open.count; i++)
		add_to_total(set, &set->open.items[i]);
	while (set->open.count)
		close(set->open.items[--set->open.count].fd);
}

void perf_counters_free(struct perf_counters *set)
{
	close_everything(set);
	array_free(&set->open);
	array_free(&set->rings);
	array_free(&set->totals);
	array_free(&set->attached);
}
