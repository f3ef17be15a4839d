/* SPDX-License-Identifier: MIT */
/* Prints the ranked tables that most views consist of, one for each kind of event. */
#ifndef RENDER_VIEWS_RANKED_TABLE_H
#define RENDER_VIEWS_RANKED_TABLE_H

#include "analysis/ranking.h"
#include "render/views/view.h"
#include "table/addresses.h"

/* How a view's ranked rows look. */
struct ranked_view {
	/* Gives a row's columns. Before them, programs get its event, and people its share. */
	void (*describe)(struct result_table *table, void *context, const struct ranking *ranking,
			 uint32_t row);
	const char *counted, *rows; /* plural nouns for the heading; NULL counts samples */
	const char *share_heading;  /* NULL for "share" */
	const char *sorted_by;      /* the name of that column; NULL for the share */
	bool uses_stacks;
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

#endif
