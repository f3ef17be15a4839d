/* SPDX-License-Identifier: MIT */
#include "analysis/samples/hot.h"

#include "base/error.h"

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct hot_report *report = context;
	const struct hot_row *row = &report->rows.items[number];
	const struct code_group *group = &report->stacks.ips.groups.items[row->group];

	rank_key->event_kind = group->event_kind;
	rank_key->tally =
		(struct tally){ .count = row->tally.samples, .weight = row->tally.events };
	rank_key->score = report->with_children                ? row->total_events
			  : report->order == HOT_ORDER_SAMPLES ? row->tally.samples
							       : row->tally.events;
	rank_key->names[0].path = symbolizer_path(report->stacks.ips.symbolizer, group->location);
	rank_key->names[0].number = group->location.offset;
	rank_key->names[1].path = row->inlined ? row->inlined : "";
	rank_key->names[1].number = row->line.line;
	rank_key->is_hidden = !row->tally.samples && !row->total_events;
}

static bool make_rows(struct hot_report *report)
{
	struct sampled_stacks *stacks = &report->stacks;

	if (!report->with_children)
		return sampled_stacks_group(stacks, report->grouping) &&
		       hot_rows_make(&report->rows, stacks, report->of_chains);
	return sampled_stacks_group(stacks, report->grouping == CODE_BY_OBJECT
						    ? CODE_BY_OBJECT
						    : CODE_BY_FUNCTION) &&
	       hot_rows_make_with_children(&report->rows, stacks, report->grouping);
}

int hot_report_rank(struct hot_report *report, struct pebt_error *err)
{
	const struct sampled_stacks *stacks = &report->stacks;

	report->rewound = 0;
	rankings_free(&report->rankings);
	if (!make_rows(report))
		return error_no_memory(err);
	for (size_t stack = 0; stack < stacks->by_stack.count; stack++)
		if (sampled_leaf(stacks, stack) && sampled_leaf(stacks, stack)->was_rewound)
			report->rewound += stacks->by_stack.items[stack].samples;
	return rank(&(struct ranking_request){ .rows = report->rows.count,
					       .top = report->top,
					       .describe = describe,
					       .context = report },
		    stacks->ips.identities, &report->rankings)
		       ? 0
		       : error_no_memory(err);
}

bool hot_report_find_own_lines(struct hot_report *report)
{
	if (report->with_children || report->grouping == CODE_BY_OBJECT)
		return true;
	array_each (ranking, &report->rankings)
		array_each (row, &ranking->top)
			report->rows.items[*row].wants_own_line = true;
	return hot_rows_find_own_lines(&report->rows, &report->stacks);
}

void hot_report_free(struct hot_report *report)
{
	sampled_stacks_free(&report->stacks);
	array_free(&report->rows);
	rankings_free(&report->rankings);
}
