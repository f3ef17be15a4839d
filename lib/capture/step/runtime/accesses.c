/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/accesses.h"

enum {
	MOST_SETS = 64
};

#define KIND_AND_USE (~(uint32_t)TRAIL_VALUE_MASK | 3U << ACCESS_USE_SHIFT)

/*
 * With fewer sets than the cache has, each stands for several, and its line is still the last of
 * its own set. Every entry comes through here, so no common branch depends on the program.
 */
uint32_t accesses_filter(const struct trail_entry *trail, uint32_t count, uint32_t set_count,
			 struct trail_entry *out)
{
	/* Entries that are no accesses use the second half. */
	uint64_t last_lines[2 * MOST_SETS] = { 0 };
	uint64_t mask = (set_count < MOST_SETS ? set_count : MOST_SETS) - 1;
	struct trail_entry *next = out;

	for (const struct trail_entry *entry = trail; entry < trail + count; entry++) {
		uint64_t address = access_address_in_trail(entry), first = address / CACHE_LINE,
			 last = (address + access_size(*entry) - 1) / CACHE_LINE;
		uint64_t is_other = !is_access(*entry), *lines = last_lines + is_other * MOST_SETS;
		uint64_t raw, joined, is_kept;

		/* The supervisor puts a whole string's lines into the cache, unseen from here. */
		if (__builtin_expect((entry->what & KIND_AND_USE) ==
					     access_what(0, ACCESS_STRING, 0),
				     false)) {
			__builtin_memset(last_lines, 0, sizeof(last_lines) / 2);
			*next++ = entry_joined(entry);
			continue;
		}
		__builtin_memcpy(&raw, entry, sizeof(raw));
		joined = address << 32 | (entry->what & ~0xffffU) | (uint16_t)(address >> 32);
		joined ^= (joined ^ raw) & -is_other;
		__builtin_memcpy(next, &joined, sizeof(joined));
		is_kept = is_other | (lines[first & mask] != last);
		lines[first & mask] = first;
		lines[last & mask] = last;
		next += is_kept;
	}
	return (uint32_t)(next - out);
}
