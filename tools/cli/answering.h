/* SPDX-License-Identifier: MIT */
/* What the commands that answer one question about a trace share. */
#ifndef CLI_ANSWERING_H
#define CLI_ANSWERING_H

#include "cli/reading.h"
#include "render/views/view.h"

extern const struct option_spec top_option, table_format_option, text_or_json_option;

struct request {
	const struct options *options;
	struct pebt_query *query; /* which has not run */
	struct document document; /* on standard output */
};

/*
 * Does all of such a command, and gives its exit status. Anything but 0 from `answer` is a failure,
 * which `err` explains.
 */
int answer_query(const struct options *options, enum output_format format,
		 int (*answer)(const struct request *request, struct pebt_error *err));

/* On standard output, with as many rows as --top says or the format usually has. */
struct document document_from(const struct options *options, enum output_format format);

#endif
