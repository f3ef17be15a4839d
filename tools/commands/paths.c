/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/finding.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "render/views/answers.h"
#include "render/views/view.h"

enum path_grouping {
	BY_PATH,
	BY_CORRELATION,
	BY_TARGET
};

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([BY_PATH] = "path", [BY_CORRELATION] = "correlation", [BY_TARGET] = "target"),
	.help = "a row is a sequence of blocks (the default), a branch that follows from an "
		"earlier one, or a target of an indirect branch",
};

static bool has_order(const struct pebt_query *query)
{
	for (uint32_t kind = 0; kind < query_counts(query)->kinds.count; kind++)
		if (query_counts(query)->kinds.items[kind].entries &&
		    !event_is_counted(pebt_query_event(query, kind)))
			return true;
	return false;
}

static int show_sequences(const struct request *request, struct pebt_error *err)
{
	struct pebt_query *query = request->query;

	if (!has_order(query))
		return nothing_to_show(err,
				       "%s: counts have no order; use --by target, or record with "
				       "-b or --exact --ordered",
				       query_name(query));
	if (option_number(request->options, &by_option) == BY_PATH)
		return program_loops(query)
			       ? path_table_show(&request->document, query, program_loops(query),
						 request->function, err)
			       : error_no_memory(err);
	return program_roles(query)
		       ? correlation_table_show(&request->document, query, program_roles(query),
						request->function, err)
		       : error_no_memory(err);
}

static int answer(const struct request *request, struct pebt_error *err)
{
	const struct branch_report targets = { .order = ORDER_SOURCE_WEIGHT,
					       .kinds = 1U << KIND_INDIRECT,
					       .source_function = request->function };
	bool by_target = option_number(request->options, &by_option) == BY_TARGET;
	struct pebt_query *query = request->query;
	int ret;

	if (!by_target)
		query_expect_rereading(query);
	query_count_branches(query, (struct counting_options){ .with_ranges = true });
	ret = pebt_query_run(query, err);
	if (ret < 0)
		return ret;
	if (by_target)
		return branches_table_show(&request->document, query, targets, err);
	ret = find_blocks(query, "paths", err);
	return ret == 0 ? show_sequences(request, err) : ret;
}

const struct command paths_command = {
	.name = "paths",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the usual ways through functions and loops",
	.example = "pebt paths parse run.pebt",
	.options = OPTION_LIST(&function_option, &by_option, &top_option, &table_format_option,
			       NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
