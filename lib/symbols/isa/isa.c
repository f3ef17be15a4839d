/* SPDX-License-Identifier: MIT */
#include "symbols/isa/isa.h"

#include "base/compiler.h"

enum {
	MAX_ALIGNMENT = 64,
	MAX_RUN_LENGTH = 1 << 16,
	MAX_HEAD_LENGTH = 6,
	MAX_NODES = 1 << 13,
	MAX_INSTRUCTIONS = INT16_MAX,
};

static const struct instruction_set *const sets[] = { &x86_64_set, &i386_set, &aarch64_set };

/* In a cache that is not empty: an instruction's number plus 1, or 0. */
static int find_head(const struct head_cache *cache, const uint8_t *bytes)
{
	int link = 0;

	do
		link = cache->heads.items[link].links[*bytes++];
	while (link > 0);
	return -link;
}

/* If memory runs out, the instruction is simply not cached. */
static void keep_head(struct head_cache *cache, const uint8_t *bytes,
		      const struct instruction *instruction)
{
	size_t length = instruction->head_length, node = 0;

	if (!length || length > MAX_HEAD_LENGTH || cache->heads.count + length > MAX_NODES ||
	    cache->instructions.count == MAX_INSTRUCTIONS || !array_extend(&cache->heads, 1))
		return;
	for (; length > 1; length--, bytes++) {
		if (!cache->heads.items[node].links[*bytes]) {
			if (!array_extend(&cache->heads, cache->heads.count + 1))
				return;
			cache->heads.items[node].links[*bytes] = (int16_t)(cache->heads.count - 1);
		}
		node = (size_t)cache->heads.items[node].links[*bytes];
	}
	if (array_append(&cache->instructions, *instruction))
		cache->heads.items[node].links[*bytes] = (int16_t) - (int)cache->instructions.count;
}

/* As the decode() of the instruction's set. */
static bool head_cache_decode(struct head_cache *cache, struct instruction *instruction,
			      size_t size)
{
	const uint8_t *bytes = instruction->bytes;
	uint64_t address = instruction->address;
	int known;

	if (size < MAX_INSTRUCTION_LENGTH)
		return instruction->set->decode(instruction, size);
	if (cache->set != instruction->set) {
		head_cache_free(cache);
		cache->set = instruction->set;
	}
	known = cache->instructions.count ? find_head(cache, bytes) : 0;
	if (known) {
		*instruction = cache->instructions.items[known - 1];
		instruction->bytes = bytes;
		instruction->address = address;
		if (instruction->is_direct)
			instruction->set->find_target(instruction);
		return true;
	}
	if (!instruction->set->decode(instruction, size))
		return false;
	keep_head(cache, bytes, instruction);
	return true;
}

void head_cache_free(struct head_cache *cache)
{
	array_free(&cache->heads);
	array_free(&cache->instructions);
}

static const struct instruction_set *set_of(uint32_t machine)
{
	for (size_t i = 0; i < COUNT_OF(sets); i++)
		if (sets[i]->machine == machine)
			return sets[i];
	return NULL;
}

bool isa_decodes(uint32_t machine)
{
	return set_of(machine) && set_of(machine)->decode;
}

uint8_t isa_least_length(uint32_t machine, const char *architecture)
{
	for (size_t i = 0; i < COUNT_OF(sets); i++)
		if (machine ? machine == sets[i]->machine
			    : architecture && strcmp(architecture, sets[i]->architecture) == 0)
			return sets[i]->least_length;
	return 1;
}

const char *isa_limits(void)
{
	return x86_64_set.decode ? " or is neither x86 nor AArch64"
				 : " (this pebt was built without Zydis)";
}

const struct plt_format *isa_plt_format(uint32_t machine)
{
	const struct instruction_set *set = set_of(machine);

	return set && set->plt.read_stub ? &set->plt : NULL;
}

struct code_walk code_walk_start(uint32_t machine, struct pebt_bytes code, struct span span)
{
	return (struct code_walk){ .set = isa_decodes(machine) ? set_of(machine) : NULL,
				   .rest = code,
				   .next = span.address,
				   .end = saturating_add(span.address, span.size) };
}

bool code_walk_next(struct code_walk *walk)
{
	struct instruction next = { .set = walk->set,
				    .bytes = walk->rest.data,
				    .address = walk->next };

	if (!walk->set || !walk->rest.size || walk->next >= walk->end ||
	    !(walk->cache ? head_cache_decode(walk->cache, &next, walk->rest.size)
			  : walk->set->decode(&next, walk->rest.size)))
		return false;
	walk->instruction = next;
	walk->rest = code_after(walk->rest, next.length);
	walk->next += next.length;
	return true;
}

struct instruction isa_decode(uint32_t machine, struct pebt_bytes code, uint64_t address)
{
	struct code_walk walk =
		code_walk_start(machine, code, (struct span){ .address = address, .size = 1 });

	code_walk_next(&walk);
	return walk.instruction;
}

struct instruction_text instruction_format(const struct instruction *instruction)
{
	return instruction->set ? instruction->set->format(instruction)
				: (struct instruction_text){ "" };
}

struct instruction_class instruction_classify(const struct instruction *instruction)
{
	return instruction->set->classify(instruction);
}

size_t isa_padding(uint32_t machine, struct pebt_bytes code)
{
	struct code_walk walk =
		code_walk_start(machine, code, (struct span){ .size = MAX_ALIGNMENT });

	while (code_walk_next(&walk))
		if (!walk.instruction.is_nop)
			return walk.instruction.address;
	return walk.next;
}

size_t isa_run_length(uint32_t machine, struct pebt_bytes code)
{
	struct code_walk walk =
		code_walk_start(machine, code, (struct span){ .size = MAX_RUN_LENGTH });

	while (code_walk_next(&walk) && instruction_continues(&walk.instruction))
		continue;
	return walk.next;
}

uint64_t isa_fingerprint(uint32_t machine, struct pebt_bytes code, struct span image)
{
	struct code_walk walk = code_walk_start(machine, code, ALL_ADDRESSES);

	return walk.set ? walk.set->fingerprint(walk, image) : 0;
}
