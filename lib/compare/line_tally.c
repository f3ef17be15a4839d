/* SPDX-License-Identifier: MIT */
#include "compare/line_tally.h"

#include <math.h>

#include "model/mappings.h"
#include "query/naming/source_frames.h"

enum {
	MOST_ALIGNED_LINES = 1000
};

/* Stands for the caller of a real function. */
#define NOT_INLINED ""

/* The lines of one function of the source, in order. */
struct function_lines {
	const struct tallied_line *of[SIDE_COUNT];
	size_t counts[SIDE_COUNT];
	bool goes_by_calls;
	double change;
	uint32_t shifts[2]; /* how far its first line has moved, and its last */
};

struct line_search {
	double direction, greatest;
	struct own_line *found;
};

static bool intern(struct line_tally *tally, const char **text)
{
	return !*text || (*text = string_table_intern(tally->names, *text));
}

static bool add_line(struct line_tally *tally, struct tallied_line more)
{
	uint64_t key[4];
	uint32_t number;

	more.file_name = more.line.file ? path_file_name(more.line.file) : "";
	if (!intern(tally, &more.file_name) || !intern(tally, &more.function) ||
	    !intern(tally, &more.inlined) || !intern(tally, &more.line.file))
		return false;
	key[0] = (uintptr_t)more.function;
	key[1] = pack_pair(more.side, more.line.line);
	key[2] = (uintptr_t)more.file_name;
	key[3] = (uintptr_t)more.inlined;
	number = key_table_add(&tally->keys, &key);
	if (number >= tally->lines.count)
		return number != KEY_NONE && array_append(&tally->lines, more);
	tally->lines.items[number].amount += more.amount;
	tally->lines.items[number].calls += more.calls;
	return true;
}

bool line_tally_add(struct line_tally *tally, struct symbolizer *symbolizer,
		    const struct symbolized *where, struct tallied_line more)
{
	const char *real = more.function;
	struct source_frames frames;

	symbolize_frames(symbolizer, where, &frames);
	for (size_t i = 0; i < frames.count; i++) {
		const struct source_frame *frame = &frames.items[i];
		const char *file = frame->line.file;

		if (frame->inlined &&
		    (!frame->is_own || string_table_find(&tally->system_files, file) != KEY_NONE)) {
			if (file && string_table_add(&tally->system_files, path_file_name(file)) ==
					    KEY_NONE)
				return false;
			continue;
		}
		more.line = frame->line;
		more.function =
			frame->inlined ? symbolizer_demangle(symbolizer, frame->inlined) : real;
		if (!add_line(tally, more))
			return false;
		more.inlined = more.function;
	}
	more.function = NOT_INLINED;
	more.line = (struct source_line){ 0 };
	return add_line(tally, more);
}

static int compare_lines(const void *first, const void *second)
{
	const struct tallied_line *a = first, *b = second;

	if (a->inlined != b->inlined)
		return compare_u64((uintptr_t)a->inlined, (uintptr_t)b->inlined);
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

static bool are_of_one_function(const struct tallied_line *a, const struct tallied_line *b)
{
	return a->function == b->function && a->file_name == b->file_name;
}

static size_t count_of(const struct function_lines *lines)
{
	return lines->counts[BASE] + lines->counts[NEW];
}

/* The lines from `first` on that are of its function, and have the same one inlined. */
static struct function_lines lines_from(const struct line_tally *tally, size_t first,
					bool goes_by_calls)
{
	const struct tallied_line *all = tally->lines.items, *base = &all[first], *new;
	struct function_lines lines = { .goes_by_calls = goes_by_calls };

	for (size_t i = first; i < tally->lines.count && all[i].inlined == base->inlined &&
			       are_of_one_function(&all[i], base);
	     i++) {
		lines.counts[all[i].side]++;
		lines.change += (all[i].side == NEW ? 1 : -1) * value_of(&lines, &all[i]);
	}
	new = base + lines.counts[BASE];
	lines.of[BASE] = base;
	lines.of[NEW] = new;
	if (lines.counts[BASE] && lines.counts[NEW]) {
		lines.shifts[0] = new->line.line - base->line.line;
		lines.shifts[1] = new[lines.counts[NEW] - 1].line.line - new[-1].line.line;
	}
	return lines;
}

/* By the work of the function that it has `inlined`, or by its own if that is NULL. */
static struct function_lines function_with_most_change(const struct line_tally *tally,
						       const char *inlined, double direction,
						       bool goes_by_calls)
{
	struct function_lines best = { 0 }, lines;

	for (size_t first = 0; first < tally->lines.count; first += count_of(&lines)) {
		lines = lines_from(tally, first, goes_by_calls);
		if (lines.of[BASE]->inlined == inlined &&
		    direction * lines.change > direction * best.change)
			best = lines;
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
	bool is_in_step = shift == lines->shifts[0] || shift == lines->shifts[1];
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

static bool is_real_on(const struct line_tally *tally, enum side side, const char *function)
{
	array_each (line, &tally->lines)
		if (line->side == side && line->inlined == function &&
		    strcmp(line->function, NOT_INLINED) == 0)
			return true;
	return false;
}

/* A few calls say little about where a function's lines have moved, so this asks its own lines. */
static void take_shifts(const struct line_tally *tally, struct function_lines *calls)
{
	struct function_lines own;

	for (size_t first = 0; first < tally->lines.count; first += count_of(&own)) {
		own = lines_from(tally, first, false);
		if (!own.of[BASE]->inlined && are_of_one_function(own.of[BASE], calls->of[BASE]))
			memcpy(calls->shifts, own.shifts, sizeof(own.shifts));
	}
}

/*
 * Goes out through the functions into which those lines were inlined, for a call that one side
 * lacks and that brings most of their change. A real function's calls are not in the tally.
 */
static bool find_inlined_call(const struct line_tally *tally, struct function_lines lines,
			      double direction, struct own_line *found)
{
	enum side lesser = direction > 0 ? BASE : NEW;
	double least = fabs(lines.change) / 2;

	for (int depth = 0; depth < MAX_SCOPE_DEPTH; depth++) {
		const char *function = lines.of[BASE]->function;
		struct own_line call;
		struct line_search search = { .direction = direction, .found = &call };

		lines = function_with_most_change(tally, function, direction, false);
		if (!lines.of[BASE] || is_real_on(tally, lesser, function))
			break;
		take_shifts(tally, &lines);
		if (!align_lines(&search, &lines))
			return false;
		if (search.greatest > least && call.line.file && call.amounts[lesser] == 0)
			*found = call;
	}
	return true;
}

bool line_tally_find(struct line_tally *tally, double direction, enum line_measure measure,
		     struct own_line *found)
{
	struct line_search search = { .direction = direction, .found = found };
	struct function_lines lines;

	array_sort(&tally->lines, compare_lines);
	lines = function_with_most_change(tally, NULL, direction, measure == BY_CALLS);
	return !lines.of[BASE] ||
	       (align_lines(&search, &lines) &&
		(measure != BY_OWN_WORK || find_inlined_call(tally, lines, direction, found)));
}

void line_tally_free(struct line_tally *tally)
{
	string_table_free(&tally->system_files);
	key_table_free(&tally->keys);
	array_free(&tally->lines);
}
