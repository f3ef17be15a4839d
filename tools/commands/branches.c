/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "commands/commands.h"
#include "render/views/answers.h"

static const struct option_spec sort_option = {
	.name = "sort",
	.letter = 's',
	CHOICES([ORDER_WEIGHT] = "weight", [ORDER_COUNT] = "count",
		[ORDER_MISPREDICTS] = "mispredicts", [ORDER_MISPREDICT_RATE] = "mispredict-rate",
		[ORDER_MEAN_CYCLES] = "cycles", [ORDER_TOTAL_CYCLES] = "total-cycles",
		[ORDER_MISPREDICT_COST] = "mispredict-cost"),
	.help = "the order of the rows (default weight)",
};

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([BY_BRANCH] = "branch", [BY_FUNCTION] = "function", [BY_OBJECT] = "object"),
	.help = "what each end of a row stands for (default branch)",
};

static const struct option_spec kind_option = {
	.name = "kind",
	CHOICES([KIND_CALL] = "call", [KIND_RETURN] = "return", [KIND_CONDITIONAL] = "conditional",
		[KIND_INDIRECT] = "indirect", [KIND_JUMP] = "jump"),
	.help = "show only branches of these kinds",
	.takes_several = true,
};

static const struct option_spec raw_option = {
	.name = "raw",
	.help = "count hardware artefacts too, as perf does",
};

static int answer(const struct request *request, struct pebt_error *err)
{
	const struct branch_report report = {
		.grouping = (enum branch_grouping)option_number(request->options, &by_option),
		.order = (enum branch_order)option_number(request->options, &sort_option),
		.kinds = (unsigned)option_number(request->options, &kind_option),
	};
	int ret;

	if (report.order == ORDER_MISPREDICT_COST)
		query_expect_rereading(request->query);
	query_count_branches(
		request->query,
		(struct counting_options){ .raw = option_given(request->options, &raw_option),
					   .with_ranges = report.grouping == BY_BRANCH });
	ret = pebt_query_run(request->query, err);
	return ret < 0 ? ret : branches_table_show(&request->document, request->query, report, err);
}

static int run(const struct options *options)
{
	if (option_number(options, &sort_option) == ORDER_MISPREDICT_COST &&
	    option_number(options, &by_option) != BY_BRANCH)
		return usage_error("branches",
				   "--sort mispredict-cost is for single branches, not for --by");
	return answer_query(options);
}

const struct command branches_command = {
	.name = "branches",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the hottest branches",
	.example = "pebt branches run.pebt --sort mispredicts --top 10",
	.options = OPTION_LIST(&selected_function_option, &sort_option, &by_option, &kind_option,
			       &raw_option, &top_option, &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
	.answer = answer,
};
