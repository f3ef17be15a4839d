/* SPDX-License-Identifier: MIT */
/* The system call, as far as kernel/events/core.c goes, and what sysfs shows. */
#ifndef TESTS_KERNEL_H
#define TESTS_KERNEL_H

#include "machine.h"

/* Writes its sysfs tree in a new folder, which SYSFS_PATH then names. */
void played_sysfs_create(const struct played_machine *machine);
void played_sysfs_remove(void);

/* Opens one more event of a group. Gives 0 or an errno. */
int played_open(const struct played_machine *machine, struct played_group *group,
		const struct perf_event_attr *attr);

/* As perf_plan.try_group, with the machine for its context. */
int played_try_group(const struct perf_event_attr *attrs, size_t count, uint32_t cpu,
		     void *machine);

#endif
