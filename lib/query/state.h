/* SPDX-License-Identifier: MIT */
/* The inside of a query. Only lib/query/ includes this. */
#ifndef QUERY_STATE_H
#define QUERY_STATE_H

#include "query/query.h"

enum query_stage {
	QUERY_OPEN,
	QUERY_PREPARED,
	QUERY_READING,
	QUERY_READ,
	QUERY_REREAD,
};

struct pebt_query {
	struct pebt_query *whole; /* itself, unless it came from query_recording() */

	/* All that one from query_recording() has of its own. */
	uint32_t recording;
	uint64_t samples, entries;
	struct amount amount;
	struct branch_counts counts;
	struct query_attachment attachment;

	ARRAY(char *) paths;
	ARRAY(const char *) binaries;
	struct arena texts;
	struct notes notes, import_notes; /* `import_notes` is called from another thread */
	struct search_path search;
	struct folder_cache *own_folders; /* which `search` has, unless it shares another's */
	struct selection selection;
	struct scan_filter filter;
	struct selection_survey *survey;
	bool has_reviewed_selection;
	struct omitted_notes omitted_notes;

	/* What the analyses have asked for. */
	ARRAY(struct pebt_analysis) analyses;
	ARRAY(struct rereader) rereaders;
	struct pass reader;
	struct counting_options recording_options, all_options;
	size_t analyses_of_chains;
	bool wants_every_sample, counts_branches, counts_by_recording, describes_inputs,
		will_reread;
	bool (*needs_samples)(const struct pebt_recording *recording);
	uint64_t kept_events; /* see query_keep_events() */

	enum query_stage stage;
	struct inputs inputs;
	struct identities identities;
	struct symbolizer symbolizer;
	struct branch_table exact_ips, inexact_ips;
	struct overview overview;
	ARRAY(struct pebt_query *) recordings;
};

/* Completes the selection and installs its filter. Only the first call does anything. */
int query_prepare(struct pebt_query *query, struct pebt_error *err);

/* Gives the details of those events. */
uint64_t query_left_out_events(const struct pebt_query *query);

void query_drop_rereaders(struct pebt_query *query);

/* Looks up what the selection names. The query keeps the survey, since a pass may add to it. */
int query_survey(struct pebt_query *query, struct pebt_error *err);
bool selection_survey_found_function(const struct selection_survey *survey);
void selection_survey_free(struct selection_survey *survey);

/* Call after a pass. Says once what the selection could not find; fails if --under had no chains.
 */
int query_review_selection(struct pebt_query *query, struct pebt_error *err);

#endif
