/* SPDX-License-Identifier: MIT */
/* Benchmarks over a series of traces, from the comparison of each with the one before it. */
#ifndef COMPARE_HISTORY_H
#define COMPARE_HISTORY_H

#include "base/string_table.h"
#include "compare/comparison.h"

struct history_trace {
	const char *path;
	const char *commit, *parent; /* NULL if unknown */
	uint64_t commit_time;
	bool is_modified;
	const char *labels; /* as "KEY=VALUE KEY=VALUE"; NULL if it has none */
	size_t base; /* the trace that it was compared with, which is itself at a fresh start */

	/* What it is ordered by. */
	uint64_t time;
	size_t ancestor, generation, given;
};

enum history_event {
	HISTORY_FIRST,
	HISTORY_PASSED,
	HISTORY_REGRESSED,
	HISTORY_IMPROVED,
	HISTORY_CREPT_UP,
	HISTORY_CREPT_DOWN,
	HISTORY_NEW,
	HISTORY_VANISHED,
	HISTORY_INCONCLUSIVE,
};

/* One benchmark in one trace. What is unknown is NAN. */
struct history_point {
	size_t trace;
	enum history_event event;
	enum metric metric;
	double value;     /* for one iteration */
	double change;    /* since its trace's base, as a fraction */
	double total;     /* since the first from which all could be compared */
	double creep;     /* since the last step or creep, which was at `creep_start` */
	double own_creep; /* the same without the changes that the gate excused */
	size_t creep_start;
	struct own_line cause; /* of a step */
};

struct history_series {
	const char *name;
	ARRAY(struct history_point) points;
};

/* Zeroed, it is empty. */
struct history {
	ARRAY(struct history_trace) traces;
	ARRAY(struct history_series) series;
	struct string_table names;
	double threshold;
	struct arena arena;
};

/* These give false when memory runs out. */

bool history_add_trace(struct history *history, const char *path,
		       const struct pebt_recording *recording);

/* Puts the oldest commit first, unless some trace has none. Call it once all are added. */
bool history_order(struct history *history, const struct notes *notes);

/*
 * Adds the points of each trace in turn. `comparison` has that trace as its new side, and `base`
 * as its other.
 */
bool history_add_points(struct history *history, size_t trace, size_t base,
			const struct comparison *comparison);

/* Whether no commit lies between a trace and its base, as far as they show. */
bool history_is_consecutive(const struct history *history, size_t trace);

/* NULL if the last trace lacks it. */
const struct history_point *history_latest(const struct history *history,
					   const struct history_series *series);

void history_free(struct history *history);

#endif
