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

static bool is_chosen_by_stall(const struct option_spec *spec)
{
	return !strcmp(spec->name, "time") || !strcmp(spec->name, "tid") ||
	       !strcmp(spec->name, "event");
}

static void put_given(struct buffer *out, const struct options *options,
		      const struct option_spec *const *specs, bool is_for_stall)
{
	for (; *specs; specs++) {
		const struct option_value *value = option_value(options, *specs);

		if (is_for_stall && is_chosen_by_stall(*specs))
			continue;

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
		put_given(out, request->options, OPTION_LIST(&files_from_option), false);
		count = request->options->operand_count;
	}
	for (size_t i = 0; i < count; i++) {
		put_plain(out, *paths.items[i] == '-' && paths.items[i][1] ? " ./" : " ");
		put_shell_word(out, paths.items[i]);
	}
}

/* A suggested command must read the same samples, and name their code alike. */
static const char *put_words(struct buffer *out, const struct request *request, bool is_for_stall)
{
	put_given(out, request->options, SELECTION_OPTIONS, is_for_stall);
	if (request->function) {
		put_plain(out, " --symbol ");
		put_shell_word(out, request->function);
	}
	put_given(out, request->options, OPTION_LIST(NAMING_OPTIONS), false);
	put_inputs(out, request);
	buffer_put_string(out, "");
	return (const char *)out->data;
}

static int show(const struct request *request, const struct findings *findings,
		struct pebt_error *err)
{
	struct buffer usual = { 0 }, of_stalls = { 0 };
	const struct summary_inputs inputs = { .usual = put_words(&usual, request, false),
					       .of_stalls = put_words(&of_stalls, request, true) };
	int ret = usual.failed || of_stalls.failed
			  ? error_no_memory(err)
			  : summary_show(&request->document, findings, inputs, err);

	buffer_free(&usual);
	buffer_free(&of_stalls);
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

	if (ret == 0)
		ret = findings_join_stalls(&findings, err);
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
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the five things that are most worth a look",
	.example = "pebt summary run.pebt",
	.options = OPTION_LIST(&selected_function_option, &findings_option, &table_format_option,
			       NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
