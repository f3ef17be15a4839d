/* SPDX-License-Identifier: MIT */
/*
 * What the library's own analyses see of a query, beyond <pebt/query.h>. They say what they need
 * before it runs. It then reads its inputs once for all of them, and at most once more.
 */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include <pebt/query.h>

#include "query/counts/branch_counts.h"
#include "query/counts/overview.h"
#include "query/merge/merger.h"
#include "query/naming/symbolizer.h"
#include "query/pass/pass.h"
#include "symbols/search/search.h"

struct query_paths {
	char *const *items;
	size_t count;
};

/* What a query was opened with. Its name stands for its inputs in messages. */
const char *query_name(const struct pebt_query *query);
struct query_paths query_paths(const struct pebt_query *query);
unsigned query_threads(const struct pebt_query *query);
const struct notes *query_notes(const struct pebt_query *query);
struct search_path *query_search(const struct pebt_query *query);
const struct selection *query_selection(const struct pebt_query *query);

/* Call these before the run. */

/* Gives the notes that it had. */
struct notes query_replace_notes(struct pebt_query *query, struct notes notes);
/* This may also be called between its passes. */
void query_set_threads(struct pebt_query *query, unsigned threads);
/* Imports now what it will have to, so that the run itself gives no note from another thread. */
int query_spool(struct pebt_query *query, struct pebt_error *err);
void query_omit_arguments(struct pebt_query *query, bool omits);

/* For a caller that says these things itself. */
struct omitted_notes {
	bool of_unknown_function, of_modelled_mispredicts;
};

void query_omit_notes(struct pebt_query *query, struct omitted_notes omitted);

/* As selecting by "symbol", or else by "under", but the pattern is no list. False when memory runs
 * out. */
bool query_select_function(struct pebt_query *query, const char *pattern, bool with_callees);

/* The pattern, if the selection by "symbol" is just one that is not negated. Else NULL. */
const char *query_selected_function(const struct pebt_query *query);

/*
 * As pebt_query_add(), for an analysis that needs no more of a plain sample than its IP's tally
 * (see batch_is_plain()). If all are such, those samples come summed, from query_plain_ips().
 */
int query_add_summing(struct pebt_query *query, const struct pebt_analysis *analysis,
		      struct pebt_error *err);

/* The same for one that needs only the samples that have call chains. It may get others too. */
int query_add_for_chains(struct pebt_query *query, const struct pebt_analysis *analysis,
			 struct pebt_error *err);

void query_give_every_sample(struct pebt_query *query);

/* The same for some recordings only. Any thread may call the test. */
void query_give_samples_of(struct pebt_query *query,
			   bool (*test)(const struct pebt_recording *recording));

/* Asks for query_counts(). The options of several calls are combined. */
void query_count_branches(struct pebt_query *query, struct counting_options options);

/*
 * Asks for query_recording(). The inputs then count as separate runs: parts of one recording are
 * not united, and --recording numbers those of each input from 0.
 */
void query_count_by_recording(struct pebt_query *query, struct counting_options options);

/* Asks for query_overview(), which covers the whole inputs whatever the selection. */
void query_describe_inputs(struct pebt_query *query);

/* Also reads the events with PEBT_IS_COST or PEBT_IS_WAIT, as otherwise only a selection by event
 * does. */
void query_keep_events(struct pebt_query *query, uint64_t details);

/*
 * For analyses that can do with an exact trace's calling contexts alone, which are all that --under
 * can keep of it. Gives whether that may happen.
 */
bool query_accept_contexts(struct pebt_query *query);

/* Replaces the inputs with the one trace that `pebt filter` would write of them. */
int query_apply_selection(struct pebt_query *query, struct pebt_error *err);

/* Ways to run it, beside pebt_query_run(). They give 0 even for damaged inputs. */

/* Decodes as `reader` says, and gives its `take`, if it has one, each batch in stored order. */
int query_run_with(struct pebt_query *query, const struct pass *reader, struct pebt_error *err);

