/* SPDX-License-Identifier: MIT */
#include "capture/system/affinity.h"

#include "capture/system/system_files.h"

bool affinity_narrow(const char *list, cpu_set_t *before)
{
	u32_array cpus = { 0 };
	cpu_set_t set;

	CPU_ZERO(&set);
	parse_cpu_list(list, &cpus);
	for (size_t i = 0; i < cpus.count; i++)
		CPU_SET(cpus.items[i], &set);
	array_free(&cpus);
	return sched_getaffinity(0, sizeof(*before), before) == 0 &&
	       sched_setaffinity(0, sizeof(set), &set) == 0;
}

void affinity_restore(const cpu_set_t *before)
{
	sched_setaffinity(0, sizeof(*before), before);
}
