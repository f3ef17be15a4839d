/* SPDX-License-Identifier: MIT */
/*
 * Who calls whom, and from where: from the stacks of samples, or from counted branches. A call of a
 * PLT entry is a call of the function that the entry leads to, even while that is being bound.
 */
#ifndef PROGRAM_CALLS_CALL_GRAPH_H
#define PROGRAM_CALLS_CALL_GRAPH_H

#include "base/string_table.h"
#include "program/functions.h"
#include "program/stacks/sampled_stacks.h"

struct call_site {
	uint32_t function;
	struct symbolized where; /* the first that was seen, where a line has several */
	struct source_line line; /* unless they go by instruction */
};

struct call {
	uint32_t event_kind;
	uint32_t site; /* KEY_NONE for the outermost frame of a stack, whose caller is not known */
	uint32_t callee;
	/*
	 * Of its branch entries, or of the samples within it, once each however often it recurs.
	 * From contexts, the count is how often it was made.
	 */
	struct tally tally;
	uint64_t outermost; /* the weight of the samples in which it is its callee's outermost call
			     */
	size_t last_stack;
};

/* Set `functions` and `by_instruction`, and zero the rest. */
struct call_graph {
	struct functions *functions;
	/*
	 * Else calls go by line, and stacks show inlined functions too. By instruction, a call
	 * through the PLT is also a call of its entry, so that what the entry and its binding cost
	 * reaches the caller.
	 */
	bool by_instruction;

	ARRAY(struct call_site) sites;
	ARRAY(struct call) calls;
	ARRAY(struct tally) totals; /* by kind of event: of all samples, or of all calls */
	struct numbering site_numbers;
	struct key_table call_numbers;
};

/* These give false when memory runs out. A graph takes one of them. */

/* The stacks must have been grouped, in any way. */
bool call_graph_add_stacks(struct call_graph *graph, const struct sampled_stacks *stacks);
bool call_graph_add_branches(struct call_graph *graph, const struct branch_table *branches);

void call_graph_free(struct call_graph *graph);

/* For those two. These find an item or add it, and give KEY_NONE or NULL without memory. */

/* `frame` is one level of the inlining at the address, or NULL for its real function. */
uint32_t call_graph_site(struct call_graph *graph, const struct symbolized *where,
			 const struct source_frame *frame);
struct call *call_graph_call(struct call_graph *graph, uint32_t event_kind, uint32_t site,
			     uint32_t callee);

#endif
