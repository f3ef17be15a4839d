/* SPDX-License-Identifier: MIT */
/* Makes up records: some wild, and some with the loops and repeats that real ones have. */
#ifndef TESTS_RANDOM_RECORDS_H
#define TESTS_RANDOM_RECORDS_H

#include "model/description.h"
#include "model/draft.h"

enum {
	RANDOM_OBJECTS = 4,
	RANDOM_EVENTS = 3,
	RANDOM_MAPPINGS = 12,
	RANDOM_BRANCHES = 700,
};

struct generator {
	uint64_t random;
	bool is_wild;
	uint32_t events_in_use;
	uint64_t fixed_period; /* or 0 */
	uint64_t time;
	struct pebt_mapping mappings[RANDOM_MAPPINGS];
	struct pebt_branch branches[RANDOM_BRANCHES];
	struct sample_draft draft;
	struct arena arena;
};

/* Its mappings name objects 1 to RANDOM_OBJECTS. Free the arena, and then the generator. */
struct generator *generator_create(uint64_t seed);

/* NULL now and then. */
const char *random_text(struct generator *generator);

/* Adds RANDOM_EVENTS events, and all else. */
void random_description(struct generator *generator, struct description *description);

/* It lives until the next. */
struct pebt_sample *random_sample(struct generator *generator);

struct pebt_sideband random_sideband(struct generator *generator);

#endif
