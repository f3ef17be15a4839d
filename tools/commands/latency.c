/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/console.h"
#include "cli/finding.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "render/views/answers.h"

static const struct option_spec from_option = {
	.name = "from",
	.value = "ADDRESS",
	.help = "time from here instead, as in 0x1140 or parse+0x1c",
};

static const struct option_spec to_option = {
	.name = "to",
	.value = "ADDRESS",
	.help = "up to here",
};

static const struct option_spec sort_option = {
	.name = "sort",
	.letter = 's',
	CHOICES([LATENCY_ORDER_COUNT] = "count", [LATENCY_ORDER_MEAN] = "mean",
		[LATENCY_ORDER_MEDIAN] = "median", [LATENCY_ORDER_P90] = "p90",
		[LATENCY_ORDER_P99] = "p99", [LATENCY_ORDER_MAX] = "max"),
	.help = "the order of the functions (default count)",
};

static int answer(const struct request *request, struct pebt_error *err)
{
	const struct latency_request latency = {
		.function = request->function,
		.from = option_text(request->options, &from_option),
		.to = option_text(request->options, &to_option),
		.order = (enum latency_order)option_number(request->options, &sort_option),
	};
	int ret;

	if (latency.function && latency.from)
		return error_set(err, PEBT_EINVAL,
				 "%s: no such trace; with --from, no function is named",
				 latency.function);
	query_expect_rereading(request->query);
	query_count_branches(request->query, (struct counting_options){ .with_ranges = true });
	ret = pebt_query_run(request->query, err);
	return ret < 0 ? ret : latency_table_show(&request->document, request->query, latency, err);
}

static int run(const struct options *options)
{
	if (option_given(options, &from_option) != option_given(options, &to_option))
		return usage_error("latency", "--from and --to go together");
	if (option_given(options, &from_option) && option_given(options, &sort_option))
		return usage_error("latency", "--sort is for functions, not for --from");
	return answer_query(options);
}

const struct command latency_command = {
	.name = "latency",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show how long calls take, or the way between two addresses",
	.example = "pebt latency parse run.pebt",
	.options = OPTION_LIST(&function_option, &from_option, &to_option, &sort_option,
			       &top_option, &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
	.answer = answer,
};
