/* SPDX-License-Identifier: MIT */
#include "cli/editing.h"

#include <inttypes.h>

#include "base/error.h"
#include "cli/heap.h"
#include "cli/writing.h"

struct editing {
	struct merger merger;
	struct copy_options options;
};

static int fill(void *context, struct pebt_writer *writer, struct embedder *embedder,
		struct pebt_error *err)
{
	struct editing *editing = context;

	return copy_merged(&editing->merger, editing->options, writer, embedder, err);
}

static int revise(void *context, struct pebt_writer *writer, const struct embedder *embedder,
		  struct pebt_error *err)
{
	const struct editing *editing = context;

	return copy_revise(&editing->merger, editing->options, writer, embedder, err);
}

/* A trace that was made without its code must not gain it on the way through an edit. */
static bool uses_files(const struct options *options, struct edit edit, const struct inputs *inputs)
{
	return !edit.copy.rewriter &&
	       (edit.seeks_binaries || inputs_are_foreign(inputs) ||
		option_given(options, &embed_option) || option_given(options, &binary_option) ||
		option_given(options, &sysroot_option));
}

static void note_later_parts(const struct scan_tally *tally)
{
	if (tally->unknown_chunks)
		note(&console_notes,
		     "left out %" PRIu64 " chunks of kinds that this pebt does not know",
		     tally->unknown_chunks);
	if (tally->version.minor > FORMAT_MINOR)
		note(&console_notes, "the new trace lacks whatever format %u.%u adds to %d.%d",
		     tally->version.major, tally->version.minor, FORMAT_MAJOR, FORMAT_MINOR);
}

static int write_edited(const struct options *options, struct edit edit, struct pebt_query *query,
			struct pebt_error *err)
{
	struct embed_options embed_options = embed_options_from(options);
	struct editing editing = { .options = edit.copy };
	struct query_paths paths = query_paths(query);
	const struct trace_filler filler = { .fill = fill,
					     .revise = revise,
					     .context = &editing,
					     .inputs = paths.items,
					     .input_count = paths.count };
	int ret = check_writing(options, paths.items, paths.count, err);

	if (ret == 0)
		ret = query_open_merger(query, &editing.merger, err);
	if (ret == 0 && query_tally(query)->is_broken && !query_catalog(query)->recordings.count)
		ret = error_set(err, PEBT_ECORRUPT,
				"%s: nothing in it can be read, so no trace is written",
				*paths.items);
	if (ret == 0) {
		embed_options.uses_no_files = !uses_files(options, edit, editing.merger.inputs);
		editing.options.recompresses = option_given(options, &level_option);
		note_later_parts(query_tally(query));
		ret = write_trace(options, &embed_options, &filler, err);
	}
	merger_close(&editing.merger);
	return ret;
}

int edit_run(const struct options *options, struct edit edit)
{
	struct pebt_query *query;
	struct pebt_error err;
	int status;

	if (!option_given(options, &new_trace_option))
		return usage_error(options->command, "%s needs -o and a name for the new trace",
				   options->command);
	heap_give_back_promptly();
	status = open_query(options, &query);
	if (status == STATUS_SUCCESS && write_edited(options, edit, query, &err) < 0)
		status = fail_with(&err);
	return close_query(query, status);
}
