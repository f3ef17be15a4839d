/* SPDX-License-Identifier: MIT */
#include "import/import.h"
#include "base/error.h"
#include "commands.h"
#include "writing.h"

static int import_to(struct input *input, const struct options *options, bool *partial,
		     struct pebt_error *err)
{
	struct pebt_writer_options writer_options = writer_options_from(options);
	const char *path = output_path_from(options);
	struct pebt_writer *writer = NULL;
	struct ingest ingest;
	int ret = check_output_path(path, input->fd, err);

	if (ret == 0)
		ret = pebt_writer_open(path, &writer_options, &writer, err);
	ingest_init(&ingest, writer, &console_notes);
	if (ret == 0)
		ret = import_run(input, &ingest, err);
	if (ret == 0)
		ret = pebt_writer_finish(writer, err);
	if (ret == 0)
		note_written(writer, path);
	*partial = ingest.description.recording.flags & PEBT_RECORDING_PARTIAL;
	ingest_free(&ingest);
	pebt_writer_close(writer);
	return ret;
}

static int run(const struct options *options)
{
	struct pebt_error err;
	enum input_kind kind;
	struct input input;
	bool partial = false;
	int ret;

	if (options->operand_count != 1)
		return usage_error("import", "import takes one input file");
	if (import_open(&input, options->operands[0], &kind, &err) < 0)
		return fail_with(&err);
	if (kind == INPUT_TRACE)
		ret = error_set(&err, PEBT_EFORMAT, "%s: this is a pebt trace already", input.name);
	else
		ret = import_to(&input, options, &partial, &err);
	input_close(&input);
	if (ret < 0)
		return fail_with(&err);
	return partial ? STATUS_DAMAGED : STATUS_SUCCESS;
}

const struct command import_command = {
	.name = "import",
	.operands = "INPUT",
	.summary = "Turn a perf.data file into a trace",
	.example = "pebt import perf.data -o run.pebt",
	.options = (const enum option_id[]){ OPTION_OUTPUT, OPTION_FROM, OPTION_LEVEL, OPTION_EMBED,
					     0 },
	.run = run,
};
