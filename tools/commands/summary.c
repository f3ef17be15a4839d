/* SPDX-License-Identifier: MIT */
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/answering.h"
#include "cli/finding.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "render/views/answers.h"
#include "render/views/view.h"

static const struct option_spec findings_option = {
	.name = "top",
	.value = "N",
	.help = "findings to show; 0 is all (default 5)",
	.most = UINT32_MAX,
};

static void put_given(struct buffer *out, const struct options *options,
		      const struct option_spec *const *specs)
{
	for (; *specs; specs++) {
		const struct option_value *value = option_value(options, *specs);

		if (value->given && !value->text)
			put_format(out, " --%s", (*specs)->name);
		array_each (text, &value->all) {
			put_format(out, " --%s ", (*specs)->name);
			put_shell_word(out, *text);
		}
	}
}

static bool lists_can_be_reread(const struct options *options)
{
	struct stat status;

	array_each (list, &option_value(options, &files_from_option)->all)
		if (strcmp(*list, "-") == 0 || stat(*list, &status) != 0 ||
		    !S_ISREG(status.st_mode))
			return false;
	return true;
}

static void put_inputs(struct buffer *out, const struct request *request)
{
	struct query_paths paths = query_paths(request->query);
	size_t count = paths.count; /* the operands come first */

	if (lists_can_be_reread(request->options)) {
		put_given(out, request->options, OPTION_LIST(&files_from_option));
		count = request->options->operand_count;
	}
	for (size_t i = 0; i < count; i++) {
		put_plain(out, *paths.items[i] == '-' && paths.items[i][1] ? " ./" : " ");
		put_shell_word(out, paths.items[i]);
	}
}

/* A suggested command must read the same samples, and name their code alike. */
static int show(const struct request *request, const struct findings *findings,
		struct pebt_error *err)
{
	struct buffer inputs = { 0 };
	int ret;

	put_given(&inputs, request->options, SELECTION_OPTIONS);
	put_given(&inputs, request->options, OPTION_LIST(NAMING_OPTIONS));
	put_inputs(&inputs, request);
	buffer_put_string(&inputs, "");
	ret = inputs.failed
		      ? error_no_memory(err)
		      : summary_show(&request->document, findings, (const char *)inputs.data, err);
	buffer_free(&inputs);
	return ret;
}

static int answer(const struct request *request, struct pebt_error *err)
{
	size_t most = option_given(request->options, &findings_option)
			      ? option_number(request->options, &findings_option)
			      : SUMMARY_ROWS;
	struct pebt_query *query = request->query;
	struct findings findings = { 0 };
	int ret = findings_join(&findings, query, err);

	if (ret == 0 && (ret = pebt_query_run(query, err)) >= 0)
		ret = findings_choose(&findings, most, err);
	if (ret == 0) {
		note_blocks(query_notes(query), program_blocks(query));
		ret = show(request, &findings, err);
	}
	findings_free(&findings);
	return ret;
}

const struct command summary_command = {
	.name = "summary",
	.operands = "[TRACE...]",
	.summary = "Show the five things that are most worth a look",
	.example = "pebt summary run.pebt",
	.options = OPTION_LIST(&findings_option, &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
