/* SPDX-License-Identifier: MIT */
/* Shared code for the commands that run one query and print its result. */
#ifndef CLI_ANSWERING_H
#define CLI_ANSWERING_H

#include "cli/reading.h"
#include "render/views/view.h"

extern const struct option_spec top_option, table_format_option, text_or_json_option,
	function_option;

struct request {
	const struct options *options;
	const char *function;     /* see answer_about_function(); NULL for all */
	struct pebt_query *query; /* not yet run */
	struct document document; /* on standard output */
};

/*
 * Runs such a command from start to end, and returns its exit status. Anything but 0 from `answer`
 * is a failure, which `err` explains.
 */
int answer_query(const struct options *options, enum output_format format,
		 int (*answer)(const struct request *request, struct pebt_error *err));

/* The same for a table about one function, which may be named before or after the traces. */
int answer_about_function(const struct options *options,
			  int (*answer)(const struct request *request, struct pebt_error *err));

/* A document on standard output, with as many rows as --top says, or else the format's default. */
struct document document_from(const struct options *options, enum output_format format);

#endif
