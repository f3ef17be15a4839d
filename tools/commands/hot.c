/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "commands/commands.h"
#include "render/views/hot_table.h"

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([CODE_BY_FUNCTION] = "function", [CODE_BY_LINE] = "line",
		[CODE_BY_INSTRUCTION] = "instruction", [CODE_BY_OBJECT] = "object"),
	.help = "what a row stands for (default function)",
};

static const struct option_spec sort_option = {
	.name = "sort",
	.letter = 's',
	CHOICES([HOT_ORDER_EVENTS] = "events", [HOT_ORDER_SAMPLES] = "samples"),
	.help = "the order of the rows (default events)",
};

static int answer(const struct request *request, struct pebt_error *err)
{
	struct hot_report report = {
		.grouping = (enum code_grouping)option_number(request->options, &by_option),
		.order = (enum hot_order)option_number(request->options, &sort_option),
		.top = request->document.top,
	};
	int ret = hot_report_join(&report, request->query, err);

	if (ret == 0 && (ret = pebt_query_run(request->query, err)) >= 0)
		ret = hot_table_show(&request->document, request->query, &report, err);
	hot_report_free(&report);
	return ret;
}

static int run(const struct options *options)
{
	return answer_query(
		options, (enum output_format)option_number(options, &table_format_option), answer);
}

const struct command hot_command = {
	.name = "hot",
	.operands = "[TRACE...]",
	.summary = "Show the functions, lines or instructions that were sampled most",
	.example = "pebt hot run.pebt --by line",
	.options = OPTION_LIST(&by_option, &sort_option, &top_option, &table_format_option,
			       &binary_option, &sysroot_option),
	.shared_options = reading_options,
	.run = run,
};
