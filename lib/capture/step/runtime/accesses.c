/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/accesses.h"

#include "base/compiler.h"
#include "base/numbers.h"

enum {
	MOST_SETS = 64,
	/* The bits of `what` from here up tell an entry's kind, and an access's use and size. */
	FORM_SHIFT = ACCESS_USE_SHIFT,
	FORM_COUNT = 1 << (32 - FORM_SHIFT),
	FIRST_ACCESS_FORM = TRAIL_ACCESS << (TRAIL_KIND_SHIFT - FORM_SHIFT),
};

/* A string seems to leave its line, so that one test finds both kinds of rare access. */
#define USES(reach) reach, reach, reach, CACHE_LINE

/* By form: the distance from an access's first byte to its last. */
static const uint8_t reaches[FORM_COUNT] = {
	[FIRST_ACCESS_FORM] = USES(0), USES(1), USES(3), USES(7), USES(15), USES(31), USES(63)
};

/* Every entry comes through here, so no common branch depends on the program. */
static ALWAYS_INLINE bool must_keep(uint64_t last_lines[MOST_SETS + 1], uint64_t set_mask,
				    const struct trail_entry *entry)
{
	uint64_t address = access_address_in_trail(entry), line = address / CACHE_LINE,
		 set = line & set_mask, before;

	if (UNLIKELY((address ^ (address + reaches[entry->what >> FORM_SHIFT])) >= CACHE_LINE)) {
		/* The supervisor puts all of a string's lines into the cache. */
		if (access_use(*entry) == ACCESS_STRING)
			__builtin_memset(last_lines, 0, MOST_SETS * sizeof(*last_lines));
		last_lines[set] = last_lines[(set + 1) & set_mask] = 0;
		return true;
	}
	/* Any other entry gets a line of its own. Compilers would make a branch of this. */
	__asm__("cmpl %[first_access], %[what]; cmovb %[entry], %[line]; cmovb %[other_set], %[set]"
		: [line] "+&r"(line), [set] "+&r"(set)
		: [what] "r"(entry->what), [entry] "r"(entry), [other_set] "r"((uint64_t)MOST_SETS),
		  [first_access] "i"((uint32_t)TRAIL_ACCESS << TRAIL_KIND_SHIFT)
		: "cc");
	before = last_lines[set];
	last_lines[set] = line;
	return before != line;
}

/* The entries are chosen first, since a store whose place depends on a set holds up the next load.
 */
uint32_t accesses_filter(const struct trail_entry *trail, uint32_t count, uint32_t set_count,
			 struct trail_entry *out)
{
	/* With fewer sets than the cache has, each stands for several. Other entries use the last.
	 */
	uint64_t last_lines[MOST_SETS + 1] = { 0 };
	uint64_t set_mask = min_u64(set_count, MOST_SETS) - 1;
	uint32_t kept = 0;

	for (const struct trail_entry *group = trail, *end = trail + count; group < end;
	     group += 64) {
		uint64_t chosen = 0, bit = 1;

		for (const struct trail_entry *entry = group,
					      *last = group + min_u64((size_t)(end - group), 64);
		     entry < last; entry++, bit *= 2)
			chosen |= bit & -(uint64_t)must_keep(last_lines, set_mask, entry);
		for (; chosen; chosen &= chosen - 1)
			out[kept++] = entry_joined(&group[__builtin_ctzll(chosen)]);
	}
	return kept;
}
