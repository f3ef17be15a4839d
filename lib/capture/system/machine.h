/* SPDX-License-Identifier: MIT */
/* Describes the machine that a recording is made on. */
#ifndef CAPTURE_SYSTEM_MACHINE_H
#define CAPTURE_SYSTEM_MACHINE_H

#include <stdbool.h>

#include "capture/system/pmus.h"
#include "model/description.h"

/* Sets the host, the kernel and the CPU header, and gives the recording a random id. */
void machine_describe(const struct pmus *pmus, struct description *description);

bool machine_is_container(void);

/* Each is 0 where the CPU says nothing. */
struct cpuid_facts {
	bool is_intel, is_virtual;
	unsigned pmu_version;
	unsigned counters, counter_width;
	unsigned fixed_counters, fixed_counter_width;
};

/* Asks one of a list of CPUs, such as "4-11", or any for NULL. */
struct cpuid_facts cpuid_read(const char *cpus);

#endif
