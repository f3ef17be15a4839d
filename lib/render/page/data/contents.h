/* SPDX-License-Identifier: MIT */
/* These write the parts of a page that tell of one build's traces. */
#ifndef RENDER_PAGE_DATA_CONTENTS_H
#define RENDER_PAGE_DATA_CONTENTS_H

#include "analysis/findings/findings.h"
#include "analysis/samples/timeline.h"
#include "program/blocks/block_counts.h"
#include "program/loops/loops.h"
#include "program/stacks/thread_stacks.h"
#include "query/query.h"
#include "render/page/data/parts.h"
#include "render/page/data/places.h"
#include "table/json.h"

/* The traces as a whole: their origins, events and losses. The query must have described them. */
void overview_put(struct json *json, const struct pebt_query *query,
		  const struct timeline *timeline, bool lacks_periods);

/* Those of `pebt summary`, with which a page opens. They must have been chosen. */
void findings_put(struct parts *parts, struct places *places, const struct findings *findings);

/* The distinct stacks, which must be grouped, and what each thread had in each. */
void samples_put(struct parts *parts, struct places *places, const struct sampled_stacks *stacks,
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

#endif
