/* SPDX-License-Identifier: MIT */
/* What the commands that read traces share: their inputs, and the selection among the samples. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "cli/console.h"
#include "cli/finding.h"
#include "query/query.h"

extern const struct option_spec files_from_option, time_option, invert_option;

/*
 * The queries of a command that accepts this option see no recorded arguments unless it is given.
 */
extern const struct option_spec arguments_option;

/* For a command's `shared_options`: --files-from and the selection, or the latter alone. */
extern const struct option_spec *const reading_options[];
#define SELECTION_OPTIONS (reading_options + 1)

struct path_list {
	ARRAY(const char *) names;
	struct arena arena;
};

/* These return an exit status. Free or close what they make, even after a failure. */

/* The operands and what --files-from names, or else the default trace. */
int path_list_make(struct path_list *paths, const struct options *options);
void path_list_free(struct path_list *paths);

/*
 * A query of some inputs, with the selection and the binaries that the options give. Unless `times`
 * is NULL, it takes the place of --time.
 */
int open_query_of(const struct options *options, const char *const *paths, size_t path_count,
		  const char *times, struct pebt_query **query);

/* As open_query_of(), for the inputs that path_list_make() gives. */
int open_query(const struct options *options, struct pebt_query **query);

/* Gives the exit status of a command whose work ended with `status`. */
int close_query(struct pebt_query *query, int status);

#endif
