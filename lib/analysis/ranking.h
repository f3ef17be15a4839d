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
	uint64_t position; /* of that event, among those of all the recordings */
	struct tally total;
	size_t distinct;
	u32_array top;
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
	bool is_hidden;
};

struct ranking_request {
	size_t rows;
	size_t top; /* 0 for all */
	void (*describe)(const void *context, uint32_t row, struct rank_key *rank_key);
	const void *context;
};

/*
 * Gives a ranking for each kind of event. The order depends only on what the rows show, never on
 * their numbers. False when memory runs out.
 */
bool rank(const struct ranking_request *ranking_request, const struct identities *identities,
	  ranking_list *rankings);

/* A score that rises with `part` / `whole`. It is lowest when `whole` is 0. */
uint64_t ratio_score(uint64_t part, uint64_t whole);

void rankings_free(ranking_list *rankings);

/* The sum of the totals of all kinds of event. */
struct tally rankings_total(const ranking_list *rankings);

#endif
