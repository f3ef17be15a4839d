/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/finding.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "render/views/branches_table.h"
#include "render/views/correlation_table.h"
#include "render/views/path_table.h"
#include "render/views/stack_notes.h"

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
	for (uint32_t kind = 0; kind < query->counts.kinds.count; kind++)
		if (query->counts.kinds.items[kind].entries &&
		    !event_is_counted(pebt_query_event(query, kind)))
			return true;
	return false;
}

static int show_sequences(const struct request *request, const struct block_counts *blocks,
			  struct pebt_error *err)
{
	struct pebt_query *query = request->query;
	struct loops loops = { 0 };
	int ret;

	if (!has_order(query))
		return nothing_to_show(err,
				       "%s: counts have no order, so they give only --by target; "
				       "`pebt record -b` or `--exact --ordered` gives the rest",
				       query->name);
	if (option_number(request->options, &by_option) == BY_PATH)
		ret = loops_find(&loops, blocks) ? path_table_show(&request->document, query,
								   &loops, request->function, err)
						 : error_no_memory(err);
	else
		ret = branch_roles_make(&loops.roles, blocks)
			      ? correlation_table_show(&request->document, query, &loops.roles,
						       request->function, err)
			      : error_no_memory(err);
	loops_free(&loops);
	return ret;
}

static int answer(const struct request *request, struct pebt_error *err)
{
	const struct branch_report targets = { .order = ORDER_SOURCE_WEIGHT,
					       .kinds = 1U << KIND_INDIRECT,
					       .source_function = request->function };
	bool by_target = option_number(request->options, &by_option) == BY_TARGET;
	struct pebt_query *query = request->query;
	struct block_counts blocks;
	int ret;

	query->will_reread = !by_target;
	query_count_branches(query, (struct counting_options){ .with_ranges = true });
	ret = pebt_query_run(query, err);
	if (ret < 0)
		return ret;
	if (by_target)
		return branches_table_show(&request->document, query, targets, err);
	ret = find_blocks(query, &blocks, "paths", err);
	if (ret == 0)
		ret = show_sequences(request, &blocks, err);
	block_counts_free(&blocks);
	return ret;
}

static int run(const struct options *options)
{
	return answer_about_function(options, answer);
}

const struct command paths_command = {
	.name = "paths",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the usual ways through functions and loops",
	.example = "pebt paths parse run.pebt",
	.options = OPTION_LIST(&function_option, &by_option, &top_option, &table_format_option,
			       NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
};
