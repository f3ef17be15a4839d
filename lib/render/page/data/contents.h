/* SPDX-License-Identifier: MIT */
/* These write the parts of a page that tell of one build's traces. */
#ifndef RENDER_PAGE_DATA_CONTENTS_H
#define RENDER_PAGE_DATA_CONTENTS_H

#include "analysis/findings/findings.h"
#include "analysis/samples/event_survey.h"
#include "analysis/time/slices.h"
#include "program/blocks/block_counts.h"
#include "program/loops/loops.h"
#include "program/stacks/thread_stacks.h"
#include "query/query.h"
#include "render/page/data/parts.h"
#include "render/page/data/places.h"
#include "table/json.h"

/* The traces as a whole: their origins, events and losses. The query must have described them. */
void overview_put(struct json *json, const struct pebt_query *query,
		  const struct event_survey *survey, bool lacks_periods);

/* Those of `pebt summary`, with which a page opens. They must have been chosen. */
void findings_put(struct parts *parts, struct places *places, const struct findings *findings);

/* The distinct stacks, which must be grouped, and what each thread had in each. */
void samples_put(struct parts *parts, struct places *places, const struct sampled_stacks *stacks,
		 const struct thread_stacks *threads);

/* When those tallies were sampled. Its items are their numbers. */
void times_put(struct parts *parts, const struct time_slices *slices,
	       const struct thread_stacks *threads);

/* The query must have counted its branches and ranges. */
void branches_put(struct parts *parts, struct places *places, struct pebt_query *query);
void calls_put(struct parts *parts, struct places *places, struct pebt_query *query);

void loops_put(struct parts *parts, struct places *places, const struct loops *loops,
	       const struct sampled_stacks *stacks);

/*
 * The code of every function that was seen, in packs, so that opening one unpacks little else.
 * Call once the other tables have added their places, since each needs its instruction. Without
 * `has_all_code`, the colder functions of a large program lack the code that was not seen.
 */
void code_put(struct parts *parts, struct places *places, const struct block_counts *blocks,
	      const struct loops *loops, bool has_all_code);

/* The text of the source lines that a page's code comes from, with a few around each. */

/* What a page has of source so far. Zeroed, it has none. */
struct page_sources {
	size_t quoted; /* files */
	bool has_new_side;
	struct string_table new_files; /* their paths, and their names alone */
	struct key_table new_builds;
};

/*
 * Writes a part for each file that is at hand. Call after the last frame is added: for the new side
 * first, and then for a comparison's base.
 */
void sources_put(struct parts *parts, const struct places *places, struct page_sources *sources);

void page_sources_free(struct page_sources *sources);

/* All that a page holds of one build's traces. */

struct profile_options {
	size_t top; /* the most rows in a table; 0 for all */
	bool has_all_code;
	bool omits_source;
};

struct profile;

/* Adds its analyses to a query that has yet to run. Close it before the query, also on failure. */
int profile_open(struct pebt_query *query, struct compared_side compared, struct profile **profile,
		 struct pebt_error *err);

/* After the query has run. Returns as a view does. */
int profile_put(struct profile *profile, struct parts *parts, struct profile_options options,
		struct page_sources *sources, struct pebt_error *err);

void profile_close(struct profile *profile);

#endif
