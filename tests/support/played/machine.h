/* SPDX-License-Identifier: MIT */
/*
 * Machines with a PMU, played in software. The rules are those of Linux 6.1, 6.12 and 7.3, and each
 * names the kernel function that it comes from. No real hardware has confirmed them.
 */
#ifndef TESTS_MACHINE_H
#define TESTS_MACHINE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A rule that changed between two of these is played as it is in each. */
enum played_linux {
	LINUX_6_1,
	LINUX_6_12,
	LINUX_7_3,
};

enum {
	MAX_PLAYED_PMUS = 3,
	MAX_PLAYED_GROUP = 64,
};

struct played_pmu;

struct played_event {
	struct perf_event_attr attr;  /* the kernel's copy, which drivers change */
	const struct played_pmu *pmu; /* NULL for a software event */
	uint64_t code;                /* that the counter is programmed with */
	uint64_t counters;            /* a bit for each that it can use; fixed ones from bit 32 */

	/* What the hardware then does, which no errno tells. */
	bool gives_samples, gives_branches, is_precise;
};

/* The last event is the one being opened. */
struct played_group {
	enum played_linux linux_version;
	uint32_t cpu;
	struct played_event events[MAX_PLAYED_GROUP];
	size_t count;
};

struct played_pmu {
	const char *name;
	uint32_t type;
	uint32_t first_cpu, cpu_count; /* a count of 0 for all, and no `cpus` file */
	/* As pmu.event_init: 0, or an errno. ENOENT says that the event is another PMU's. */
	int (*event_init)(const struct played_pmu *pmu, struct played_group *group);
	const void *model; /* the driver's own */
	unsigned counters, lbr_depth;
	bool is_arm;
	const char *const *files; /* more for sysfs: names and texts in turn, up to a NULL */
};

struct played_machine {
	const char *name;
	const struct played_pmu *pmus[MAX_PLAYED_PMUS];
	uint32_t cpu_count;
	bool is_intel;
	enum played_linux linux_version;
	bool is_unprivileged; /* a user at perf_event_paranoid 2 */
};

static inline struct played_event *played_newest(struct played_group *group)
{
	return &group->events[group->count - 1];
}

static inline bool played_pmu_has_cpu(const struct played_pmu *pmu, uint32_t cpu)
{
	return !pmu->cpu_count || cpu - pmu->first_cpu < pmu->cpu_count;
}

#endif
