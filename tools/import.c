/* SPDX-License-Identifier: MIT */
#include "import/import.h"

#include "commands.h"
#include "heap.h"
#include "import_options.h"
#include "writing.h"

struct importing {
	const char *path;
	struct input input;
	struct raw_options options;
	bool partial;
};

static int fill(void *context, struct pebt_writer *writer, struct embedder *embedder,
		struct pebt_error *err)
{
	struct importing *importing = context;
	struct provenance provenance = { 0 };
	struct ingest ingest;
	int ret;

	ingest_init(&ingest, writer, &console_notes);
	ret = import_run(&importing->input, importing->options, &ingest, err);
	importing->partial = ingest.description.recording.flags & PEBT_RECORDING_PARTIAL;
	provenance_add(&provenance, &ingest.description.recording, ingest.latest_sample_time,
		       file_time_of(importing->path));
	embedder_set_provenance(embedder, provenance);
	ingest_free(&ingest);
	return ret;
}

static int run(const struct options *options)
{
	struct embed_options embed_options = embed_options_from(options);
	struct importing importing = { .path = options->operands[0] };
	const struct trace_filler filler = {
		.fill = fill, .context = &importing, .inputs = options->operands, .input_count = 1
	};
	struct pebt_error err;
	int ret;

	if (options->operand_count != 1)
		return usage_error("import", "import takes one input file");
	if (raw_options_from(options, &importing.options) != STATUS_SUCCESS)
		return STATUS_USAGE;
	if (import_open_any(&importing.input, options->operands[0], &err) < 0)
		return fail_with(&err);
	heap_prefer_huge_pages();
	ret = check_writing(options, options->operands, 1, &err);
	if (ret == 0)
		ret = write_trace(options, &embed_options, &filler, &err);
	input_close(&importing.input);
	if (ret < 0)
		return fail_with(&err);
	return importing.partial ? STATUS_DAMAGED : STATUS_SUCCESS;
}

const struct command import_command = {
	.name = "import",
	.operands = "INPUT",
	.summary = "Turn perf's data or text, or a raw PEBS, LBR or BTS buffer, into a trace",
	.example = "pebt import perf.data -o run.pebt",
	.options = (const enum option_id[]){ OPTION_OUTPUT, OPTION_FROM, OPTION_LEVEL, OPTION_EMBED,
					     OPTION_BINARY, OPTION_SYSROOT, OPTION_PEBS_FORMAT,
					     OPTION_LBR_FORMAT, OPTION_LBR_DEPTH, OPTION_CORE,
					     OPTION_COUNTERS, OPTION_LOADS, OPTION_STORES,
					     OPTION_RAW_PERIOD, 0 },
	.run = run,
};
