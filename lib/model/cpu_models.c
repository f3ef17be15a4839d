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
	{ 0, 4, UNSURE, { 15, 22, 23, 29 } },
	/* Bonnell, Saltwell */
	{ 0, 8, UNSURE, { 28, 38, 39, 53, 54 } },
	/* Nehalem to Ivy Bridge */
	{ 1, 16, UNSURE, { 26, 30, 31, 46, 37, 44, 47, 42, 45, 58, 62 } },
	/* Silvermont, Airmont */
	{ 2, 8, UNSURE, { 55, 74, 77, 76, 90 } },
	/* Haswell, Broadwell */
	{ 2, 16, UNSURE, { 60, 63, 69, 70, 61, 71, 79, 86 } },
	/* Goldmont and Goldmont Plus; Skylake to Comet Lake */
	{ 3, 32, UNSURE, { 92, 95, 122, 78, 94, 85, 142, 158, 165, 166 } },
	/* Ice Lake to Rocket Lake; Tremont */
	{ 4, 32, UNSURE, { 106, 108, 125, 126, 140, 141, 167, 134, 150, 156 } },
	/* Sapphire Rapids, Emerald Rapids */
	{ 4, 32, ARCHITECTURAL, { 143, 207 } },
	/* Alder Lake to Meteor Lake; Granite Rapids, Sierra Forest */
	{ UNSURE, 32, ARCHITECTURAL, { 151, 154, 190, 183, 186, 191, 170, 172, 173, 174, 175 } },
	/* Lunar Lake, Arrow Lake */
	{ 6, 32, ARCHITECTURAL, { 189, 197, 198 } },
	/* Clearwater Forest */
	{ ARCHITECTURAL, UNSURE, ARCHITECTURAL, { 221 } },
};

static void infer(struct pebt_fact *fact, int value)
{
	if (fact->origin == PEBT_UNKNOWN && value != UNSURE)
		*fact = (struct pebt_fact){ (uint64_t)value, PEBT_INFERRED };
}

void cpu_infer_facts(struct pebt_cpu *cpu)
{
	if (!cpu->vendor || strcmp(cpu->vendor, "GenuineIntel") != 0 ||
	    cpu->family.value != INTEL_CORE_FAMILY || !cpu->model.value ||
	    cpu->model.value > UINT8_MAX)
		return;
	for (size_t i = 0; i < COUNT_OF(generations); i++) {
		const struct generation *generation = &generations[i];

		if (!memchr(generation->models, (int)cpu->model.value, sizeof(generation->models)))
			continue;
		infer(&cpu->pebs_format, generation->pebs_format);
		infer(&cpu->lbr_depth, generation->lbr_depth);
		infer(&cpu->lbr_format, generation->lbr_format);
	}
}
