/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "commands/commands.h"
#include "render/views/answers.h"

/* It has a report of its own. */
enum {
	BY_SHARING = MEMORY_BY_FIELD + 1
};

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([MEMORY_BY_INSTRUCTION] = "instruction", [MEMORY_BY_FUNCTION] = "function",
		[MEMORY_BY_LEVEL] = "level", [MEMORY_BY_PAGE] = "page",
		[MEMORY_BY_CACHE_LINE] = "cache-line", [MEMORY_BY_VARIABLE] = "variable",
		[MEMORY_BY_FIELD] = "field", [BY_SHARING] = "sharing"),
	.help = "what a row stands for (default instruction)",
};

static const struct option_spec sort_option = {
	.name = "sort",
	.letter = 's',
	CHOICES([MEMORY_ORDER_TOTAL_LATENCY] = "total-latency",
		[MEMORY_ORDER_MEAN_LATENCY] = "latency", [MEMORY_ORDER_SAMPLES] = "samples",
		[MEMORY_ORDER_TLB_MISSES] = "tlb-misses", [MEMORY_ORDER_LOCKED] = "locked",
		[MEMORY_ORDER_MODIFIED] = "modified"),
	.help = "the order of the rows (default total-latency)",
};

static int answer_sharing(const struct request *request, struct pebt_error *err)
{
	struct sharing_report report = { 0 };
	int ret = sharing_report_join(&report, request->query, err);

	if (ret == 0 && (ret = pebt_query_run(request->query, err)) >= 0)
		ret = sharing_table_show(&request->document, request->query, &report, err);
	sharing_report_free(&report);
	return ret;
}

static int answer(const struct request *request, struct pebt_error *err)
{
	struct memory_report report = {
		.grouping = (enum memory_grouping)option_number(request->options, &by_option),
		.order = (enum memory_order)option_number(request->options, &sort_option),
		.top = request->document.top,
	};
	int ret;

	if (option_number(request->options, &by_option) == BY_SHARING)
		return answer_sharing(request, err);
	ret = memory_report_join(&report, request->query, err);
	if (ret == 0 && (ret = pebt_query_run(request->query, err)) >= 0)
		ret = memory_table_show(&request->document, request->query, &report, err);
	memory_report_free(&report);
	return ret;
}

static int run(const struct options *options)
{
	if (option_number(options, &by_option) == BY_SHARING && option_given(options, &sort_option))
		return usage_error("mem", "--by sharing has one order, so it takes no --sort");
	return answer_query(options);
}

const struct command mem_command = {
	.name = "mem",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show memory accesses, with their latencies and where they were served",
	.example = "pebt mem run.pebt --by cache-line --sort modified",
	.options = OPTION_LIST(&selected_function_option, &by_option, &sort_option, &top_option,
			       &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
	.answer = answer,
};
