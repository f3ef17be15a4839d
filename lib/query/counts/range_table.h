/* SPDX-License-Identifier: MIT */
/* Distinct ranges, with their tallies and the histograms of their cycles. Zeroed, it is empty. */
#ifndef QUERY_COUNTS_RANGE_TABLE_H
#define QUERY_COUNTS_RANGE_TABLE_H

#include "base/histograms.h"
#include "base/key_table.h"
#include "query/counts/packed_tally.h"

struct range {
	uint64_t start;  /* an offset in the object of the branch's source */
	uint32_t branch; /* the branch that ends the range, by its number in a branch table */
	/*
	 * The number of the preceding branch plus 1; 0 without `with_origins`, or for
	 * an artefact.
	 */
	unsigned origin : 31;
	bool resumes : 1; /* it starts at a return from the kernel */
	struct tally tally;
};

struct packed_range {
	uint64_t start;
	uint32_t branch;
	unsigned origin : 31;
	bool resumes : 1;
	struct packed_tally tally;
};

struct range_table {
	ARRAY(struct packed_range) packed;
	wide_tallies wide;
	struct histograms cycles;

	/* Most branches end one range only, which so needs no hashing. */
	u32_array firsts; /* by branch: its first range plus 1, or 0 */
	struct key_table other_keys;
	u32_array others;
};

static inline size_t range_table_count(const struct range_table *table)
{
	return table->packed.count;
}

static inline struct range range_table_range(const struct range_table *table, size_t number)
{
	const struct packed_range *packed = &table->packed.items[number];

	return (struct range){ .start = packed->start,
			       .branch = packed->branch,
			       .origin = packed->origin,
			       .resumes = packed->resumes,
			       .tally = unpack_tally(packed->tally, &table->wide) };
}

/* Makes room for the ranges of so many branches. False when memory runs out. */
static inline bool range_table_expect(struct range_table *table, size_t branches)
{
	return array_extend(&table->firsts, branches);
}

/* Gives the range's number, or KEY_NONE when memory runs out. */
uint32_t range_table_add(struct range_table *table, const struct range *range);
/* For a range that is not its branch's first. KEY_NONE if it is new. */
uint32_t range_table_find_other(const struct range_table *table, const struct range *range);

static ALWAYS_INLINE uint32_t range_table_find(const struct range_table *table,
					       const struct range *range)
{
	uint32_t number = table->firsts.items[range->branch] - 1;
	const struct packed_range *first = number == KEY_NONE ? NULL : &table->packed.items[number];

	return !first || (first->start == range->start && first->origin == range->origin &&
			  first->resumes == range->resumes)
		       ? number
		       : range_table_find_other(table, range);
}

/* As branch_table_add_in_place(). Gives its number, or KEY_NONE if it is new or has no room. */
static ALWAYS_INLINE uint32_t range_table_add_in_place(const struct range_table *table,
						       const struct range *range)
{
	uint32_t number = range_table_find(table, range);

	return number != KEY_NONE && packed_tally_add_in_place(&table->packed.items[number].tally,
							       &table->wide, &range->tally)
		       ? number
		       : KEY_NONE;
}

/* For a branch that is to come later, and one that is to come sooner. */
static ALWAYS_INLINE void range_table_prefetch(const struct range_table *table, uint32_t later,
					       uint32_t sooner)
{
	uint32_t first = table->firsts.items[sooner];

	__builtin_prefetch(&table->firsts.items[later]);
	if (first) {
		__builtin_prefetch(&table->packed.items[first - 1], 1);
		__builtin_prefetch(&table->packed.items[first - 1].tally, 1);
	}
}

/* Gives each branch the number that `numbers` has for it. Call after range_table_finish(). */
void range_table_renumber(struct range_table *table, const u32_array *numbers);

/* Frees what only adding needs. */
void range_table_finish(struct range_table *table);

void range_table_free(struct range_table *table);

#endif
