/* SPDX-License-Identifier: MIT */
#include "capture/device/device_cpu.h"

#include "base/numbers.h"

enum {
	CORE_TYPE_ATOM = 0x20,
	CAPABILITY_TRAP_LIKE = 1 << 6,
};

_Static_assert(PEBT_CORE_ARCHITECTURAL == PEBT_FORMAT_ARCHITECTURAL,
	       "formats are copied as they are");

static struct pebt_fact fact_if(const struct pebt_device_core *core, uint32_t has, uint64_t value)
{
	return core->has & has ? fact_read(value) : (struct pebt_fact){ 0 };
}

static void describe_core_type(const struct pebt_device_core *core, struct description *description)
{
	struct pebt_core_type *type = description_core_type(
		description, core->type == CORE_TYPE_ATOM ? "cpu_atom" : "cpu_core");

	if (!type)
		return;
	if (core->lbr_depth)
		type->lbr_depth = fact_read(core->lbr_depth);
	type->perf_capabilities =
		fact_if(core, PEBT_CORE_HAS_CAPABILITIES, core->perf_capabilities);
}

/* On a hybrid CPU, the facts of the CPU as a whole are taken from its first core type. */
void device_describe_cpu(const struct pebt_device_info *info, struct description *description)
{
	const struct pebt_device_core *core = info->core_types;
	struct pebt_cpu *cpu = &description->cpu;

	cpu->vendor = arena_copy(&description->arena, info->vendor,
				 strnlen(info->vendor, sizeof(info->vendor)));
	cpu->family = fact_read(info->family);
	cpu->model = fact_read(info->model);
	cpu->stepping = fact_read(info->stepping);
	cpu->perf_capabilities = fact_if(core, PEBT_CORE_HAS_CAPABILITIES, core->perf_capabilities);
	cpu->pebs_format = fact_if(core, PEBT_CORE_HAS_PEBS, core->pebs_format);
	cpu->pebs_trap = fact_if(core, PEBT_CORE_HAS_PEBS,
				 (core->perf_capabilities & CAPABILITY_TRAP_LIKE) != 0);
	cpu->lbr_format = fact_if(core, PEBT_CORE_HAS_LBR, core->lbr_format);
	if (core->lbr_depth)
		cpu->lbr_depth = fact_read(core->lbr_depth);
	for (size_t i = 0;
	     core->type && i < min_u64(info->core_type_count, PEBT_DEVICE_MAX_CORE_TYPES); i++)
		describe_core_type(&core[i], description);
}
