/* SPDX-License-Identifier: MIT */
/* The names and numbers that the views of a comparison share. */
#ifndef RENDER_VIEWS_DIFF_WORDS_H
#define RENDER_VIEWS_DIFF_WORDS_H

#include "compare/comparison.h"
#include "table/document.h"

/* "same", "moved" or "changed"; NULL if it is not known. */
const char *code_change_name(enum code_change change);

/* "block", "branch" or "range". */
const char *part_kind_name(enum metric metric);

/* For people, such as "taken branches". */
const char *metric_words(enum metric metric);

/* "regressed", "improved" or "passed"; "new" or "vanished" if a side lacks it. */
const char *benchmark_verdict_name(const struct benchmark *benchmark);

/* Rounded, with commas. */
void put_whole(struct buffer *out, double value);

/* A fraction, as a percentage with its sign. */
void put_change(struct buffer *out, double change);

/* The part by which to show a cause: the new side's, or else the base's. */
static inline const struct code_part *part_of_cause(const struct cause *cause)
{
	return cause->parts[NEW] ? cause->parts[NEW] : cause->parts[BASE];
}

static inline double change_of_values(const double values[SIDE_COUNT])
{
	return change_between(values[BASE], values[NEW]);
}

#endif
