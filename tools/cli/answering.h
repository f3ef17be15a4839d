/* SPDX-License-Identifier: MIT */
/* Shared code for the commands that run one query and print its result. */
#ifndef CLI_ANSWERING_H
#define CLI_ANSWERING_H

#include "cli/named_function.h"
#include "cli/reading.h"
#include "render/views/view.h"

extern const struct option_spec top_option, table_format_option, text_or_json_option,
	annotate_option;

struct request {
	const struct options *options;
	const char *function;     /* NULL for all */
	struct pebt_query *query; /* not yet run */
	struct document document; /* on standard output */
};

/*
 * Runs a command's `answer` from start to end, and gives the exit status. If the command takes
 * --function, that may also be named before or after the traces.
 */
int answer_query(const struct options *options);

/* The same, where a function that is selected may bring all that it calls. */
int answer_query_of(const struct options *options, bool with_callees);

/* A document on standard output, with as many rows as --top says, or else the format's default. */
struct document document_from(const struct options *options, enum output_format format);

#endif
