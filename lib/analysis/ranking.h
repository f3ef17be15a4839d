/* SPDX-License-Identifier: MIT */
/* Puts the rows of a table in order. Unlike events are never summed or ranked together. */
#ifndef ANALYSIS_RANKING_H
#define ANALYSIS_RANKING_H

#include "base/sort.h"
#include "model/tally.h"
#include "query/naming/identity.h"

/* The rows of one kind of event. */
struct ranking {
	const struct pebt_event *event;
	uint32_t event_kind;
	struct tally total;
	size_t distinct;
	u32_array top;
	u64_array weights; /* parallel to those */
};

typedef ARRAY(struct ranking) ranking_list;

/* Rows are ranked within `event_kind`: by falling score, then falling weight, then rising names. */
struct rank_key {
	uint32_t event_kind;
	uint64_t score;
	struct tally tally; /* its weight breaks ties */
	struct {
		const char *path;
		uint64_t number;
	} names[2];
	bool shows_score; /* as its weight, in place of its tally's */
	bool is_hidden;
};

typedef void row_describer(const void *context, uint32_t row, struct rank_key *rank_key);

/*
 * Gives a ranking for each kind of event, with its `top` rows, or all if that is 0. The order
 * depends only on what the rows show, never on their numbers. False when memory runs out.
 */
bool rank(ranking_list *rankings, const struct identities *identities, size_t rows, size_t top,
	  row_describer *describe, const void *context);

/* A score that rises with a value, which must not be negative. It is lowest for NAN. */
uint64_t real_score(double value);

/* A score that rises with `part` / `whole`. It is lowest when `whole` is 0. */
uint64_t ratio_score(uint64_t part, uint64_t whole);

void rankings_free(ranking_list *rankings);

/* The sum of the totals of all kinds of event. */
struct tally rankings_total(const ranking_list *rankings);

#endif
