/* SPDX-License-Identifier: MIT */
#include "import/import.h"

#include "base/error.h"
#include "commands.h"
#include "writing.h"

struct importing {
	struct input input;
	bool partial;
};

static int fill(void *context, struct pebt_writer *writer, struct embedder *embedder,
		struct pebt_error *err)
{
	struct importing *importing = context;
	struct ingest ingest;
	int ret;

	ingest_init(&ingest, writer, &console_notes);
	ret = import_run(&importing->input, &ingest, err);
	importing->partial = ingest.description.recording.flags & PEBT_RECORDING_PARTIAL;
	embedder_set_from_elsewhere(embedder, host_is_other(ingest.description.recording.host));
	ingest_free(&ingest);
	return ret;
}

static int run(const struct options *options)
{
	struct importing importing = { 0 };
	struct pebt_error err;
	enum input_kind kind;
	int ret;

	if (options->operand_count != 1)
		return usage_error("import", "import takes one input file");
	if (import_open(&importing.input, options->operands[0], &kind, &err) < 0)
		return fail_with(&err);
	if (kind == INPUT_TRACE)
		ret = error_set(&err, PEBT_EFORMAT, "%s: this is a pebt trace already",
				importing.input.name);
	else
		ret = write_trace(options, options->operands, 1, fill, &importing, &err);
	input_close(&importing.input);
	if (ret < 0)
		return fail_with(&err);
	return importing.partial ? STATUS_DAMAGED : STATUS_SUCCESS;
}

const struct command import_command = {
	.name = "import",
	.operands = "INPUT",
	.summary = "Turn a perf.data file into a trace",
	.example = "pebt import perf.data -o run.pebt",
	.options = (const enum option_id[]){ OPTION_OUTPUT, OPTION_FROM, OPTION_LEVEL, OPTION_EMBED,
					     OPTION_BINARY, OPTION_SYSROOT, 0 },
	.run = run,
};
