/* SPDX-License-Identifier: MIT */
/* The causes that a comparison of exact traces has found, for people: an entry for each. */
#ifndef RENDER_VIEWS_DIFF_BLAMES_H
#define RENDER_VIEWS_DIFF_BLAMES_H

#include "compare/comparison.h"
#include "table/draft.h"

enum {
	MOST_LINES_OF_AN_ENTRY = 4
};

size_t count_blame_entries(const struct comparison *comparison, enum verdict verdict);

/* Shows those entries of one verdict whose numbers, from 0, are in a range. */
void show_blame_entries(const struct document *document, struct function_labels *labels,
			const struct comparison *comparison, enum verdict verdict,
			struct index_range numbers);

/* The first line of an entry, with no line break. */
void put_blame_headline(const struct document *document, const struct comparison *comparison,
			const struct blame *blame);

#endif
