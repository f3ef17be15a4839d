/* SPDX-License-Identifier: MIT */
#include "capture/step/isa.h"

#include <cpuid.h>

#include "base/error.h"

/* In the order of struct cpuid_leaf. */
enum {
	EAX,
	ECX,
	EDX,
	EBX
};

#define EXTENDED UINT32_C(0x80000000)

enum {
	LEAF_FEATURES = 1,
	LEAF_CACHES = 4,
	LEAF_MORE_FEATURES = 7,
	LEAF_XSAVE = 0xd,
	XSAVE_COMPONENTS = 20,
	XSAVE_EXTENSIONS = bit_XSAVEOPT | bit_XSAVEC,

	/* FPU, TSC, CMPXCHG8B, CMOV, CLFLUSH, MMX, FXSR, SSE and SSE2. */
	BASELINE = 0x7888111,
	/* SYSCALL, NX, RDTSCP and 64-bit mode. */
	EXTENDED_BASELINE = 0x28100800,
	V2_FEATURES = bit_SSE3 | bit_SSSE3 | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT,
	V3_FEATURES =
		V2_FEATURES | bit_FMA | bit_MOVBE | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C,

	NEHALEM = 0x106a5,
	HASWELL = 0x306f2,
};

const char *isa_name(enum isa isa)
{
	return isa == ISA_V2 ? "x86-64-v2" : isa == ISA_V3 ? "x86-64-v3" : NULL;
}

/* C libraries choose how to copy memory by the sizes of the caches. */
static struct cpuid_leaf cache(uint32_t number, uint32_t level, uint32_t type, uint32_t ways,
			       uint32_t kibibytes)
{
	const uint32_t line = 64, self_initialising = 1 << 8;

	return (struct cpuid_leaf){ .leaf = LEAF_CACHES,
				    .subleaf = number,
				    .has_subleaves = true,
				    .registers = { [EAX] = self_initialising | level << 5 | type,
						   [EBX] = (ways - 1) << 22 | (line - 1),
						   [ECX] = kibibytes * 1024 / line / ways - 1 } };
}

static struct cpuid_leaf real_leaf(uint32_t leaf, uint32_t subleaf)
{
	struct cpuid_leaf real = { .leaf = leaf, .subleaf = subleaf, .has_subleaves = true };

	__get_cpuid_count(leaf, subleaf, &real.registers[EAX], &real.registers[EBX],
			  &real.registers[ECX], &real.registers[EDX]);
	return real;
}

static bool is_within_reach(const struct cpuid_leaf *leaf)
{
	struct cpuid_leaf real = real_leaf(leaf->leaf, 0);
	size_t word = leaf->leaf == LEAF_MORE_FEATURES ? EBX : ECX;

	return (leaf->leaf != LEAF_FEATURES && leaf->leaf != LEAF_MORE_FEATURES &&
		leaf->leaf != EXTENDED + 1) ||
	       !(leaf->registers[word] & ~real.registers[word]);
}

int isa_describe(enum isa isa, struct settings *settings, struct pebt_error *err)
{
	enum {
		DATA = 1,
		CODE,
		UNIFIED
	};
	bool is_v3 = isa == ISA_V3;
	const struct cpuid_leaf leaves[] = {
		{ .leaf = 0,
		  .registers = { LEAF_XSAVE, signature_INTEL_ecx, signature_INTEL_edx,
				 signature_INTEL_ebx } },
		/* One logical CPU, with lines of 64 bytes. */
		{ .leaf = LEAF_FEATURES,
		  .registers = { is_v3 ? HASWELL : NEHALEM, is_v3 ? V3_FEATURES : V2_FEATURES,
				 BASELINE, 0x10800 } },
		/* Descriptor 0xff says to look for the caches in LEAF_CACHES. */
		{ .leaf = 2, .registers = { 0xff01 } },
		cache(0, 1, DATA, 8, 32),
		cache(1, 1, CODE, 8, 32),
		cache(2, 2, UNIFIED, 8, 256),
		cache(3, 3, UNIFIED, 16, 8192),
		{ .leaf = LEAF_MORE_FEATURES,
		  .subleaf = 0,
		  .has_subleaves = true,
		  .registers = { [EBX] = is_v3 ? bit_BMI | bit_AVX2 | bit_BMI2 : 0 } },
		{ .leaf = EXTENDED, .registers = { EXTENDED + 1 } },
		{ .leaf = EXTENDED + 1,
		  .registers = { [ECX] = bit_LAHF_LM | (is_v3 ? bit_LZCNT : 0),
				 [EDX] = EXTENDED_BASELINE } },
	};

	for (size_t i = 0; isa != ISA_NATIVE && i < COUNT_OF(leaves); i++) {
		if (!is_within_reach(&leaves[i]))
			return error_set(err, PEBT_EUNSUPPORTED,
					 "this CPU lacks instructions of %s", isa_name(isa));
		settings->cpuid_leaves[settings->cpuid_leaf_count++] = leaves[i];
	}
	/* XSAVE writes the real CPU's state, so the sizes must be the real ones. */
	for (uint32_t component = 0; is_v3 && component < XSAVE_COMPONENTS; component++) {
		struct cpuid_leaf real = real_leaf(LEAF_XSAVE, component);

		if (component == 1)
			real.registers[EAX] &= XSAVE_EXTENSIONS;
		settings->cpuid_leaves[settings->cpuid_leaf_count++] = real;
	}
	return 0;
}
