/* SPDX-License-Identifier: MIT */
/* The views of the analysing commands. A report joins the query first, and then that runs. */
#ifndef RENDER_VIEWS_ANSWERS_H
#define RENDER_VIEWS_ANSWERS_H

#include "analysis/blocks/blocks.h"
#include "analysis/branches/branches.h"
#include "analysis/calls.h"
#include "analysis/findings/findings.h"
#include "analysis/latency/latency.h"
#include "analysis/loops/loop_report.h"
#include "analysis/samples/hot.h"
#include "analysis/samples/memory.h"
#include "analysis/samples/sharing.h"
#include "analysis/samples/threads.h"
#include "analysis/time/activity.h"
#include "program/blocks/branch_roles.h"
#include "program/loops/loops.h"
#include "render/views/view.h"
#include "table/table.h"

int hot_table_show(const struct document *document, const struct pebt_query *query,
		   struct hot_report *report, struct pebt_error *err);

/* The report must be ranked. */
void note_sampling_caveats(const struct hot_report *report, const struct notes *notes);

int thread_table_show(const struct document *document, const struct pebt_query *query,
		      struct thread_report *report, struct pebt_error *err);

enum call_source {
	CALLS_BY_BEST,
	CALLS_BY_CHAINS,
	CALLS_BY_BRANCHES
};

struct calls_request {
	const char *function; /* NULL for all */
	enum call_source source;
	struct sampled_stacks *stacks; /* which joined the query, unless the source is branches */
};

/* The query must have counted its branches unless the source is chains. */
int calls_table_show(const struct document *document, struct pebt_query *query,
		     struct calls_request request, struct pebt_error *err);

/* The query must have counted the branches; and their ranges, unless they are grouped. */
int branches_table_show(const struct document *document, struct pebt_query *query,
			struct branch_report report, struct pebt_error *err);

/* In `request`, set the members above `ranges`, and zero the rest. */
int block_table_show(const struct document *document, const struct pebt_query *query,
		     struct block_report request, struct pebt_error *err);

enum {
	CODE_PAGE_SIZE = 4096
};

/* The query must have blocks. `unit_size` is CACHE_LINE_SIZE or CODE_PAGE_SIZE. */
int footprint_table_show(const struct document *document, struct pebt_query *query,
			 uint64_t unit_size, struct pebt_error *err);

/* Instructions beside their counts, or graphs for Graphviz. False when memory runs out. */
bool annotation_show(const struct document *document, const struct block_counts *counts,
		     const listing_list *listings);
bool dot_graph_show(struct sink *sink, const struct block_counts *counts,
		    const listing_list *listings);

/* The columns that the page has too. */
void loop_measure_columns(struct result_table *table, const struct loop *loop);

struct loop_request {
	struct sampled_stacks *stacks;
	const char *function; /* NULL for all */
	enum loop_order order;
};

/* It needs query_expect_rereading(). */
int loop_table_show(const struct document *document, struct pebt_query *query,
		    struct loop_request request, struct pebt_error *err);

/* Notes how much code has no loops for want of its files. If all, it gives NOTHING_TO_SHOW. */
int check_opaque_code(const struct pebt_query *query, const struct loops *loops, const char *things,
		      struct pebt_error *err);

/* `function` may be NULL. It needs query_expect_rereading(). */
int path_table_show(const struct document *document, struct pebt_query *query,
		    const struct loops *loops, const char *function, struct pebt_error *err);

/* `function` may be NULL. It needs query_expect_rereading(). */
int correlation_table_show(const struct document *document, struct pebt_query *query,
			   const struct branch_roles *roles, const char *function,
			   struct pebt_error *err);

struct latency_request {
	const char *function;     /* NULL for all */
	const char *from, *to;    /* both, or neither */
	enum latency_order order; /* of functions */
};

/* The query must have counted its ranges, after query_expect_rereading(). */
int latency_table_show(const struct document *document, struct pebt_query *query,
		       struct latency_request request, struct pebt_error *err);

/* The variable and its field. People see them to the right of the heading `after`. */
void data_name_columns(struct result_table *table, struct data_name name, const char *after);

/* The path of its object, or NULL. */
const char *data_object_path(const struct symbolizer *symbolizer, struct data_name name);

int memory_table_show(const struct document *document, const struct pebt_query *query,
		      struct memory_report *report, struct pebt_error *err);

int sharing_table_show(const struct document *document, const struct pebt_query *query,
		       struct sharing_report *report, struct pebt_error *err);

/* Shell words, each after a space, that complete the findings' commands. */
struct summary_inputs {
	const char *usual;
	const char
		*of_stalls; /* whose commands select a time, a thread and an event of their own */
};

int summary_show(const struct document *document, const struct findings *findings,
		 struct summary_inputs inputs, struct pebt_error *err);

struct timeline_request {
	uint64_t step_ns; /* 0 for one that suits the trace */
	size_t threads;   /* the most in the picture; 0 for a few */
	bool has_only_intervals;
};

int timeline_show(const struct document *document, struct activity *activity,
		  struct timeline_request request, struct pebt_error *err);

/* Every record of the inputs, as text or as lines of JSON. */

struct dump_request {
	bool with_instructions, with_symbols;
};

/* Runs the query. */
int dump_show(const struct document *document, struct pebt_query *query,
	      struct dump_request request, struct pebt_error *err);

#endif
