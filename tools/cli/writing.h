/* SPDX-License-Identifier: MIT */
/* What the commands that write traces share. */
#ifndef CLI_WRITING_H
#define CLI_WRITING_H

#include "cli/console.h"
#include "cli/finding.h"
#include "cli/options.h"
#include "symbols/embed/embedder.h"

extern const struct option_spec output_option, new_trace_option, level_option, embed_option;
extern const struct option_spec label_option, no_commit_option;

/* What is wrong with a --label, or NULL. */
const char *labels_problem(const struct options *options);

const char *output_path_from(const struct options *options);
struct pebt_writer_options writer_options_from(const struct options *options);
struct embed_options embed_options_from(const struct options *options);

/* Refuses an output that is one of the inputs or binaries. */
int check_output(const char *path, char *const *inputs, size_t input_count,
		 const struct search_path *search, struct pebt_error *err);

/* As check_output(), for a trace. It also refuses a terminal, and a binary that cannot be read. */
int check_writing(const struct options *options, char *const *inputs, size_t input_count,
		  struct pebt_error *err);

/* As output_open(). No one can read the file who cannot read every input and binary. */
int open_derived(struct output *output, const char *path, const struct options *options,
		 char *const *inputs, size_t input_count, struct pebt_error *err);

/* Tells the user how much a finished writer wrote, and what the trace embeds of the binaries. */
void note_written(const struct pebt_writer *writer, const char *path, struct embed_totals embedded);

/* The callbacks that supply the records of a new trace. */
struct trace_filler {
	int (*fill)(void *context, struct pebt_writer *writer, struct embedder *embedder,
		    struct pebt_error *err);
	/* Called once all is embedded. It may be NULL. */
	int (*revise)(void *context, struct pebt_writer *writer, const struct embedder *embedder,
		      struct pebt_error *err);
	void *context;
	char *const *inputs;
	size_t input_count;
};

/* Fills the trace that the options name, adds what is embedded, finishes it, and says so. */
int write_trace(const struct options *options, const struct embed_options *embed_options,
		const struct trace_filler *filler, struct pebt_error *err);

#endif
