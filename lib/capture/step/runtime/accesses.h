/* SPDX-License-Identifier: MIT */
/*
 * The entries that tell of memory accesses, for --model. Translated code has no free register to
 * work an address out in. So it puts a register's value beside the trail, and a displacement into
 * the entry. They are joined when the entry leaves the trail.
 */
#ifndef CAPTURE_STEP_RUNTIME_ACCESSES_H
#define CAPTURE_STEP_RUNTIME_ACCESSES_H

#include "capture/step/runtime/protocol.h"

enum access_use {
	ACCESS_LOAD,
	ACCESS_STORE,
	ACCESS_PREFETCH,
	/* The address is the end of what the last string went through. A size of 2 means a store.
	 */
	ACCESS_STRING,
};

/* The low half of `what` has the displacement, or once it is joined the top of the address. */
enum {
	ACCESS_INSTRUCTION_SHIFT = 16,
	ACCESS_USE_SHIFT = 23,
	ACCESS_SIZE_SHIFT = 25, /* of its logarithm */

	/* Such a trail is short, which leaves its second half for the registers. */
	ACCESS_TRAIL_LIMIT = 3 << 9,
	ACCESS_REGISTERS = TRAIL_ENTRIES / 2,
};

static inline uint32_t access_what(uint32_t instruction, enum access_use use, uint32_t size_bits)
{
	return (uint32_t)TRAIL_ACCESS << TRAIL_KIND_SHIFT |
	       instruction << ACCESS_INSTRUCTION_SHIFT | (uint32_t)use << ACCESS_USE_SHIFT |
	       size_bits << ACCESS_SIZE_SHIFT;
}

static inline bool is_access(struct trail_entry entry)
{
	return entry.what >> TRAIL_KIND_SHIFT == TRAIL_ACCESS;
}

/* Its number in the fragment. */
static inline uint32_t access_instruction(struct trail_entry entry)
{
	return entry.what >> ACCESS_INSTRUCTION_SHIFT & 0x7f;
}

static inline enum access_use access_use(struct trail_entry entry)
{
	return (enum access_use)(entry.what >> ACCESS_USE_SHIFT & 3);
}

static inline bool is_string_access(struct trail_entry entry)
{
	return is_access(entry) && access_use(entry) == ACCESS_STRING;
}

static inline uint32_t access_size(struct trail_entry entry)
{
	return 1U << (entry.what >> ACCESS_SIZE_SHIFT & 7);
}

/* Of one that has been joined. */
static inline uint64_t access_address(struct trail_entry entry)
{
	return (uint64_t)(uint16_t)entry.what << 32 | entry.detail;
}

/* Of one that is still in the trail. */
static inline uint64_t access_address_in_trail(const struct trail_entry *entry)
{
	uint64_t base;

	__builtin_memcpy(&base, entry + ACCESS_REGISTERS, sizeof(base));
	return base + (uint64_t)(int16_t)entry->what;
}

/* An entry of any kind, as it is once it has left the trail. It takes no branch. */
static inline struct trail_entry entry_joined(const struct trail_entry *entry)
{
	uint64_t address = access_address_in_trail(entry), word;
	struct trail_entry joined;

	__builtin_memcpy(&word, entry, sizeof(word));
	word ^= (word ^ (address << 32 | address >> 32)) & 0xffffffff0000ffff &
		-(uint64_t)is_access(*entry);
	__builtin_memcpy(&joined, &word, sizeof(word));
	return joined;
}

/*
 * Joins the entries into `out`, and gives their number. Most accesses are to the line that their
 * set of the first cache had last. Those change nothing there, so this leaves them out.
 */
uint32_t accesses_filter(const struct trail_entry *trail, uint32_t count, uint32_t set_count,
			 struct trail_entry *out);

#endif
