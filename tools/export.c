/* SPDX-License-Identifier: MIT */
#include "export.h"

#include "base/words.h"
#include "commands.h"
#include "writing.h"

static const char *output_of(const struct option_value *values)
{
	return values[OPTION_EXPORT].given ? values[OPTION_EXPORT].text : "-";
}

void export_suggest(struct export *export, const char *pattern, const char *binary)
{
	const char *path = output_of(export->query->values);
	struct buffer *out = &export->next_command;

	for (struct word rest = word_of(pattern); rest.text;) {
		struct word word = word_split(&rest, ' ');
		const char *value = word_take_suffix(&word, "OUT")
					    ? strcmp(path, "-") ? path : "FILE"
				    : word_take_suffix(&word, "BINARY") ? binary
									: NULL;

		buffer_put(out, word.text, word.size);
		if (value)
			put_shell_word(out, value);
		buffer_put_le(out, rest.text ? ' ' : '\0', 1);
	}
}

static int write_export(struct export *export)
{
	struct pebt_error err;
	int status = export->kind <= EXPORT_AUTOFDO     ? export_object(export)
		     : export->kind <= EXPORT_PERF_DATA ? export_samples(export)
							: export_stacks(export);

	if (status != STATUS_SUCCESS)
		return status;
	if (symbolizer_failed(&export->query->symbolizer) || export->next_command.failed)
		return fail("out of memory");
	if (sink_finish(&export->sink, &err) < 0)
		return fail_with(&err);
	note(&console_notes, "next: %s", (const char *)export->next_command.data);
	return STATUS_SUCCESS;
}

static int answer(struct query *query)
{
	const struct reading *reading = &query->reading;
	struct export export = { query, (enum export_kind)query->values[OPTION_TO].number };
	const char *path = output_of(query->values);
	struct pebt_error err;
	int status;

	if ((export.kind == EXPORT_PERF_DATA || export.kind == EXPORT_PPROF) &&
	    strcmp(path, "-") == 0 && results_go_to_terminal())
		return fail("standard output is a terminal, and this export is not text; use -o");
	if (check_output(path, reading->paths.items, reading->paths.count, &reading->search, &err) <
		    0 ||
	    open_derived(&export.sink.output, path, query->options, reading->paths.items,
			 reading->paths.count, &err) < 0)
		return fail_with(&err);
	status = write_export(&export);
	sink_close(&export.sink);
	buffer_free(&export.next_command);
	return status;
}

static int run(const struct options *options)
{
	static const struct {
		enum option_id id;
		enum export_kind kind;
		const char *name;
	} variants[] = {
		{ OPTION_TRACE_RECORDS, EXPORT_BOLT, "bolt" },
		{ OPTION_FILE_OFFSETS, EXPORT_AUTOFDO, "autofdo" },
		{ OPTION_FIELDS, EXPORT_PERF_SCRIPT, "perf-script" },
	};
	const struct option_value *values = options->values;

	if (!values[OPTION_TO].given)
		return usage_error("export", "export needs --to and a kind of file");
	for (size_t i = 0; i < COUNT_OF(variants); i++)
		if (values[variants[i].id].given && values[OPTION_TO].number != variants[i].kind)
			return usage_error("export", "--%s is for --to %s",
					   option_name(variants[i].id), variants[i].name);
	return query_run(options, answer);
}

const struct command export_command = {
	.name = "export",
	.operands = "[TRACE...]",
	.summary = "Write a profile for BOLT, LLVM, AutoFDO, perf, pprof or a flame graph",
	.example = "pebt export run.pebt --to bolt -o run.pa",
	.options = (const enum option_id[]){ OPTION_TO, OPTION_EXPORT, OPTION_TRACE_RECORDS,
					     OPTION_FILE_OFFSETS, OPTION_FIELDS, OPTION_BINARY,
					     OPTION_SYSROOT, 0 },
	.selects = true,
	.run = run,
};
