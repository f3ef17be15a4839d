/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/console.h"
#include "commands/commands.h"
#include "render/views/answers.h"

/* In the order of enum thread_grouping. */
enum {
	BY_THREAD = CODE_BY_OBJECT + 1,
	BY_PROCESS,
	BY_REGION
};

static const struct option_spec children_option = {
	.name = "children",
	.help = "count for each row all that it calls or inlines, and rank by that",
};

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([CODE_BY_FUNCTION] = "function", [CODE_BY_LINE] = "line",
		[CODE_BY_INSTRUCTION] = "instruction", [CODE_BY_OBJECT] = "object",
		[BY_THREAD] = "thread", [BY_PROCESS] = "process", [BY_REGION] = "region"),
	.help = "what a row stands for (default function)",
};

static const struct option_spec sort_option = {
	.name = "sort",
	.letter = 's',
	CHOICES([HOT_ORDER_EVENTS] = "events", [HOT_ORDER_SAMPLES] = "samples"),
	.help = "the order of the rows (default events)",
};

static int answer_for_threads(const struct request *request, struct pebt_error *err)
{
	struct thread_report report = {
		.grouping = (enum thread_grouping)(option_number(request->options, &by_option) -
						   BY_THREAD),
		.sorts_by_samples =
			option_number(request->options, &sort_option) == HOT_ORDER_SAMPLES,
		.top = request->document.top,
	};
	int ret = thread_report_join(&report, request->query, err);

	if (ret == 0 && (ret = pebt_query_run(request->query, err)) >= 0)
		ret = thread_table_show(&request->document, request->query, &report, err);
	thread_report_free(&report);
	return ret;
}

static int answer_for_code(const struct request *request, struct pebt_error *err)
{
	struct hot_report report = {
		.grouping = (enum code_grouping)option_number(request->options, &by_option),
		.order = (enum hot_order)option_number(request->options, &sort_option),
		.top = request->document.top,
		.with_children = option_given(request->options, &children_option),
	};
	int ret = sampled_stacks_join(&report.stacks, request->query, err);

	if (report.grouping == CODE_BY_FUNCTION || report.grouping == CODE_BY_OBJECT)
		report.of_chains = query_accept_contexts(request->query);
	if (ret == 0 && (ret = pebt_query_run(request->query, err)) >= 0)
		ret = hot_table_show(&request->document, request->query, &report, err);
	hot_report_free(&report);
	return ret;
}

static int answer(const struct request *request, struct pebt_error *err)
{
	return option_number(request->options, &by_option) >= BY_THREAD
		       ? answer_for_threads(request, err)
		       : answer_for_code(request, err);
}

static int run(const struct options *options)
{
	uint64_t by = option_number(options, &by_option);

	if (options_conflict(options, OPTION_LIST(&children_option, &sort_option)))
		return STATUS_USAGE;
	if (option_given(options, &children_option) &&
	    (by == CODE_BY_INSTRUCTION || by >= BY_THREAD))
		return usage_error("hot", "--children is for functions, lines and objects");
	return answer_query_of(options, option_given(options, &children_option));
}

const struct command hot_command = {
	.name = "hot",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the functions, lines, instructions or threads that were sampled most",
	.example = "pebt hot run.pebt --by line",
	.options = OPTION_LIST(&selected_function_option, &by_option, &children_option,
			       &sort_option, &top_option, &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
	.answer = answer,
};
