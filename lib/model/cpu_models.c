/* SPDX-License-Identifier: MIT */
#include "model/cpu_models.h"

#include <string.h>

#include "base/compiler.h"

enum {
	INTEL_CORE_FAMILY = 6,
	UNSURE = -1, /* no source confirms it, so it stays unknown */
	ARCHITECTURAL = PEBT_FORMAT_ARCHITECTURAL,
};

static const struct generation {
	int pebs_format, lbr_depth, lbr_format;
	uint8_t models[16];
} generations[] = {
	/* Core 2 */
	{ .pebs_format = 0, .lbr_depth = 4, .lbr_format = UNSURE, .models = { 15, 22, 23, 29 } },
	/* Bonnell, Saltwell */
	{ .pebs_format = 0,
	  .lbr_depth = 8,
	  .lbr_format = UNSURE,
	  .models = { 28, 38, 39, 53, 54 } },
	/* Nehalem to Ivy Bridge */
	{ .pebs_format = 1,
	  .lbr_depth = 16,
	  .lbr_format = UNSURE,
	  .models = { 26, 30, 31, 46, 37, 44, 47, 42, 45, 58, 62 } },
	/* Silvermont, Airmont */
	{ .pebs_format = 2,
	  .lbr_depth = 8,
	  .lbr_format = UNSURE,
	  .models = { 55, 74, 77, 76, 90 } },
	/* Haswell, Broadwell */
	{ .pebs_format = 2,
	  .lbr_depth = 16,
	  .lbr_format = UNSURE,
	  .models = { 60, 63, 69, 70, 61, 71, 79, 86 } },
	/* Goldmont and Goldmont Plus; Skylake to Comet Lake */
	{ .pebs_format = 3,
	  .lbr_depth = 32,
	  .lbr_format = UNSURE,
	  .models = { 92, 95, 122, 78, 94, 85, 142, 158, 165, 166 } },
	/* Ice Lake to Rocket Lake; Tremont */
	{ .pebs_format = 4,
	  .lbr_depth = 32,
	  .lbr_format = UNSURE,
	  .models = { 106, 108, 125, 126, 140, 141, 167, 134, 150, 156 } },
	/* Sapphire Rapids, Emerald Rapids */
	{ .pebs_format = 4, .lbr_depth = 32, .lbr_format = ARCHITECTURAL, .models = { 143, 207 } },
	/* Alder Lake to Meteor Lake; Granite Rapids, Sierra Forest */
	{ .pebs_format = UNSURE,
	  .lbr_depth = 32,
	  .lbr_format = ARCHITECTURAL,
	  .models = { 151, 154, 190, 183, 186, 191, 170, 172, 173, 174, 175 } },
	/* Lunar Lake, Arrow Lake */
	{ .pebs_format = 6,
	  .lbr_depth = 32,
	  .lbr_format = ARCHITECTURAL,
	  .models = { 189, 197, 198 } },
	/* Clearwater Forest */
	{ .pebs_format = ARCHITECTURAL,
	  .lbr_depth = UNSURE,
	  .lbr_format = ARCHITECTURAL,
	  .models = { 221 } },
};

static void infer(struct pebt_fact *fact, int value)
{
	if (fact->origin == PEBT_UNKNOWN && value != UNSURE)
		*fact = (struct pebt_fact){ .value = (uint64_t)value, .origin = PEBT_INFERRED };
}

static bool has_vendor(const struct pebt_cpu *cpu, const char *vendor)
{
	return cpu->vendor && strcmp(cpu->vendor, vendor) == 0;
}

static bool is_one_of(const struct pebt_cpu *cpu, const uint8_t *intel_models, size_t count)
{
	return has_vendor(cpu, "GenuineIntel") && cpu->family.value == INTEL_CORE_FAMILY &&
	       cpu->model.value && cpu->model.value <= UINT8_MAX &&
	       memchr(intel_models, (int)cpu->model.value, count);
}

static const struct generation *generation_of(const struct pebt_cpu *cpu)
{
	for (size_t i = 0; i < COUNT_OF(generations); i++)
		if (is_one_of(cpu, generations[i].models, sizeof(generations[i].models)))
			return &generations[i];
	return NULL;
}

void cpu_infer_facts(struct pebt_cpu *cpu)
{
	const struct generation *generation = generation_of(cpu);

	if (!generation)
		return;
	infer(&cpu->pebs_format, generation->pebs_format);
	infer(&cpu->lbr_depth, generation->lbr_depth);
	infer(&cpu->lbr_format, generation->lbr_format);
}

/* Intel's cores gained it in the same generation as the architectural LBR. */
bool cpu_lacks_instruction_latency(const struct pebt_cpu *cpu)
{
	const struct generation *generation = generation_of(cpu);

	return generation && generation->lbr_format != ARCHITECTURAL;
}

bool cpu_lacks_retire_latency(const struct pebt_cpu *cpu)
{
	/* Sapphire Rapids, Emerald Rapids, Alder Lake and Raptor Lake */
	static const uint8_t models[] = { 143, 207, 151, 154, 190, 183, 186, 191 };

	return has_vendor(cpu, "AuthenticAMD") || cpu_lacks_instruction_latency(cpu) ||
	       is_one_of(cpu, models, sizeof(models));
}
