/* SPDX-License-Identifier: MIT */
/* What a comparison of exact traces concludes: each benchmark's verdict, and what is to blame. */
#ifndef COMPARE_BLAME_H
#define COMPARE_BLAME_H

#include "compare/statistics.h"
#include "model/contents.h"

/* A threshold for the benchmarks whose names match. */
struct threshold_rule {
	const char *pattern;
	double threshold;
	bool is_used;
};

/* The regions of one name. Its values are for one entry. */
struct benchmark {
	const char *name;
	bool is_in[SIDE_COUNT]; /* every run of that side entered it */
	double threshold;
	double entries[SIDE_COUNT];
	struct difference difference;
	enum verdict verdict;
};

static inline bool benchmark_is_in_both(const struct benchmark *benchmark)
{
	return benchmark->is_in[BASE] && benchmark->is_in[NEW];
}

/* A function in a chain of calls, and the line from which it calls the next. */
struct chain_link {
	uint32_t subject;
	struct source_line line;
	double calls[SIDE_COUNT]; /* below the blamed function's call; 0 above it */
};

/* A line of the user's, in the function of the source that it belongs to. */
struct own_line {
	const char *function;
	struct source_line line;
	double amounts[SIDE_COUNT], calls[SIDE_COUNT];
};

/* A change, traced to the function that is answerable for it. */
struct blame {
	enum verdict verdict;
	uint32_t subject; /* the whole program's, if none of the user's functions did it */
	uint32_t former;  /* its subject in the base if it has a new name, or else KEY_NONE */
	bool has_changed; /* in its own code */
	uint32_t changed; /* if not, a caller or callee whose code has; or KEY_NONE */
	struct source_line edited; /* of that one, where its code differs most; or no file */
	uint32_t benchmark;   /* the one that the values are of; KEY_NONE for the whole program */
	u32_array benchmarks; /* all those whose verdicts it explains */
	double impact;        /* its change, as a part of that benchmark or of the whole */
	uint32_t leader;      /* the number of the blame whose entry it shares, or else its own */

	/* What passed the threshold: `subject`, or a function that it calls more or less often. */
	uint32_t measured;
	bool includes_callees;
	struct difference difference;
	double evidence[METRIC_COUNT][SIDE_COUNT]; /* of `measured`, with all that it calls */

	struct own_line place;
	bool is_scaled;  /* the base's values there, to the new number of calls of `subject` */
	uint32_t callee; /* KEY_NONE if the change is in the line's own code */
	ARRAY(struct chain_link) chain; /* from the outermost caller to where the work is done */
	size_t own_links;               /* how many of those lead to `place` */
};

#endif
