/* SPDX-License-Identifier: MIT */
/*
 * A view shows what an analysis has found. Each gives 0, a failure, or NOTHING_TO_SHOW, which comes
 * with its reason in `err`.
 */
#ifndef RENDER_VIEWS_VIEW_H
#define RENDER_VIEWS_VIEW_H

#include "analysis/flow/episodes.h"
#include "analysis/ranking.h"
#include "base/error.h"
#include "base/notes.h"
#include "program/blocks/block_counts.h"
#include "program/program.h"
#include "program/stacks/sampled_stacks.h"
#include "query/query.h"
#include "table/addresses.h"
#include "table/document.h"
#include "table/draft.h"
#include "table/table.h"

enum {
	NOTHING_TO_SHOW = 1
};

/* Runs the statement after it as the drafts of a text that names a query's functions. */
#define each_draft(document, query)                                                                \
	for (struct draft draft_ = draft_of(document, &query_symbolizer(query)->labels);           \
	     draft_next(&draft_);)

#define nothing_to_show(err, ...) (error_format(err, PEBT_EINVAL, __VA_ARGS__), NOTHING_TO_SHOW)

/* Prints the ranked tables that most views consist of, one for each kind of event. */

/* How a view's ranked rows look. */
struct ranked_view {
	/* Gives a row's columns. Before them, programs get its event, and people its share. */
	void (*describe)(struct result_table *table, void *context, const struct ranking *ranking,
			 uint32_t row);
	const char *counted, *rows; /* plural nouns for the heading; NULL counts samples */
	const char *share_heading;  /* NULL for "share" */
	const char *sorted_by;      /* the name of that column; NULL for the share */
	bool uses_stacks, shows_mispredicts;
};

/* What a sum of an event's periods counts: "ns", a generic event's name, or else "events". */
const char *unit_of_events(const struct pebt_event *event, bool lacks_periods);

/* Members of a column_description, for such a sum: people see it under its unit, or in ms. */
#define SHOWN_AS_EVENTS(its_unit)                                                                  \
	SHOWN(strcmp(its_unit, "ns") == 0 ? "ms" : (its_unit), IMPORTANT),                         \
		.unit = strcmp(its_unit, "ns") == 0 ? UNIT_NANOSECONDS : UNIT_NONE

int ranked_table_show(const struct document *document, const struct pebt_query *query,
		      const ranking_list *rankings, const struct ranked_view *view, void *context,
		      struct pebt_error *err);

/*
 * Warns when a table is sorted by something that was never measured, since the order would look
 * meaningful.
 */
void note_if_unmeasured(const struct notes *notes, bool is_measured, const char *measure);

/* Says if no sample has callers, or if some chains were cut short. */
void note_missing_callers(const struct notes *notes, const struct sampled_stacks *stacks);

/* Says how to get names, if over 1% of the samples lack them in generated code, or in Python. */
void note_unnamed_generated_code(const struct notes *notes, const struct sampled_stacks *stacks);

#define BRANCHES_HINT "`pebt record -b` gives them, with or without a PMU"

/*
 * Notes the flaws of program_blocks(), which cannot fail after this has given 0. If there are no
 * blocks, it explains that there are no `things`.
 */
int find_blocks(struct pebt_query *query, const char *things, struct pebt_error *err);

/* Explains why there are no `things`, such as "branches". Returns NOTHING_TO_SHOW. */
int explain_no_branches(const struct pebt_query *query, const char *things, struct pebt_error *err);

/* `min`, `median`, `p90`, `p99` and `max`. People see them only if they have no prefix. */
void percentile_columns(struct result_table *table, const char *prefix,
			const struct distribution *distribution);

/* For a LIST_COLUMN of every value: objects with `name` and `share`, or words such as "5=0.25". */
void put_histogram(struct result_table *table, const struct distribution *distribution,
		   const char *name);

#endif
