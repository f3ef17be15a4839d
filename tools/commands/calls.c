/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/console.h"
#include "cli/finding.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "render/views/answers.h"

static const struct option_spec from_option = {
	.name = "from",
	CHOICES([CALLS_BY_CHAINS] = "chains", [CALLS_BY_BRANCHES] = "branches"),
	.help = "what shows the calls (default: call chains, if there are any)",
};

static int answer(const struct request *request, struct pebt_error *err)
{
	struct sampled_stacks stacks = { 0 };
	const struct calls_request calls = { .function = request->function,
					     .source = (enum call_source)option_number(
						     request->options, &from_option),
					     .stacks = &stacks };
	int ret = calls.source == CALLS_BY_BRANCHES
			  ? 0
			  : sampled_stacks_join(&stacks, request->query, err);

	if (calls.source != CALLS_BY_BRANCHES)
		query_accept_contexts(request->query);
	if (calls.source != CALLS_BY_CHAINS)
		query_count_branches(request->query, (struct counting_options){ 0 });
	if (ret == 0 && (ret = pebt_query_run(request->query, err)) >= 0)
		ret = calls_table_show(&request->document, request->query, calls, err);
	sampled_stacks_free(&stacks);
	return ret;
}

const struct command calls_command = {
	.name = "calls",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show a function's callers and callees, or the heaviest calls",
	.example = "pebt calls main run.pebt",
	.options = OPTION_LIST(&function_option, &from_option, &top_option, &table_format_option,
			       NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
