/* SPDX-License-Identifier: MIT */
#include "compare/history.h"

#include <math.h>

#include "compare/steps.h"

static const char *labels_text(struct arena *arena, const struct pebt_recording *recording)
{
	const char *text = NULL;

	for (uint32_t i = 0; i < recording->label_count; i++) {
		const struct pebt_label *label = recording->labels[i];

		text = arena_printf(arena, "%s%s%s=%s", text ? text : "", text ? " " : "",
				    label->key ? label->key : "", label->value ? label->value : "");
	}
	return text;
}

bool history_add_trace(struct history *history, const char *path,
		       const struct pebt_recording *recording)
{
	struct arena *arena = &history->arena;
	const struct history_trace trace = {
		.path = arena_string(arena, path),
		.commit = arena_string(arena, recording->commit),
		.parent = arena_string(arena, recording->parent_commit),
		.commit_time = recording->commit_time,
		.is_modified = recording->is_modified,
		.labels = labels_text(arena, recording),
		.given = history->traces.count,
	};

	return !arena->failed && array_append(&history->traces, trace);
}

static int compare_traces(const void *first, const void *second)
{
	const struct history_trace *a = first, *b = second;

	return a->time != b->time                 ? compare_u64(a->time, b->time)
	       : a->ancestor != b->ancestor       ? compare_u64(a->ancestor, b->ancestor)
	       : a->generation != b->generation   ? compare_u64(a->generation, b->generation)
	       : a->is_modified != b->is_modified ? compare_u64(a->is_modified, b->is_modified)
						  : compare_u64(a->given, b->given);
}

/*
 * A rebase gives many commits one time, and clocks can be wrong, so a commit is put after its
 * ancestors whatever its time. `firsts` has the first trace of each of `commits`.
 */
static void place_after_ancestors(const struct history *history, const struct string_table *commits,
				  const u32_array *firsts, struct history_trace *trace)
{
	uint32_t number = string_table_find(commits, trace->commit);

	/* The bound is for traces that are made up to be each other's parents. */
	for (; number != KEY_NONE && trace->generation < firsts->count; trace->generation++) {
		const struct history_trace *ancestor =
			&history->traces.items[firsts->items[number]];

		trace->time = max_u64(trace->time, ancestor->commit_time);
		trace->ancestor = ancestor->given;
		number = ancestor->parent ? string_table_find(commits, ancestor->parent) : KEY_NONE;
	}
}

bool history_order(struct history *history, const struct notes *notes)
{
	struct string_table commits = { 0 };
	u32_array firsts = { 0 };
	bool ok = true;

	array_each (trace, &history->traces) {
		if (trace->commit)
			continue;
		if (history->traces.count > 1)
			note(notes, "%s has no commit, so the traces are in the order given",
			     trace->path);
		return true;
	}
	array_each (trace, &history->traces) {
		uint32_t number = string_table_add(&commits, trace->commit);

		ok = ok && number != KEY_NONE &&
		     (number < firsts.count || array_append(&firsts, (uint32_t)trace->given));
	}
	if (ok) {
		array_each (trace, &history->traces)
			place_after_ancestors(history, &commits, &firsts, trace);
		array_sort(&history->traces, compare_traces);
	}
	string_table_free(&commits);
	array_free(&firsts);
	return ok;
}

bool history_is_consecutive(const struct history *history, size_t trace)
{
	const struct history_trace *later = &history->traces.items[trace],
				   *earlier = &history->traces.items[later->base];

	return earlier->commit && later->commit &&
	       (strcmp(earlier->commit, later->commit) == 0 ||
		(later->parent && strcmp(earlier->commit, later->parent) == 0));
}

/* The blames are sorted by impact, so this is the greatest. KEY_NONE is the whole program. */
static struct own_line cause_of(struct history *history, const struct comparison *comparison,
				uint32_t benchmark, enum verdict verdict)
{
	array_each (blame, &comparison->blames) {
		bool explains = benchmark == KEY_NONE || blame->benchmark == benchmark;
		struct own_line place = blame->place;

		array_each (number, &blame->benchmarks)
			explains |= *number == benchmark;
		if (!explains || blame->verdict != verdict)
			continue;
		place.function = arena_string(&history->arena, place.function);
		place.line.file = arena_string(&history->arena, place.line.file);
		return place;
	}
	return (struct own_line){ 0 };
}

static enum history_event event_of(const struct comparison *comparison,
				   const struct benchmark *benchmark)
{
	if (comparison_has_short_run(comparison))
		return HISTORY_INCONCLUSIVE;
	if (benchmark->verdict == VERDICT_REGRESSED)
		return HISTORY_REGRESSED;
	if (!benchmark->is_in[NEW])
		return HISTORY_VANISHED;
	if (!benchmark->is_in[BASE])
		return HISTORY_NEW;
	if (comparison->doubt)
		return HISTORY_INCONCLUSIVE;
	return benchmark->verdict == VERDICT_IMPROVED ? HISTORY_IMPROVED : HISTORY_PASSED;
}

