/* SPDX-License-Identifier: MIT */
/* Puts the rows of a table in order. Unlike events are never summed or ranked together. */
#ifndef ANALYSIS_RANKING_H
#define ANALYSIS_RANKING_H

#include "analysis/identity.h"
#include "analysis/tally.h"
#include "base/sort.h"

/* The rows of one kind of event. */
struct ranking {
	const struct pebt_event *event;
	uint64_t place; /* of that event, among those of all the recordings */
	struct tally total;
	size_t distinct;
	u32_array top;
};

typedef ARRAY(struct ranking) ranking_list;

/* What a row is ranked by: the first two falling, and then the places rising. */
struct contender {
	uint32_t event_kind;
	uint64_t score;
	struct tally tally; /* its weight breaks ties */
	struct {
		const char *path;
		uint64_t number;
	} places[2];
	bool is_hidden;
};

struct contest {
	size_t rows;
	size_t top; /* 0 for all */
	void (*describe)(const void *context, uint32_t row, struct contender *contender);
	const void *context;
};

/*
 * Gives a ranking for each kind of event. The order depends only on what the rows show, never on
 * their numbers. False when memory runs out.
 */
bool rank(const struct contest *contest, const struct identities *identities,
	  ranking_list *rankings);

/* A score that rises with a ratio. One with no `whole` is the lowest. */
uint64_t ratio_score(uint64_t part, uint64_t whole);

void rankings_free(ranking_list *rankings);

#endif
