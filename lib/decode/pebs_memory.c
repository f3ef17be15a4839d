/* SPDX-License-Identifier: MIT */
#include "decode/pebs_memory.h"

#include "model/data_source.h"

struct source {
	uint8_t level; /* as memory_level_name() takes it */
	uint8_t snoop;
};

#define REMOTE(level) ((level) | LEVEL_IS_REMOTE)

static const struct source sandy_bridge[16] = {
	{ LEVEL_L3 | LEVEL_IS_MISSED },
	{ LEVEL_L1, SNOOP_NONE },
	{ LEVEL_FILL_BUFFER, SNOOP_NONE },
	{ LEVEL_L2, SNOOP_NONE },
	{ LEVEL_L3, SNOOP_NONE },
	{ LEVEL_L3, SNOOP_MISS },
	{ LEVEL_L3, SNOOP_HIT },
	{ LEVEL_L3, SNOOP_MODIFIED },
	{ REMOTE(LEVEL_ANY_CACHE), SNOOP_HIT },
	{ REMOTE(LEVEL_ANY_CACHE), SNOOP_MODIFIED },
	{ LEVEL_RAM, SNOOP_HIT },
	{ REMOTE(LEVEL_RAM), SNOOP_HIT },
	{ LEVEL_RAM, SNOOP_MISS },
	{ REMOTE(LEVEL_RAM), SNOOP_MISS },
	{ LEVEL_IO, SNOOP_NONE },
	{ LEVEL_UNCACHED, SNOOP_NONE },
};

/* These four give only what differs from Sandy Bridge. */
static const struct source nehalem[16] = {
	[0x5] = { LEVEL_L3, SNOOP_HIT }, [0x6] = { LEVEL_L3, SNOOP_MODIFIED }
};

static const struct source skylake[16] = {
	[0x8] = { LEVEL_L4, SNOOP_HIT },
	[0x9] = { REMOTE(LEVEL_L4), SNOOP_HIT },
	[0xb] = { REMOTE(LEVEL_RAM), SNOOP_NONE },
	[0xc] = { REMOTE(LEVEL_ANY_CACHE), SNOOP_FORWARDED },
	[0xd] = { REMOTE(LEVEL_ANY_CACHE), SNOOP_MODIFIED },
};

static const struct source gracemont[16] = { [0x5] = { LEVEL_L3, SNOOP_HIT },
					     [0x6] = { LEVEL_L3, SNOOP_MODIFIED },
					     [0x8] = { LEVEL_L3, SNOOP_FORWARDED } };

static const struct source crestmont[16] = {
	[0x7] = { LEVEL_L3, SNOOP_FORWARDED },
	[0x8] = { LEVEL_L3, SNOOP_MODIFIED },
	[0xa] = { LEVEL_RAM, SNOOP_NONE },
	[0xb] = { REMOTE(LEVEL_RAM), SNOOP_NONE },
	[0xc] = { REMOTE(LEVEL_RAM), SNOOP_FORWARDED },
	[0xd] = { REMOTE(LEVEL_RAM), SNOOP_MODIFIED },
};

static const struct source lion_cove[] = {
	[0x0] = { LEVEL_L3 | LEVEL_IS_MISSED },
	[0x1] = { LEVEL_L1, SNOOP_NONE },
	[0x2] = { LEVEL_L1, SNOOP_NONE },
	[0x3] = { LEVEL_FILL_BUFFER, SNOOP_NONE },
	[0x5] = { LEVEL_L2, SNOOP_NONE },
	[0x6] = { LEVEL_L2_MISS_BUFFER, SNOOP_NONE },
	[0x8] = { LEVEL_L3, SNOOP_NONE },
	[0xc] = { LEVEL_L3, SNOOP_FORWARDED },
	[0xd] = { LEVEL_L3, SNOOP_MODIFIED },
	[0xf] = { LEVEL_L3 | LEVEL_IS_MISSED, SNOOP_MODIFIED },
	[0x10] = { LEVEL_MEMORY_SIDE_CACHE, SNOOP_NONE },
	[0x11] = { LEVEL_RAM, SNOOP_NONE },
};

