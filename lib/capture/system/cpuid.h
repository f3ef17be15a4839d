/* SPDX-License-Identifier: MIT */
/* What the CPU itself says of its counters. All is 0 where it says nothing. */
#ifndef CAPTURE_SYSTEM_CPUID_H
#define CAPTURE_SYSTEM_CPUID_H

#include <stdbool.h>

struct cpuid_facts {
	bool is_intel, is_virtual;
	unsigned pmu_version;
	unsigned counters, counter_width;
	unsigned fixed_counters, fixed_counter_width;
};

/* Asks one of a list of CPUs, such as "4-11", or any for NULL. */
struct cpuid_facts cpuid_read(const char *cpus);

#endif
