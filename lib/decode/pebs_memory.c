/* SPDX-License-Identifier: MIT */
/* The data source and latency of a PEBS record, whose meaning depends on the type of core. */
#include "decode/pebs.h"

#include "model/data_source.h"

struct source {
	uint8_t level; /* as memory_level_name() takes it */
	uint8_t snoop;
};

#define REMOTE(level) ((level) | LEVEL_IS_REMOTE)

static const struct source sandy_bridge[16] = {
	{ .level = LEVEL_L3 | LEVEL_IS_MISSED },
	{ .level = LEVEL_L1, .snoop = SNOOP_NONE },
	{ .level = LEVEL_FILL_BUFFER, .snoop = SNOOP_NONE },
	{ .level = LEVEL_L2, .snoop = SNOOP_NONE },
	{ .level = LEVEL_L3, .snoop = SNOOP_NONE },
	{ .level = LEVEL_L3, .snoop = SNOOP_MISS },
	{ .level = LEVEL_L3, .snoop = SNOOP_HIT },
	{ .level = LEVEL_L3, .snoop = SNOOP_MODIFIED },
	{ .level = REMOTE(LEVEL_ANY_CACHE), .snoop = SNOOP_HIT },
	{ .level = REMOTE(LEVEL_ANY_CACHE), .snoop = SNOOP_MODIFIED },
	{ .level = LEVEL_RAM, .snoop = SNOOP_HIT },
	{ .level = REMOTE(LEVEL_RAM), .snoop = SNOOP_HIT },
	{ .level = LEVEL_RAM, .snoop = SNOOP_MISS },
	{ .level = REMOTE(LEVEL_RAM), .snoop = SNOOP_MISS },
	{ .level = LEVEL_IO, .snoop = SNOOP_NONE },
	{ .level = LEVEL_UNCACHED, .snoop = SNOOP_NONE },
};

/* These four give only what differs from Sandy Bridge. */
static const struct source nehalem[16] = { [0x5] = { .level = LEVEL_L3, .snoop = SNOOP_HIT },
					   [0x6] = { .level = LEVEL_L3, .snoop = SNOOP_MODIFIED } };

static const struct source skylake[16] = {
	[0x8] = { .level = LEVEL_L4, .snoop = SNOOP_HIT },
	[0x9] = { .level = REMOTE(LEVEL_L4), .snoop = SNOOP_HIT },
	[0xb] = { .level = REMOTE(LEVEL_RAM), .snoop = SNOOP_NONE },
	[0xc] = { .level = REMOTE(LEVEL_ANY_CACHE), .snoop = SNOOP_FORWARDED },
	[0xd] = { .level = REMOTE(LEVEL_ANY_CACHE), .snoop = SNOOP_MODIFIED },
};

static const struct source gracemont[16] = { [0x5] = { .level = LEVEL_L3, .snoop = SNOOP_HIT },
					     [0x6] = { .level = LEVEL_L3, .snoop = SNOOP_MODIFIED },
					     [0x8] = { .level = LEVEL_L3,
						       .snoop = SNOOP_FORWARDED } };

static const struct source crestmont[16] = {
	[0x7] = { .level = LEVEL_L3, .snoop = SNOOP_FORWARDED },
	[0x8] = { .level = LEVEL_L3, .snoop = SNOOP_MODIFIED },
	[0xa] = { .level = LEVEL_RAM, .snoop = SNOOP_NONE },
	[0xb] = { .level = REMOTE(LEVEL_RAM), .snoop = SNOOP_NONE },
	[0xc] = { .level = REMOTE(LEVEL_RAM), .snoop = SNOOP_FORWARDED },
	[0xd] = { .level = REMOTE(LEVEL_RAM), .snoop = SNOOP_MODIFIED },
};

