/* SPDX-License-Identifier: MIT */
/* What the commands that look into the code of a trace share. */
#ifndef TOOLS_QUERY_H
#define TOOLS_QUERY_H

#include "analysis/ranking.h"
#include "console.h"
#include "reading.h"
#include "sites.h"

struct query {
	const struct options *options;
	const struct option_value *values;
	struct reading reading;
	struct symbolizer symbolizer;
	enum output_format format;
	size_t top;                         /* 0 for all */
	const char *name;                   /* of the inputs, for messages */
	struct key_table *listed_functions; /* in a page, which then links to them */
};

/* Sets up a query, calls `answer`, and gives the exit status. */
int query_run(const struct options *options, int (*answer)(struct query *query));

/* Asks another question of the same inputs, which must be spooled. Gives the exit status. */
int query_again(const struct query *first, int (*answer)(struct query *query));

/* The answers of three commands, which the report shows too. */
int show_hot(struct query *query);
int show_branches(struct query *query);
int show_memory(struct query *query);

/* How a command's ranked rows look. Both lists of columns end with one that has no name. */
struct ranked_view {
	/* For CSV and JSON. The first, which must be the event, is filled in. */
	const struct table_column *data_columns;
	void (*add_data)(void *context, struct table_printer *table, const struct ranking *ranking,
			 uint32_t row);

	/* For text. The first two must be SHARE_COLUMNS, and are filled in. */
	const struct table_column *text_columns;
	void (*add_text)(void *context, struct table_printer *table, uint32_t row);
	uint64_t (*weight_of)(void *context, uint32_t row);
	const char *counted, *rows; /* plural nouns for the heading */
	bool uses_stacks;
};

#define SHARE_COLUMNS                                                                              \
	{ "", .is_optional = true },                                                               \
	{                                                                                          \
		"share", true                                                                      \
	}

/* A branch stack holds only taken branches, so it says nothing of the prediction of the others. */
#define MISPREDICT_COLUMNS                                                                         \
	{ "mispredicts", true, true },                                                             \
	{                                                                                          \
		"of taken", true, true                                                             \
	}

/* Fills those two columns. */
void table_mispredicts(struct table_printer *table, const struct tally *tally);

/* Gives the exit status. */
int query_print(const struct query *query, const ranking_list *rankings,
		const struct ranked_view *view, void *context);

/* An order by something that was never measured would look like a finding. */
void note_if_unmeasured(bool is_measured, const char *measure);

struct tally rankings_total(const ranking_list *rankings);

/* Why there are no samples, for a message. */
const char *query_why_empty(const struct query *query);

#endif
