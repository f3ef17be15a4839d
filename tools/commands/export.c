/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "commands/export/exporting.h"
#include "export/perf_script.h"

static const struct option_spec to_option = {
	.name = "to",
	CHOICES([EXPORT_BOLT] = "bolt", [EXPORT_LLVM] = "llvm", [EXPORT_GCC] = "gcc",
		[EXPORT_AUTOFDO] = "autofdo", [EXPORT_PERF_SCRIPT] = "perf-script",
		[EXPORT_PERF_DATA] = "perf-data", [EXPORT_PPROF] = "pprof",
		[EXPORT_FOLDED] = "folded", [EXPORT_FIREFOX] = "firefox",
		[EXPORT_CALLGRIND] = "callgrind", [EXPORT_PARQUET] = "parquet"),
	.help = "the kind of file; the first four describe one --object",
};

static const struct option_spec export_output_option = {
	.name = "output",
	.letter = 'o',
	.value = "FILE",
	.help = "the file to write (default: standard output); for parquet, a folder",
};

static const struct option_spec trace_records_option = {
	.name = "trace-records",
	.help = "for BOLT 21 and later: each range with the branch before it",
};

static const struct option_spec file_offsets_option = {
	.name = "file-offsets",
	.help = "the addresses that AutoFDO 0.20 and later want",
};

static const struct option_spec fields_option = {
	.name = "fields",
	CHOICES([SCRIPT_COMM] = "comm", [SCRIPT_PID] = "pid", [SCRIPT_CPU] = "cpu",
		[SCRIPT_TIME] = "time", [SCRIPT_PERIOD] = "period", [SCRIPT_EVENT] = "event",
		[SCRIPT_ALL] = "all"),
	.takes_several = true,
	.help = "add these to perf-script's lines, which llvm-profgen then refuses",
};

static const char *output_of(const struct options *options)
{
	return option_given(options, &export_output_option)
		       ? option_text(options, &export_output_option)
		       : "-";
}

static int open_file(struct export *export, const struct options *options, struct pebt_error *err)
{
	struct pebt_query *query = export->query;
	int ret;

	if ((export->kind == EXPORT_GCC || export->kind == EXPORT_PERF_DATA ||
	     export->kind == EXPORT_PPROF) &&
	    strcmp(export->path, "-") == 0 && results()->is_terminal)
		return error_set(
			err, PEBT_EINVAL,
			"standard output is a terminal, and this export is not text; use -o");
	ret = check_output(export->path, query_paths(query).items, query_paths(query).count,
			   query_search(query), err);
	return ret < 0 ? ret
		       : open_derived(&export->sink.output, export->path, options,
				      query_paths(query).items, query_paths(query).count, err);
}

static int export_file(struct export *export, const struct options *options, struct pebt_error *err)
{
	static int (*const exporters[])(struct export *, struct pebt_error *) = {
		[EXPORT_BOLT] = export_object,        [EXPORT_LLVM] = export_object,
		[EXPORT_GCC] = export_object,         [EXPORT_AUTOFDO] = export_object,
		[EXPORT_PERF_SCRIPT] = export_script, [EXPORT_PERF_DATA] = export_data,
		[EXPORT_PPROF] = export_stacks,       [EXPORT_FOLDED] = export_stacks,
		[EXPORT_FIREFOX] = export_firefox,    [EXPORT_CALLGRIND] = export_callgrind,
	};
	int ret = open_file(export, options, err);

	if (ret == 0)
		ret = exporters[export->kind](export, err);
	if (ret == 0 &&
	    (symbolizer_failed(query_symbolizer(export->query)) || export->next_command.failed))
		ret = error_no_memory(err);
	return ret == 0 ? sink_finish(&export->sink, err) : ret;
}

static int answer(const struct request *request, struct pebt_error *err)
{
	const struct options *options = request->options;
	struct export export = {
		.query = request->query,
		.kind = (enum export_kind)option_number(options, &to_option),
		.has_trace_records = option_given(options, &trace_records_option),
		.has_file_offsets = option_given(options, &file_offsets_option),
		.fields = (unsigned)option_number(options, &fields_option),
		.path = output_of(options),
	};
	int ret;

	/* A dataset is for no viewer: it is the trace itself, as tables. */
	if (export.kind == EXPORT_PARQUET)
		query_omit_arguments(export.query, false);
	ret = (export.kind == EXPORT_PARQUET ? export_dataset : export_file)(&export, options, err);
	if (ret == 0)
		note(&console_notes, "next: %s", (const char *)export.next_command.data);
	sink_close(&export.sink);
	buffer_free(&export.next_command);
	return ret;
}

static int run(const struct options *options)
{
	static const struct {
		const struct option_spec *spec;
		enum export_kind kind;
	} variants[] = {
		{ .spec = &trace_records_option, .kind = EXPORT_BOLT },
		{ .spec = &file_offsets_option, .kind = EXPORT_AUTOFDO },
		{ .spec = &fields_option, .kind = EXPORT_PERF_SCRIPT },
	};

	if (!option_given(options, &to_option))
		return usage_error("export", "export needs --to and a kind of file");
	for (size_t i = 0; i < COUNT_OF(variants); i++)
		if (option_given(options, variants[i].spec) &&
		    option_number(options, &to_option) != variants[i].kind)
			return usage_error("export", "--%s is for --to %s", variants[i].spec->name,
					   to_option.choices[variants[i].kind]);
	if (option_number(options, &to_option) == EXPORT_PARQUET &&
	    strcmp(output_of(options), "-") == 0)
		return usage_error("export", "--to parquet needs -o and a folder");
	return answer_query(options);
}

const struct command export_command = {
	.name = "export",
	.operands = "[TRACE...]",
	.summary = "Write a profile for an optimiser or a viewer, or tables for SQL",
	.example = "pebt export run.pebt --to bolt -o run.pa",
	.options = OPTION_LIST(&to_option, &export_output_option, &trace_records_option,
			       &file_offsets_option, &fields_option, &arguments_option,
			       &no_inline_option, &binary_option, &sysroot_option),
	.shared_options = reading_options,
	.run = run,
	.answer = answer,
};
