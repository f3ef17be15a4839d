/* SPDX-License-Identifier: MIT */
#include "compare/line_tally.h"

#include <math.h>

#include "model/mappings.h"
#include "query/naming/source_frames.h"

enum {
	MOST_ALIGNED_LINES = 1000
};

/* The lines of one function of the source, in order. */
struct function_lines {
	const struct tallied_line *of[SIDE_COUNT];
	size_t counts[SIDE_COUNT];
	bool goes_by_calls;
};

struct line_search {
	double direction, greatest;
	struct own_line *found;
};

static bool intern(struct line_tally *tally, const char **text)
{
	return !*text || (*text = string_table_intern(tally->names, *text));
}

bool line_tally_add(struct line_tally *tally, struct symbolizer *symbolizer,
		    const struct symbolized *where, struct tallied_line more)
{
	struct source_frames frames;
	size_t own = 0;
	uint64_t key[3];
	uint32_t number;

	symbolize_frames(symbolizer, where, &frames);
	for (; own + 1 < frames.count; own++) {
		const char *file = frames.items[own].line.file;

		if (frames.items[own].is_own &&
		    string_table_find(&tally->system_files, file) == KEY_NONE)
			break;
		if (file &&
		    string_table_add(&tally->system_files, path_file_name(file)) == KEY_NONE)
			return false;
	}
	more.line = frames.items[own].line;
	if (frames.items[own].inlined)
		more.function = symbolizer_demangle(symbolizer, frames.items[own].inlined);
	more.file_name = more.line.file ? path_file_name(more.line.file) : "";
	if (!intern(tally, &more.file_name) || !intern(tally, &more.function) ||
	    !intern(tally, &more.line.file))
		return false;
	key[0] = (uintptr_t)more.function;
	key[1] = pack_pair(more.side, more.line.line);
	key[2] = (uintptr_t)more.file_name;
	number = key_table_add(&tally->keys, &key);
	if (number >= tally->lines.count)
		return number != KEY_NONE && array_append(&tally->lines, more);
	tally->lines.items[number].amount += more.amount;
	tally->lines.items[number].calls += more.calls;
	return true;
}

static int compare_lines(const void *first, const void *second)
{
	const struct tallied_line *a = first, *b = second;

	if (a->function != b->function)
		return strcmp(a->function, b->function);
	if (a->file_name != b->file_name)
		return strcmp(a->file_name, b->file_name);
	return compare_u64(pack_pair(a->side, a->line.line), pack_pair(b->side, b->line.line));
}

static double value_of(const struct function_lines *lines, const struct tallied_line *line)
{
	return lines->goes_by_calls ? line->calls : line->amount;
}

static struct function_lines function_with_most_change(const struct line_tally *tally,
						       double direction, bool goes_by_calls)
{
	const struct tallied_line *all = tally->lines.items;
	struct function_lines best = { 0 };
	double greatest = 0;

	for (size_t first = 0, i = 0; i < tally->lines.count; first = i) {
		struct function_lines lines = { .goes_by_calls = goes_by_calls };
		double change = 0;

		for (; i < tally->lines.count && all[i].function == all[first].function &&
		       all[i].file_name == all[first].file_name;
		     i++) {
			lines.counts[all[i].side]++;
			change += (all[i].side == NEW ? 1 : -1) * value_of(&lines, &all[i]);
		}
		lines.of[BASE] = &all[first];
		lines.of[NEW] = &all[first + lines.counts[BASE]];
		if (direction * change > greatest) {
			greatest = direction * change;
			best = lines;
		}
	}
	return best;
}

/* Stands for the partner of a line that has none. */
static const struct tallied_line no_line;

/* Code that the compiler gave no line is chosen only if there is no other. */
static void consider(struct line_search *search, const struct function_lines *lines,
		     const struct tallied_line *base, const struct tallied_line *new)
{
	const struct tallied_line *shown = new == &no_line ? base : new;
	double change = search->direction * (value_of(lines, new) - value_of(lines, base)) *
			(shown->line.line ? 1 : 1e-6);

	if (change <= search->greatest)
		return;
	search->greatest = change;
	*search->found =
		(struct own_line){ .function = shown->function,
				   .line = { .file = shown->line.line ? shown->line.file : NULL,
					     .line = shown->line.line },
				   .amounts = { base->amount, new->amount },
				   .calls = { base->calls, new->calls } };
}

/* Lines that are as far from the first, or from the last, are more likely to be one. */
static double cost_of_pair(const struct function_lines *lines, size_t i, size_t j)
{
	const struct tallied_line *base = lines->of[BASE], *new = lines->of[NEW];
	uint32_t shift = new[j].line.line - base[i].line.line;
	bool is_in_step = shift == new->line.line - base->line.line ||
			  shift == new[lines->counts[NEW] - 1].line.line -
					   base[lines->counts[BASE] - 1].line.line;
	double a = value_of(lines, &base[i]), b = value_of(lines, &new[j]);

	return fabs(a - b) + (is_in_step ? 0 : fmin(a, b));
}

/*
 * An edit renumbers the lines below it, and a trace has no text to match them by. So this pairs
 * them in order, in the way that leaves the least change.
 */
static bool align_lines(struct line_search *search, const struct function_lines *lines)
{
	const struct tallied_line *base = lines->of[BASE], *new = lines->of[NEW];
	size_t rows = min_u64(lines->counts[BASE], MOST_ALIGNED_LINES),
	       columns = min_u64(lines->counts[NEW], MOST_ALIGNED_LINES), width = columns + 1;
	ARRAY(double) costs = { 0 }; /* of aligning the first i of the base with the first j */

	if (!array_reset(&costs, (rows + 1) * width))
		return false;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = !i; j <= columns; j++) {
			double *cost = &costs.items[i * width + j];

			*cost = i ? *(cost - width) + value_of(lines, &base[i - 1]) : INFINITY;
			if (j)
				*cost = fmin(*cost, cost[-1] + value_of(lines, &new[j - 1]));
			if (i && j)
				*cost = fmin(*cost, *(cost - width - 1) +
							    cost_of_pair(lines, i - 1, j - 1));
		}
	}
	for (size_t i = rows, j = columns; i || j;) {
		const double *cost = &costs.items[i * width + j];

		if (i && j && *(cost - width - 1) + cost_of_pair(lines, i - 1, j - 1) <= *cost)
			consider(search, lines, &base[--i], &new[--j]);
		else if (j && (!i || cost[-1] + value_of(lines, &new[j - 1]) <= *cost))
			consider(search, lines, &no_line, &new[--j]);
		else
			consider(search, lines, &base[--i], &no_line);
	}
	array_free(&costs);
	return true;
}

bool line_tally_find(struct line_tally *tally, double direction, bool goes_by_calls,
		     struct own_line *found)
{
	struct line_search search = { .direction = direction, .found = found };
	struct function_lines lines;

	array_sort(&tally->lines, compare_lines);
	lines = function_with_most_change(tally, direction, goes_by_calls);
	return !lines.of[BASE] || align_lines(&search, &lines);
}

void line_tally_free(struct line_tally *tally)
{
	string_table_free(&tally->system_files);
	key_table_free(&tally->keys);
	array_free(&tally->lines);
}
