/* SPDX-License-Identifier: MIT */
#include "analysis/samples/hot.h"

#include "base/error.h"

static void add_own_samples(struct hot_row *row, const struct grouped_ip *leaf,
			    struct sample_tally tally)
{
	sample_tally_add(&row->tally, tally);
	row->inexact = saturating_add(row->inexact, leaf->is_exact ? 0 : tally.samples);
}

/* A row for each group, under the same number. */
static bool make_own_rows(hot_row_list *rows, const struct sampled_stacks *stacks, bool of_chains)
{
	if (!array_reset(rows, stacks->ips.groups.count))
		return false;
	for (uint32_t group = 0; group < rows->count; group++)
		rows->items[group].group = group;
	for (size_t stack = 0; stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *leaf =
			(of_chains ? chained_leaf : sampled_leaf)(stacks, stack);

		if (leaf)
			add_own_samples(&rows->items[leaf->group], leaf,
					stacks->by_stack.items[stack]);
	}
	return true;
}

static struct source_line first_own_line(const struct sampled_stacks *stacks, const u32_array *path)
{
	array_each (frame, path)
		if (stacks->frames.items[*frame].source.is_own)
			return stacks->frames.items[*frame].source.line;
	return (struct source_line){ 0 };
}

static void offer_own_line(struct hot_row *row, struct source_line line, uint64_t events)
{
	if (!row->own_line.file || events > row->own_events ||
	    (events == row->own_events && line.line < row->own_line.line)) {
		row->own_line = line;
		row->own_events = events;
	}
}

bool hot_report_find_own_lines(struct hot_report *report)
{
	struct sampled_stacks *stacks = &report->stacks;
	hot_row_list *rows = &report->rows;
	struct numbering lines = { 0 };
	u64_array events = { 0 };
	u32_array path = { 0 };
	bool ok = true;

	if (report->with_children || report->grouping == CODE_BY_OBJECT)
		return true;
	array_each (ranking, &report->rankings)
		array_each (row, &ranking->top)
			rows->items[*row].wants_own_line = true;

	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *leaf = any_leaf(stacks, stack);
		struct source_line line;
		uint32_t number;

		if (!leaf || !rows->items[leaf->group].wants_own_line)
			continue;
		ok = sampled_stacks_path(stacks, stack, &path);
		line = first_own_line(stacks, &path);
		/*
		 * The instructions of the user's own function show its lines better than its
		 * context.
		 */
		if (!ok || !line.file ||
		    (leaf->is_context && stacks->frames.items[*path.items].source.is_own))
			continue;
		number = numbering_add(&lines, leaf->group, line.file, line.line);
		ok = number != KEY_NONE && array_extend(&events, number + 1);
		if (!ok)
			break;
		events.items[number] =
			saturating_add(events.items[number], stacks->by_stack.items[stack].events);
		offer_own_line(&rows->items[leaf->group], line, events.items[number]);
	}
	numbering_free(&lines);
	array_free(&events);
	array_free(&path);
	return ok;
}

struct frame_total {
	uint32_t row; /* plus 1, once it is known */
	uint64_t events;
};

struct row_mark {
	size_t last_stack; /* that counted for it, plus 1 */
	uint64_t heaviest_frame;
};

struct totalling {
	hot_row_list *rows;
	struct sampled_stacks *stacks;
	enum code_grouping grouping;
	struct numbering numbering;
	ARRAY(struct frame_total) frames;
	ARRAY(struct row_mark) marks;
	u32_array path;
};

/* A line is one row, whichever functions it was compiled into. */
static bool find_row(struct totalling *totalling, uint32_t frame)
{
	const struct source_frame *source = &totalling->stacks->frames.items[frame].source;
	struct hot_row row = { .group = group_of_frame(totalling->stacks, frame) };
	const struct code_group *group = &totalling->stacks->ips.groups.items[row.group];
	uint32_t number;

	if (totalling->grouping != CODE_BY_OBJECT)
		row.inlined = source->inlined;
	if (totalling->grouping == CODE_BY_LINE &&
	    !totalling->stacks->ips.ips.items[totalling->stacks->frames.items[frame].ip].is_context)
		row.line = source->line;
	number = row.line.file ? numbering_add(&totalling->numbering,
					       pack_pair(group->event_kind,
							 location_space(group->location)),
					       row.line.file, row.line.line)
			       : numbering_add(&totalling->numbering, row.group, row.inlined, 0);
	if (number == KEY_NONE ||
	    (number == totalling->rows->count && !array_append(totalling->rows, row)))
		return false;
	totalling->frames.items[frame].row = number + 1;
	return array_extend(&totalling->marks, number + 1);
}

