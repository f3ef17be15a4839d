/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/finding.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "render/views/answers.h"
#include "render/views/view.h"

static const struct option_spec sort_option = {
	.name = "sort",
	.letter = 's',
	CHOICES([LOOP_ORDER_SHARE] = "share", [LOOP_ORDER_OWN_SHARE] = "own",
		[LOOP_ORDER_ENTRIES] = "entries", [LOOP_ORDER_TRIPS] = "trips",
		[LOOP_ORDER_CYCLES] = "cycles", [LOOP_ORDER_MISPREDICT_RATE] = "mispredict-rate"),
	.help = "the order of the rows (default share)",
};

static int answer(const struct request *request, struct pebt_error *err)
{
	struct pebt_query *query = request->query;
	struct sampled_stacks stacks = { .needs_chains = true };
	const struct loop_request table = {
		.stacks = &stacks,
		.function = request->function,
		.order = (enum loop_order)option_number(request->options, &sort_option),
	};
	int ret = sampled_stacks_join(&stacks, query, err);

	query_expect_rereading(query);
	query_count_branches(query, (struct counting_options){ .with_ranges = true });
	if (ret == 0 && (ret = pebt_query_run(query, err)) >= 0 &&
	    (ret = find_blocks(query, "loops", err)) == 0)
		ret = loop_table_show(&request->document, query, table, err);
	sampled_stacks_free(&stacks);
	return ret;
}

const struct command loops_command = {
	.name = "loops",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the hottest loops, and how often they go round",
	.example = "pebt loops run.pebt",
	.options = OPTION_LIST(&function_option, &sort_option, &top_option, &table_format_option,
			       NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
