/* SPDX-License-Identifier: MIT */
/* Distinct branches and their tallies. A zeroed table is empty. */
#ifndef QUERY_COUNTS_BRANCH_TABLE_H
#define QUERY_COUNTS_BRANCH_TABLE_H

#include "base/key_table.h"
#include "format/read/batch_counts.h"
#include "query/counts/packed_tally.h"
#include "query/naming/symbolizer.h"

struct branch {
	uint32_t event_kind;
	struct location from, to;
};

struct branch_tally {
	struct tally tally;
	bool resumes;   /* it returns from the kernel */
	uint64_t ended; /* the weight of the ranges that end at its source */
};

struct packed_branch {
	struct packed_tally tally;
	uint64_t ended : 63;
	uint64_t resumes : 1;
};

struct branch_table {
	struct key_table keys;
	ARRAY(struct packed_branch) packed;
	wide_tallies wide;
};

static inline size_t branch_table_count(const struct branch_table *table)
{
	return table->packed.count;
}

static inline struct branch_tally branch_table_sums(const struct branch_table *table, size_t number)
{
	const struct packed_branch *packed = &table->packed.items[number];

	return (struct branch_tally){ .tally = unpack_tally(packed->tally, &table->wide),
				      .resumes = packed->resumes,
				      .ended = packed->ended };
}

static inline struct tally branch_table_tally(const struct branch_table *table, size_t number)
{
	return branch_table_sums(table, number).tally;
}

/* Touches only that branch, so threads may add to different ones. False if its tally has no room.
 */
static ALWAYS_INLINE bool branch_table_add_in_place(const struct branch_table *table, size_t number,
						    const struct branch_tally *more)
{
	struct packed_branch *sum = &table->packed.items[number];

	if (!packed_tally_add_in_place(&sum->tally, &table->wide, &more->tally))
		return false;
	sum->ended = min_u64(saturating_add(sum->ended, more->ended), INT64_MAX) & INT64_MAX;
	sum->resumes |= more->resumes;
	return true;
}

/* False when memory runs out. */
static ALWAYS_INLINE bool branch_table_add_to(struct branch_table *table, size_t number,
					      const struct branch_tally *more)
{
	return branch_table_add_in_place(table, number, more) ||
	       (packed_tally_widen(&table->packed.items[number].tally, &table->wide) &&
		branch_table_add_in_place(table, number, more));
}

static ALWAYS_INLINE void branch_table_prefetch(const struct branch_table *table, size_t number)
{
	__builtin_prefetch(&table->packed.items[number], 1);
}

/*
 * Finds or adds at most KEY_GROUP_SIZE branches, and stores their numbers. False when memory runs
 * out.
 */
bool branch_table_number(struct branch_table *table, const struct branch *branches, size_t count,
			 uint32_t *numbers);

/* Adds to a branch, which may be new. Gives its number, or KEY_NONE when memory runs out. */
uint32_t branch_table_add(struct branch_table *table, struct branch branch,
			  const struct branch_tally *more);

/* Gives a branch's number, or KEY_NONE. */
uint32_t branch_table_find(const struct branch_table *table, struct branch branch);

/* The same for at most KEY_GROUP_SIZE branches, whose cache misses overlap. */
void branch_table_find_group(const struct branch_table *table, const struct branch *branches,
			     size_t count, uint32_t *numbers);

struct branch branch_table_branch(const struct branch_table *table, size_t number);

/*
 * Adds every branch of one table to another, with its source and target replaced by what `move`
 * returns. Unless `numbers` is NULL, each branch's new number is appended to it.
 */
bool branch_table_regroup(const struct branch_table *from, struct branch_table *to,
			  struct location (*move)(void *context, struct location location),
			  void *context, u32_array *numbers);

/* The sum of the counts of all branches. */
uint64_t branch_table_total(const struct branch_table *table);

void branch_table_free(struct branch_table *table);

#endif
