/* SPDX-License-Identifier: MIT */
/* The instructions of a function with their samples, for traces that have no branches. */
#ifndef ANALYSIS_SAMPLES_SAMPLED_CODE_H
#define ANALYSIS_SAMPLES_SAMPLED_CODE_H

#include "base/sort.h"
#include "query/query.h"

/* One function under one kind of event. */
struct sampled_function {
	uint32_t event_kind;
	struct symbolized start;
	sort_list ips; /* by address; each value is a number in the query's counted IPs */
	struct tally total;
	uint64_t heaviest;
};

typedef ARRAY(struct sampled_function) sampled_functions;

/* Lists those that symbolizer_is_named() takes. The query must have counted IPs. False without
 * memory. */
bool sampled_functions_find(struct pebt_query *query, const char *name,
			    sampled_functions *functions);

void sampled_functions_free(sampled_functions *functions);

/* Set `query` and `function`, and zero the rest. */
struct sampled_walk {
	const struct pebt_query *query;
	const struct sampled_function *function;

	struct symbolized where;
	struct instruction_text
		text; /* empty if its code is missing, when only sampled ones are given */
	struct tally tally;
	uint64_t next_address;
	size_t next_ip;
};

/* Moves to the next instruction. False at the end. */
bool sampled_walk_next(struct sampled_walk *walk);

#endif