/* Changes are multiplied, since values of different metrics or libraries cannot be divided. */
static double compounded(double earlier, double change)
{
	return (1 + earlier) * (1 + change) - 1;
}

/* Creep is carried across a doubtful trace, so that a rise which that hid shows at the next. */
static bool is_quiet(const struct history_point *point)
{
	return point->event == HISTORY_PASSED || point->event == HISTORY_INCONCLUSIVE;
}

/* `least` is the least amount that is not start-up's noise. */
static void follow(struct history_point *point, const struct history_point *before,
		   double threshold, double least)
{
	if (isfinite(before->total))
		point->total = compounded(before->total, point->change);
	if (!is_quiet(point))
		return;
	point->creep = point->change;
	/* The gate passes so great a change only if it is none of the program's doing. */
	if (point->event != HISTORY_PASSED || fabs(point->change) <= threshold)
		point->own_creep = point->change;
	point->creep_start = before->trace;
	if (is_quiet(before) && isfinite(before->creep)) {
		point->creep = compounded(before->creep, point->creep);
		point->own_creep = compounded(before->own_creep, point->own_creep);
		point->creep_start = before->creep_start;
	}
	if (point->event == HISTORY_PASSED &&
	    fmin(fabs(point->creep), fabs(point->own_creep)) > threshold &&
	    fabs(point->value - point->value / (1 + point->creep)) > least)
		point->event = point->creep > 0 ? HISTORY_CREPT_UP : HISTORY_CREPT_DOWN;
}

struct addition {
	struct history *history;
	size_t trace;
	const struct comparison *comparison;
	bool starts_afresh;
};

static bool add_point(const struct addition *addition, const struct benchmark *benchmark,
		      uint32_t number)
{
	struct history *history = addition->history;
	const struct comparison *comparison = addition->comparison;
	const double *values = benchmark->difference.values;
	double value = comparison_has_short_run(comparison) ? NAN : values[NEW];
	uint32_t name = string_table_add(&history->names, benchmark->name);
	struct history_point point = { .trace = addition->trace,
				       .event = event_of(comparison, benchmark),
				       .metric = comparison->blamed_metric,
				       .value = value,
				       .change = NAN,
				       .total = isnan(value) ? NAN : 0,
				       .creep = NAN };
	struct history_series *series;

	if (name == KEY_NONE || !array_extend(&history->series, name + 1))
		return false;
	series = &history->series.items[name];
	series->name = history->names.strings.items[name];
	if (addition->starts_afresh && point.event == HISTORY_PASSED)
		point.event = addition->trace ? HISTORY_INCONCLUSIVE : HISTORY_FIRST;
	if (!addition->starts_afresh && !isnan(values[BASE] + value)) {
		point.change = change_between(values[BASE], values[NEW]);
		array_each (before, &series->points)
			if (before->trace == history->traces.items[point.trace].base)
				follow(&point, before, benchmark->threshold,
				       number == KEY_NONE ? start_up_allowance(point.metric) : 0);
	}
	if (point.event == HISTORY_REGRESSED || point.event == HISTORY_IMPROVED)
		point.cause = cause_of(history, comparison, number, benchmark->verdict);
	return !history->arena.failed && array_append(&series->points, point);
}

/* A program that has no benchmarks is one itself. */
static bool add_whole(const struct addition *addition)
{
	const struct comparison *comparison = addition->comparison;

	array_each (finding, &comparison->findings)
		if (finding->subject == blamed_whole(comparison) &&
		    finding->metric == comparison->blamed_metric)
			return add_point(addition,
					 &(struct benchmark){ .name = "[whole program]",
							      .is_in = { true, true },
							      .threshold = comparison->threshold,
							      .difference = finding->difference,
							      .verdict = finding->verdict },
					 KEY_NONE);
	return true;
}

bool history_add_points(struct history *history, size_t trace, size_t base,
			const struct comparison *comparison)
{
	const struct addition addition = { .history = history,
					   .trace = trace,
					   .comparison = comparison,
					   .starts_afresh = base == trace };

	history->traces.items[trace].base = base;
	history->threshold = comparison->threshold;
	for (uint32_t i = 0; i < comparison->benchmarks.count; i++)
		if (!add_point(&addition, &comparison->benchmarks.items[i], i))
			return false;
	return comparison->benchmarks.count || add_whole(&addition);
}

const struct history_point *history_latest(const struct history *history,
					   const struct history_series *series)
{
	const struct history_point *last = &series->points.items[series->points.count - 1];

	return last->trace == history->traces.count - 1 && !isnan(last->value) ? last : NULL;
}

void history_free(struct history *history)
{
	array_each (series, &history->series)
		array_free(&series->points);
	array_free(&history->series);
	array_free(&history->traces);
	string_table_free(&history->names);
	arena_free(&history->arena);
}