/*
 * Gives `take` the records that `pebt filter` would write, until it returns false. Only with
 * `needs_names` may it name their addresses.
 */
int query_run_records(struct pebt_query *query, bool needs_names,
		      bool (*take)(void *context, const struct pebt_record *record), void *context,
		      struct pebt_error *err);

/* For writing a new trace. Close the merger, also on failure. */
int query_open_merger(struct pebt_query *query, struct merger *merger, struct pebt_error *err);

/* The second pass, for analyses that must know the code before they see the samples. */

struct rereader {
	/* Called just before the pass. Gives 1 to take part, or 0 not to. NULL takes part. */
	int (*begin)(void *context, struct pebt_error *err);
	/* Set one of these. The second needs `parts`, of enum batch_part. */
	int (*take_sample)(void *context, const struct pebt_sample *sample, uint32_t event_kind,
			   struct pebt_error *err);
	int (*take_chunk)(void *context, const struct scan_item *item, struct pebt_error *err);
	unsigned parts;
	void *context;
	void (*free)(void *context); /* if set, the query owns the context from the start */
};

/* A rereader may be added after the run only if query_expect_rereading() was called before it. */
int query_add_rereader(struct pebt_query *query, struct rereader rereader, struct pebt_error *err);
void query_expect_rereading(struct pebt_query *query);

/* Makes the second pass for all rereaders, unless that is done or none takes part. */
int query_reread(struct pebt_query *query, struct pebt_error *err);

/* What it has met so far. Names and identities are found on demand, even in a const query. */
const struct catalog *query_catalog(const struct pebt_query *query);
struct identities *query_identities(const struct pebt_query *query);
struct symbolizer *query_symbolizer(const struct pebt_query *query);

/* What its run has found. The samples, as they are stored, and the rest are the selected ones. */
struct amount query_amount(const struct pebt_query *query);
uint64_t query_samples(const struct pebt_query *query);
uint64_t query_entries(const struct pebt_query *query);
const struct branch_counts *query_counts(const struct pebt_query *query);
const struct branch_table *query_plain_ips(const struct pebt_query *query, bool are_exact);
const struct overview *query_overview(const struct pebt_query *query);
const struct scan_tally *query_tally(const struct pebt_query *query);
bool query_wants_recording(const struct pebt_query *query, uint32_t recording);

/* Some input was cut short or damaged, or was made from one that was. */
bool query_is_damaged(const struct pebt_query *query);

/*
 * One recording of the catalog as a query that has run, with counts, damage and a program of its
 * own. It shares the rest with the whole, and is closed with it.
 */
struct pebt_query *query_recording(const struct pebt_query *query, uint32_t recording);

/* What lib/program/ keeps with a query. */
struct query_attachment {
	void *data;
	void (*free)(void *data);
};

struct query_attachment *query_attachment(struct pebt_query *query);
void query_free_attachment(struct pebt_query *query);

static inline bool query_has_selection(const struct pebt_query *query)
{
	return !selection_is_empty(query_selection(query));
}

/* As limit_is_passed(), for an analysis that is being fed. */
bool query_passes_limit(const struct pebt_query *query, struct limit *limit, uint64_t so_far);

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

struct recording_query {
	struct pebt_query *query; /* with the selection of the whole; not yet run */
	const uint8_t *id;
	char *const *sources; /* the inputs that it may come from */
	size_t source_count;
};

/*
 * Runs a new query for each recording, so that memory follows the largest and not their number.
 * Reads the inputs, so `whole` must not have run. `visit` gives 0 to go on, or a failure. Damage
 * counts for `whole`.
 */
int query_each_recording(struct pebt_query *whole,
			 int (*visit)(void *context, const struct recording_query *one,
				      struct pebt_error *err),
			 void *context, struct pebt_error *err);

/* Where to look for binaries: among the user's, and then on the running system. */

/* The user's binaries, and then the running system. The arguments must outlive the result. */
struct search_path search_path_on_this_machine(const char *const *binaries, size_t binary_count,
					       const char *sysroot);

#endif