/* Such a line is named after the function in which most of it ran. */
static void count_frame(struct totalling *totalling, uint32_t frame, size_t stack, uint64_t events)
{
	struct frame_total *total = &totalling->frames.items[frame];
	struct row_mark *mark = &totalling->marks.items[total->row - 1];
	struct hot_row *row = &totalling->rows->items[total->row - 1];

	if (mark->last_stack == stack + 1)
		return;
	mark->last_stack = stack + 1;
	row->total_events = saturating_add(row->total_events, events);
	total->events = saturating_add(total->events, events);
	if (row->line.file && total->events > mark->heaviest_frame) {
		mark->heaviest_frame = total->events;
		row->group = group_of_frame(totalling->stacks, frame);
		row->inlined = totalling->stacks->frames.items[frame].source.inlined;
	}
}

/*
 * Where instructions have counted a context's own work, its function gets nothing more from it,
 * even as its own caller.
 */
static bool count_stack(struct totalling *totalling, size_t stack, const struct grouped_ip *leaf)
{
	bool is_counted =
		leaf->is_context && totalling->stacks->kinds.items[leaf->event_kind].at_ips;
	struct sampled_stacks *stacks = totalling->stacks;
	const uint32_t *own;

	if (!sampled_stacks_path(stacks, stack, &totalling->path) ||
	    !array_extend(&totalling->frames, stacks->frames.count))
		return false;
	array_each (frame, &totalling->path) {
		if (!totalling->frames.items[*frame].row && !find_row(totalling, *frame))
			return false;
		count_frame(totalling, *frame, stack,
			    is_counted && frame == totalling->path.items
				    ? 0
				    : stacks->by_stack.items[stack].events);
	}
	if (is_counted)
		return true;
	/*
	 * As without children, a sample's own events go to its real function, or its innermost
	 * line.
	 */
	for (own = totalling->path.items;
	     totalling->grouping != CODE_BY_LINE && stacks->frames.items[*own].source.inlined;)
		own++;
	add_own_samples(&totalling->rows->items[totalling->frames.items[*own].row - 1], leaf,
			stacks->by_stack.items[stack]);
	return true;
}

/* A row for each object, function (real or inlined) or line that any stack has. */
static bool make_total_rows(hot_row_list *rows, struct sampled_stacks *stacks,
			    enum code_grouping grouping)
{
	struct totalling totalling = { .rows = rows, .stacks = stacks, .grouping = grouping };
	bool ok = true;

	rows->count = 0;
	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++)
		ok = !any_leaf(stacks, stack) ||
		     count_stack(&totalling, stack, any_leaf(stacks, stack));
	numbering_free(&totalling.numbering);
	array_free(&totalling.frames);
	array_free(&totalling.marks);
	array_free(&totalling.path);
	return ok;
}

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
	rank_key->shows_score = report->with_children;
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
		       make_own_rows(&report->rows, stacks, report->of_chains);
	return sampled_stacks_group(stacks, report->grouping == CODE_BY_OBJECT
						    ? CODE_BY_OBJECT
						    : CODE_BY_FUNCTION) &&
	       make_total_rows(&report->rows, stacks, report->grouping);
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
	return rank(&report->rankings, stacks->ips.identities, report->rows.count, report->top,
		    describe, report)
		       ? 0
		       : error_no_memory(err);
}

void hot_report_free(struct hot_report *report)
{
	sampled_stacks_free(&report->stacks);
	array_free(&report->rows);
	rankings_free(&report->rankings);
}
