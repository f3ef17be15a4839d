/* SPDX-License-Identifier: MIT */
/* CPUs and kernels that are played here: a sysfs tree, and the checks of perf_event_open. */
#ifndef TESTS_PLAYED_MACHINE_H
#define TESTS_PLAYED_MACHINE_H

#include "capture/perf/perf_plan.h"

struct played_core {
	const char *name, *cpus;
	uint32_t type;
	unsigned max_precision, lbr_depth, counters;
	const char *loads, *stores; /* the terms of its aliases */
	bool needs_auxiliary;
};

struct played_machine {
	struct played_core cores[2];
	bool has_bts, is_old, is_paranoid;
};

extern const struct played_machine no_pmu, nehalem, haswell, skylake, sapphire_rapids, alder_lake;

/* Writes its tree in a new folder, which SYSFS_PATH then names. */
void played_machine_set_up(const struct played_machine *machine);
void played_machine_tear_down(void);

/* As perf_plan.try_group, with the machine for its context. */
int played_machine_try(const struct perf_event_attr *attrs, size_t count, uint32_t cpu,
		       void *machine);

#endif