/* The bits are their numbers in the word, or 0 where the core has none. */
static const struct layout {
	const struct source *changes;
	uint8_t tlb_miss_bit, locked_bit, data_block_bit, address_block_bit;
	bool has_pmem;
} layouts[CORE_UNKNOWN] = {
	[CORE_NEHALEM] = { nehalem },
	[CORE_WESTMERE] = { nehalem, 4, 5 },
	[CORE_SANDY_BRIDGE] = { sandy_bridge, 4, 5 },
	[CORE_HASWELL] = { sandy_bridge, 4, 5 },
	[CORE_SKYLAKE] = { skylake, 4, 5 },
	[CORE_SKYLAKE_SERVER] = { skylake, 4, 5, .has_pmem = true },
	[CORE_GOLDEN_COVE] = { skylake, 4, 5, 6, 7 },
	[CORE_SAPPHIRE_RAPIDS] = { skylake, 4, 5, 6, 7, true },
	[CORE_GRACEMONT] = { gracemont, 5, 4, 6 },
	[CORE_CRESTMONT] = { crestmont, 6, 5, 7 },
	[CORE_LION_COVE] = { NULL, 10, 11, 12, 13 },
};

static struct memory_flag bit_of(uint64_t word, unsigned bit)
{
	return (struct memory_flag){ bit, bit && word >> bit & 1 };
}

static struct source source_of(enum core_kind core, uint64_t word)
{
	const struct layout *layout = &layouts[core];
	struct source source;

	if (core == CORE_LION_COVE)
		return (uint8_t)word < sizeof(lion_cove) / sizeof(*lion_cove)
			       ? lion_cove[(uint8_t)word]
			       : (struct source){ 0 };
	/* Crestmont's code has a fifth bit, but no meaning is known for it. */
	if (core == CORE_CRESTMONT && word & 0x10)
		return (struct source){ 0 };
	source = layout->changes[word & 0xf].level ? layout->changes[word & 0xf]
						   : sandy_bridge[word & 0xf];
	if (layout->has_pmem && (source.level & LEVEL_NUMBER_MASK) == LEVEL_L4)
		source.level += LEVEL_PMEM - LEVEL_L4;
	return source;
}

uint64_t pebs_data_source(enum core_kind core, bool is_store, uint64_t word)
{
	const struct layout *layout = &layouts[core];
	struct source source = source_of(core, word);
	struct data_source access = { !is_store, is_store,
				      .misses_tlb = bit_of(word, layout->tlb_miss_bit),
				      .is_locked = bit_of(word, layout->locked_bit) };

	/*
	 * Before Golden Cove a store tells only whether it hit L1, and from Haswell on nothing
	 * else.
	 */
	if (is_store && core < CORE_GOLDEN_COVE) {
		source = (struct source){ word & 1 ? LEVEL_L1 : LEVEL_L1 | LEVEL_IS_MISSED };
		if (core >= CORE_HASWELL)
			access.misses_tlb = access.is_locked = (struct memory_flag){ 0 };
	}
	access.level = source.level;
	access.snoop = source.snoop;
	access.is_blocked_by_data = !is_store && bit_of(word, layout->data_block_bit).is_true;
	access.is_blocked_by_address = !is_store && bit_of(word, layout->address_block_bit).is_true;
	return data_source_encode(access);
}

void pebs_set_latency(struct pebt_sample *sample, enum core_kind core, uint64_t word)
{
	/* No latency has more than 32 bits, so a word that does is split. */
	bool is_split = core == CORE_UNKNOWN ? word >> 32 != 0 : core >= CORE_GOLDEN_COVE;

	sample->latency = is_split ? (uint16_t)(word >> 32) : (uint32_t)word;
	sample->instruction_latency = is_split ? (uint16_t)word : 0;
	sample->has |= (sample->latency ? PEBT_HAS_LATENCY : 0) |
		       (sample->instruction_latency ? PEBT_HAS_INSTRUCTION_LATENCY : 0);
}
