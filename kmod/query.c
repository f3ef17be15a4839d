/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Reads what each type of core has. It writes no MSR. */
#include <asm/msr.h>
#include <linux/cpu.h>
#include <linux/version.h>

/* Older kernels declare cpuid_eax() and the like in a header that is always included. */
#if __has_include(<asm/cpuid/api.h>)
#include <asm/cpuid/api.h>
#endif

#include "session.h"

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define rdmsrq_safe rdmsrl_safe
#endif

enum {
	LEAF_PMU = 0x0a,
	LEAF_CORE_TYPE = 0x1a,
	LEAF_LBR = 0x1c,
	LEAF_PMU_EXTENSIONS = 0x23,
	HAS_PMU_EXTENSIONS = 1 << 8,     /* in EAX of leaf 7, subleaf 1 */
	HAS_ARCHITECTURAL_PEBS = 1 << 5, /* in EAX of that leaf, which lists its subleaves */
};

static bool has_architectural_pebs(void)
{
	u32 eax, unused;

	if (boot_cpu_data.cpuid_level < LEAF_PMU_EXTENSIONS)
		return false;
	cpuid_count(7, 1, &eax, &unused, &unused, &unused);
	return eax & HAS_PMU_EXTENSIONS && cpuid_eax(LEAF_PMU_EXTENSIONS) & HAS_ARCHITECTURAL_PEBS;
}

static void read_counters(struct pebt_device_core *core)
{
	u32 eax = cpuid_eax(LEAF_PMU), edx = cpuid_edx(LEAF_PMU);

	core->pmu_version = eax & 0xff;
	core->counters = eax >> 8 & 0xff;
	core->counter_width = eax >> 16 & 0xff;
	if (core->pmu_version > 1) {
		core->fixed_counters = edx & 0x1f;
		core->fixed_counter_width = edx >> 5 & 0xff;
	}
}

/* No register has the depth of a model-specific LBR, and the kernel tells it to KVM only. */
static void read_lbr(struct pebt_device_core *core)
{
	if (boot_cpu_has(X86_FEATURE_ARCH_LBR)) {
		core->lbr_format = PEBT_CORE_ARCHITECTURAL;
		core->lbr_depth = 8 * fls(cpuid_eax(LEAF_LBR) & 0xff);
	} else {
		core->lbr_format = core->perf_capabilities & 0x3f;
	}
	core->has |= core->lbr_format ? PEBT_CORE_HAS_LBR : 0;
}

/* It runs on the CPU that it describes. */
static void read_core(void *result)
{
	struct pebt_device_core *core = result;

	if (boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		core->type = cpuid_eax(LEAF_CORE_TYPE) >> 24;
	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL || boot_cpu_data.cpuid_level < LEAF_PMU)
		return;
	read_counters(core);
	if (!core->pmu_version || !boot_cpu_has(X86_FEATURE_PDCM) ||
	    rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &core->perf_capabilities))
		return;
	core->has = PEBT_CORE_HAS_CAPABILITIES;
	core->pebs_format = has_architectural_pebs() ? PEBT_CORE_ARCHITECTURAL
						     : core->perf_capabilities >> 8 & 0xf;
	if (boot_cpu_has(X86_FEATURE_PEBS) || core->pebs_format == PEBT_CORE_ARCHITECTURAL)
		core->has |= PEBT_CORE_HAS_PEBS;
	read_lbr(core);
}

static void add_cpu_to(struct pebt_device_info *info, unsigned int cpu)
{
	struct pebt_device_core core = {};
	unsigned int i = 0;

	smp_call_function_single(cpu, read_core, &core, true);
	while (i < info->core_type_count && info->core_types[i].type != core.type)
		i++;
	if (i == PEBT_DEVICE_MAX_CORE_TYPES)
		return;
	if (i == info->core_type_count)
		info->core_types[info->core_type_count++] = core;
	info->core_types[i].cpus++;
}

void pebt_query(struct pebt_device_info *info)
{
	unsigned int cpu;

	memset(info, 0, sizeof(*info));
	info->size = sizeof(*info);
	info->version = PEBT_DEVICE_VERSION;
	strscpy(info->vendor, boot_cpu_data.x86_vendor_id, sizeof(info->vendor));
	info->family = boot_cpu_data.x86;
	info->model = boot_cpu_data.x86_model;
	info->stepping = boot_cpu_data.x86_stepping;
	info->config_flags = PEBT_KNOWN_FLAGS;
	info->cpu_limit = nr_cpu_ids;
	cpus_read_lock();
	for_each_online_cpu(cpu)
		add_cpu_to(info, cpu);
	cpus_read_unlock();
}
