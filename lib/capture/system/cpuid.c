/* SPDX-License-Identifier: MIT */
/* What the CPU itself says of its counters. */
#include "capture/system/machine.h"

#if defined(__x86_64__) || defined(__i386__)

#include <cpuid.h>

#include "capture/system/system_files.h"

struct leaf {
	unsigned eax, ebx, ecx, edx;
};

static struct leaf read_leaf(unsigned number)
{
	struct leaf leaf = { 0 };

	__get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static struct cpuid_facts read_here(void)
{
	struct leaf features = read_leaf(1), pmu = read_leaf(0xa);
	struct cpuid_facts facts = { .is_intel = read_leaf(0).ebx == signature_INTEL_ebx,
				     .is_virtual = features.ecx >> 31 };

	if (!facts.is_intel)
		return facts;
	facts.pmu_version = pmu.eax & 0xff;
	facts.counters = pmu.eax >> 8 & 0xff;
	facts.counter_width = pmu.eax >> 16 & 0xff;
	if (facts.pmu_version > 1) {
		facts.fixed_counters = pmu.edx & 0x1f;
		facts.fixed_counter_width = pmu.edx >> 5 & 0xff;
	}
	return facts;
}

struct cpuid_facts cpuid_read(const char *cpus)
{
	struct cpuid_facts facts = { 0 };
	cpu_set_t before;

	if (!cpus)
		return read_here();
	if (affinity_narrow(cpus, &before)) {
		facts = read_here();
		affinity_restore(&before);
	}
	return facts;
}

#else

struct cpuid_facts cpuid_read(const char *cpus)
{
	(void)cpus;
	return (struct cpuid_facts){ 0 };
}

#endif
