/* SPDX-License-Identifier: MIT */
/* The few things in a profile that are most worth a look, drawn from the other analyses. */
#ifndef ANALYSIS_FINDINGS_FINDINGS_H
#define ANALYSIS_FINDINGS_FINDINGS_H

#include "analysis/branches/penalties.h"
#include "analysis/samples/hot.h"
#include "analysis/samples/memory.h"
#include "analysis/samples/sharing.h"
#include "analysis/time/activity.h"
#include "program/program.h"
#include "query/naming/source_frames.h"

enum summary_kind {
	SUMMARY_HOT,
	SUMMARY_LOOP,
	SUMMARY_MISPREDICTS,
	SUMMARY_TARGET,
	SUMMARY_MEMORY,
	SUMMARY_SHARING,
	SUMMARY_STALL,
	SUMMARY_KIND_COUNT
};

enum {
	SUMMARY_ROWS = 5,
	/* Of each kind and event, so that some are left when a function has had its turn. */
	MOST_CANDIDATES = 10,
	/* With fewer samples, a share is not known to within a third. */
	LEAST_SAMPLES = 30,
};

#define LEAST_SHARE 0.01

struct summary_finding {
	enum summary_kind kind;
	const struct pebt_event
		*event; /* NULL for sharing, which is found across events, and for some stalls */
	double share;   /* what is at stake; the evidence says of what */
	uint64_t count; /* the samples or entries behind it */
	struct symbolized where;
	struct source_origin origin;
	int32_t tid; /* of a stall, as are its times */
	uint64_t start_ns, end_ns;
	const char *evidence; /* a sentence, which may hold text from the trace */
	const char
		*command; /* pebt's arguments that show more, but for the inputs; safe in a shell */
};

typedef ARRAY(struct summary_finding) summary_finding_list;

/* Zeroed, it is empty. */
struct findings {
	summary_finding_list
		chosen; /* the first of each kind, then the rest; each by share, but stalls first */

	struct pebt_query *query;
	struct hot_report hot;
	struct memory_report memory;
	struct sharing_report sharing;
	struct penalties penalties;
	struct activity activity;
	summary_finding_list candidates;
	struct buffer evidence, command;
	struct arena texts;
};

/* Adds its analyses to the query. It must not move afterwards. */
int findings_join(struct findings *findings, struct pebt_query *query, struct pebt_error *err);

/* Makes it look for stalls too. The query then has the waits, for all its analyses. */
int findings_join_stalls(struct findings *findings, struct pebt_error *err);

/* After the query has run, fills `chosen` with at most `most` findings, or all if that is 0. */
int findings_choose(struct findings *findings, size_t most, struct pebt_error *err);

const char *summary_kind_name(enum summary_kind kind);
void findings_free(struct findings *findings);

/* What each analysis puts forward. Those that give false have run out of memory. */
bool propose_loops(struct findings *findings);
bool propose_targets(struct findings *findings);

int propose_hot_code(struct findings *findings, struct pebt_error *err);
int propose_mispredicts(struct findings *findings, struct pebt_error *err);
int propose_data(struct findings *findings, struct pebt_error *err);
int propose_stalls(struct findings *findings, size_t most, struct pebt_error *err);

/* Takes its texts from `evidence` and `command`, and empties those. */
bool propose(struct findings *findings, struct summary_finding finding);

/* Appends to `command` a word that means the function of an address. */
void put_function_operand(struct findings *findings, const struct symbolized *where);

#endif
