/* SPDX-License-Identifier: MIT */
/* Prints the ranked tables that most views consist of, one for each kind of event. */
#ifndef RENDER_VIEWS_RANKED_TABLE_H
#define RENDER_VIEWS_RANKED_TABLE_H

#include "analysis/ranking.h"
#include "render/views/addresses.h"
#include "render/views/view.h"

/* How a view's ranked rows look. Both lists of columns end with one that has no name. */
struct ranked_view {
	/* For CSV and JSON. The first column must be the event, and is filled in for the view. */
	const struct table_column *data_columns;
	void (*add_data)(void *context, struct table_printer *table, const struct ranking *ranking,
			 uint32_t row);

	/* For text. The first two columns must be SHARE_COLUMNS, and are filled in for the view. */
	const struct table_column *text_columns;
	void (*add_text)(void *context, struct table_printer *table, uint32_t row);
	uint64_t (*weight_of)(void *context, uint32_t row);
	const char *counted, *rows; /* plural nouns for the heading */
	bool uses_stacks;
	bool lacks_periods; /* so its events have no unit */
};

/* clang-format off */
#define SHARE_COLUMNS { .name = "", .is_optional = true }, { .name = "share", .is_numeric = true }

/* For table_events(). */
#define EVENTS_COLUMN { .name = "events", .is_numeric = true, .counts_events = true }

/* A branch stack holds only taken branches, so it says nothing of the prediction of the others. */
#define MISPREDICT_COLUMNS \
	{ .name = "mispredicts", .is_numeric = true, .is_optional = true }, \
	{ .name = "of taken", .is_numeric = true, .is_optional = true }
/* clang-format on */

/* Fills the two MISPREDICT_COLUMNS. */
void table_mispredicts(struct table_printer *table, const struct tally *tally);

/* What a sum of an event's periods counts: "ns", a generic event's name, or else "events". */
const char *unit_of_events(const struct pebt_event *event, bool lacks_periods);

int ranked_table_show(const struct document *document, const struct pebt_query *query,
		      const ranking_list *rankings, const struct ranked_view *view, void *context,
		      struct pebt_error *err);

/*
 * Warns when a table is sorted by something that was never measured, since the order would look
 * meaningful.
 */
void note_if_unmeasured(const struct notes *notes, bool is_measured, const char *measure);

#endif
