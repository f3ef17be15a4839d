/* SPDX-License-Identifier: MIT */
/*
 * Chooses routes from a profile. A route follows the usual way through hot fragments, so that it
 * runs straight on where they would jump, and leaves their cold parts for its end.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_ROUTE_PLAN_H
#define CAPTURE_STEP_TRANSLATOR_ROUTE_PLAN_H

#include "base/bit_set.h"
#include "base/sort.h"
#include "capture/step/translator/code_records.h"

/* How often a fragment was left by one of its points for another. Neither is a stretch. */
struct flow {
	uint64_t count;
	uint32_t target;
	uint32_t point; /* its number in the fragment */
	uint32_t next;  /* another of that fragment's, plus 1 */
};

struct fragment_heat {
	uint64_t runs;
	uint64_t covered;    /* those of them that routes would have taken */
	uint32_t first_flow; /* plus 1 */
};

/* What one thread has run outside of routes. */
struct profile {
	ARRAY(struct fragment_heat) fragments; /* by id */
	ARRAY(struct flow) flows;
	sort_list warm;     /* the ids of those that a route may take in, by address */
	uint64_t threshold; /* the runs that are worth a route */
};

enum {
	MOST_ROUTE_SOURCES = 40,
	MOST_INLINED_CALLS = 2,
	MOST_GUESSES = 2,
	WARM_SHARE = 4, /* of the threshold */
};

/* Where a route begins, or a part of it that is still to be planned. */
struct opening {
	struct stretch stretch;
	double runs;
	uint64_t returns[MOST_INLINED_CALLS]; /* of the calls that the route has entered */
	uint32_t call_count, inlined_instructions;
	uint32_t guesses;
	uint32_t guessed[MOST_GUESSES]; /* targets that its indirect branch cannot have */
};

/* Set the members up to `context`. */
struct route_plan {
	const struct settings *settings;
	const struct code_records *records;
	struct profile *profile;
	const struct bit_set *heads; /* the fragments at which routes begin */
	/* False if the fragment cannot be in a route. */
	bool (*read)(void *context, uint32_t id, struct source_fragment *source);
	void *context;

	struct stretch stretches[MAX_PARCEL_FRAGMENTS];
	struct opening detours[MAX_PARCEL_FRAGMENTS];
	struct source_fragment sources[MOST_ROUTE_SOURCES];
	size_t count, detour_count, source_count, instructions, leg_instructions;
};

/* Plans the route that begins at a fragment, and notes what it covers. False if there is none. */
bool route_plan_make(struct route_plan *plan, uint32_t head);

#endif