static const struct source lion_cove[] = {
	[0x0] = { .level = LEVEL_L3 | LEVEL_IS_MISSED },
	[0x1] = { .level = LEVEL_L1, .snoop = SNOOP_NONE },
	[0x2] = { .level = LEVEL_L1, .snoop = SNOOP_NONE },
	[0x3] = { .level = LEVEL_FILL_BUFFER, .snoop = SNOOP_NONE },
	[0x5] = { .level = LEVEL_L2, .snoop = SNOOP_NONE },
	[0x6] = { .level = LEVEL_L2_MISS_BUFFER, .snoop = SNOOP_NONE },
	[0x8] = { .level = LEVEL_L3, .snoop = SNOOP_NONE },
	[0xc] = { .level = LEVEL_L3, .snoop = SNOOP_FORWARDED },
	[0xd] = { .level = LEVEL_L3, .snoop = SNOOP_MODIFIED },
	[0xf] = { .level = LEVEL_L3 | LEVEL_IS_MISSED, .snoop = SNOOP_MODIFIED },
	[0x10] = { .level = LEVEL_MEMORY_SIDE_CACHE, .snoop = SNOOP_NONE },
	[0x11] = { .level = LEVEL_RAM, .snoop = SNOOP_NONE },
};

/* Each *_bit is a bit's position in the data source word, or 0 if the core has no such bit. */
static const struct layout {
	const struct source *changes;
	uint8_t tlb_miss_bit, locked_bit, data_block_bit, address_block_bit;
	bool has_pmem;
} layouts[CORE_UNKNOWN] = {
	[CORE_NEHALEM] = { .changes = nehalem },
	[CORE_WESTMERE] = { .changes = nehalem, .tlb_miss_bit = 4, .locked_bit = 5 },
	[CORE_SANDY_BRIDGE] = { .changes = sandy_bridge, .tlb_miss_bit = 4, .locked_bit = 5 },
	[CORE_HASWELL] = { .changes = sandy_bridge, .tlb_miss_bit = 4, .locked_bit = 5 },
	[CORE_SKYLAKE] = { .changes = skylake, .tlb_miss_bit = 4, .locked_bit = 5 },
	[CORE_SKYLAKE_SERVER] = { .changes = skylake,
				  .tlb_miss_bit = 4,
				  .locked_bit = 5,
				  .has_pmem = true },
	[CORE_GOLDEN_COVE] = { .changes = skylake,
			       .tlb_miss_bit = 4,
			       .locked_bit = 5,
			       .data_block_bit = 6,
			       .address_block_bit = 7 },
	[CORE_SAPPHIRE_RAPIDS] = { .changes = skylake,
				   .tlb_miss_bit = 4,
				   .locked_bit = 5,
				   .data_block_bit = 6,
				   .address_block_bit = 7,
				   .has_pmem = true },
	[CORE_GRACEMONT] = { .changes = gracemont,
			     .tlb_miss_bit = 5,
			     .locked_bit = 4,
			     .data_block_bit = 6 },
	[CORE_CRESTMONT] = { .changes = crestmont,
			     .tlb_miss_bit = 6,
			     .locked_bit = 5,
			     .data_block_bit = 7 },
	[CORE_LION_COVE] = { .changes = NULL,
			     .tlb_miss_bit = 10,
			     .locked_bit = 11,
			     .data_block_bit = 12,
			     .address_block_bit = 13 },
};

static struct memory_flag bit_of(uint64_t word, unsigned bit)
{
	return (struct memory_flag){ .is_known = bit, .is_true = bit && word >> bit & 1 };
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
	struct data_source access = { .is_load = !is_store,
				      .is_store = is_store,
				      .misses_tlb = bit_of(word, layout->tlb_miss_bit),
				      .is_locked = bit_of(word, layout->locked_bit) };

	/*
	 * Before Golden Cove, a store's level is only an L1 hit or miss. From Haswell on, it lacks
	 * the TLB and lock bits too.
	 */
	if (is_store && core < CORE_GOLDEN_COVE) {
		source = (struct source){ .level = word & 1 ? LEVEL_L1
							    : LEVEL_L1 | LEVEL_IS_MISSED };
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
	/* For an unknown core: no latency exceeds 32 bits, so a larger word holds two. */
	bool is_split = core == CORE_UNKNOWN ? word >> 32 != 0 : core >= CORE_GOLDEN_COVE;

	sample->latency = is_split ? (uint16_t)(word >> 32) : (uint32_t)word;
	sample->instruction_latency = is_split ? (uint16_t)word : 0;
	sample->has |= (sample->latency ? PEBT_HAS_LATENCY : 0) |
		       (sample->instruction_latency ? PEBT_HAS_INSTRUCTION_LATENCY : 0);
}
