/* SPDX-License-Identifier: MIT */
/* What the library's own analyses see of a query, beyond <pebt/query.h>. */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include <pebt/query.h>

#include "query/counts/branch_counts.h"
#include "query/counts/overview.h"
#include "query/merge/merger.h"
#include "query/naming/symbolizer.h"
#include "query/pass/pass.h"

/* What lib/program/ keeps with a query. It is freed first when the query closes. */
struct query_attachment {
	void *data;
	void (*free)(void *data);
};

struct pebt_query {
	const char *name;                 /* of the inputs, for messages */
	struct notes notes, import_notes; /* `import_notes` is called from another thread */
	struct inputs inputs;
	struct selection selection;
	struct search_path search;
	struct identities identities;
	struct symbolizer symbolizer, *names;

	/* Filled in by pebt_query_run(). */
	uint64_t samples, entries;     /* the selected ones */
	struct branch_counts counts;   /* see query_count_branches() */
	struct branch_table plain_ips; /* by exactness; see query_add_summing() */
	struct overview overview;      /* see query_describe_inputs() */

	ARRAY(struct pebt_analysis) analyses;
	bool wants_plain_samples; /* one by one; see query_add_summing() */
	bool counts_branches, describes_inputs;
	bool will_reread; /* set it before the run, to use query_reread() or query_read_stacks()
			     after */
	enum {
		QUERY_OPEN,
		QUERY_PREPARED,
		QUERY_READING,
		QUERY_READ
	} stage;
	struct scan_filter filter;
	ARRAY(char *) paths;
	ARRAY(const char *) binaries;
	struct arena texts;
	struct query_attachment attachment;
};

struct query_paths {
	char *const *items;
	size_t count;
};

/* What a query was opened with. Its name stands for its inputs in messages. */
const char *query_name(const struct pebt_query *query);
struct query_paths query_paths(const struct pebt_query *query);
const struct notes *query_notes(const struct pebt_query *query);
const struct search_path *query_search(const struct pebt_query *query);
const struct selection *query_selection(const struct pebt_query *query);

/* What it has met so far. Names and identities are found on demand, even in a const query. */
const struct catalog *query_catalog(const struct pebt_query *query);
struct identities *query_identities(const struct pebt_query *query);
struct symbolizer *query_symbolizer(const struct pebt_query *query);
struct query_attachment *query_attachment(struct pebt_query *query);

/* What its run has found. The samples and entries are the selected ones. */
uint64_t query_samples(const struct pebt_query *query);
uint64_t query_entries(const struct pebt_query *query);
const struct branch_counts *query_counts(const struct pebt_query *query);
const struct branch_table *query_plain_ips(const struct pebt_query *query);
const struct overview *query_overview(const struct pebt_query *query);
bool query_is_damaged(const struct pebt_query *query);

/* Says, before the run, that there may be a second pass. Pipes and imports are then spooled. */
void query_expect_rereading(struct pebt_query *query);

/*
 * As pebt_query_add(), for an analysis that needs no more of a plain sample than its IP's tally
 * (see batch_is_plain()). If all are such, those samples are not given, but summed in `plain_ips`.
 */
int query_add_summing(struct pebt_query *query, const struct pebt_analysis *analysis,
		      struct pebt_error *err);

/* Asks pebt_query_run() to fill `counts`. The options of several calls are combined. */
void query_count_branches(struct pebt_query *query, struct counting_options options);

/*
 * Asks pebt_query_run() to fill `overview`, which covers the whole inputs whatever the
 * selection.
 */
void query_describe_inputs(struct pebt_query *query);

/* After the run, makes another pass over the same samples, whose objects have the same numbers. */
int query_pass_again(struct pebt_query *query, const struct pass *pass, struct inputs *again,
		     struct pebt_error *err);

/* After the run, gives the samples and side-band again to an analysis, which can now name
 * addresses. */
int query_reread(struct pebt_query *query, const struct pebt_analysis *analysis,
		 struct pebt_error *err);

enum input_use {
	INPUTS_UNITED, /* a sample that is in several inputs is read once */
	INPUTS_APART,  /* for a merger, which removes such duplicates itself */
};

/*
 * Completes the selection and installs its filter, for a caller that reads `inputs` with its own
 * pass or merger. Only the first call does anything, and pebt_query_run() calls it too.
 */
int query_prepare(struct pebt_query *query, enum input_use use, struct pebt_error *err);

/* Valid after query_prepare(). */
static inline bool query_has_selection(const struct pebt_query *query)
{
	return query->inputs.settings.filter;
}

/* Returns a merger of the query's inputs, on which merger_open() has yet to be called. */
struct merger query_merger(struct pebt_query *query);

/*
 * Replaces the inputs with the one trace that `pebt filter` would write, so that no selection
 * remains to be applied.
 */
int query_apply_selection(struct pebt_query *query, struct pebt_error *err);

/* Why there are no samples, for a message. */
const char *query_why_empty(const struct pebt_query *query);

/* Maps a location to the first of the equal objects. It fails until the query has run. */
int query_settle_location(struct pebt_query *query, struct pebt_location given,
			  struct location *location, struct pebt_error *err);

static inline struct pebt_location public_location(struct location location)
{
	return (struct pebt_location){ .offset = location.offset,
				       .object = location.object,
				       .is_run_time = location.is_run_time };
}

#endif
