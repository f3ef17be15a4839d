/* SPDX-License-Identifier: MIT */
/* What `pebt timeline` prints. */
#include "analysis/time/odd_intervals.h"
#include "analysis/time/weights.h"
#include "base/error.h"
#include "base/sort.h"
#include "base/text.h"
#include "render/views/answers.h"
#include "table/addresses.h"
#include "table/shortening.h"

enum {
	PICTURE_STEPS = 50,
	DATA_STEPS = 200,
	MOST_PICTURE_STEPS = 1000,
	MOST_STEPS = 1000000,
	INTERVALS_ABOVE_PICTURE = 5,
	THREADS_IN_PICTURE = 6,
	FUNCTIONS_OF_THREAD = 3,
	CALLERS_FOR_PEOPLE = 3,
};

/* From none of a step's time to all of it. */
#define SHADES " .:-=+*#"

struct axis {
	uint64_t start, step;
	size_t steps;
};

struct drawing {
	const struct activity *activity;
	const odd_interval_list *intervals;
	struct axis axis;
	struct buffer *out;
	size_t width; /* of the terminal, or 0 */
	struct weights functions, steps;
};

static void thread_columns(struct result_table *table, const struct active_thread *thread)
{
	ID_COLUMN(table, "recording", true, thread->recording);
	ID_COLUMN(table, "pid", true, thread->pid);
	ID_COLUMN(table, "tid", true, thread->tid, SHOWN("tid", ESSENTIAL));
	TEXT_COLUMN(table, "comm", thread->comm, SHOWN("name", USEFUL));
}

static void interval_columns(struct result_table *table, const struct activity *activity,
			     const struct odd_interval *interval, struct buffer *text)
{
	const struct symbolized where = interval->culprit == KEY_NONE
						? (struct symbolized){ 0 }
						: activity_place(activity, interval->culprit);

	COUNT_COLUMN(table, NULL, true, table->rows + 1, SHOWN("", ESSENTIAL));
	buffer_clear(text);
	put_interval_selection(text, interval);
	buffer_put_string(text, "");
	TEXT_COLUMN(table, "time", text->failed ? NULL : (const char *)text->data,
		    SHOWN("--time", ESSENTIAL), .is_own_text = true);
	COUNT_COLUMN(table, "start", true, interval->start);
	COUNT_COLUMN(table, "ns", true, interval->end - interval->start, SHOWN("ms", ESSENTIAL),
		     .unit = UNIT_NANOSECONDS);
	TEXT_COLUMN(table, "state", thread_state_name(interval->state), SHOWN("state", ESSENTIAL));
	BOOLEAN_COLUMN(table, "stall", true, interval->is_stall);
	TEXT_COLUMN(table, NULL, interval->is_stall ? "yes" : "no", SHOWN("stall", IMPORTANT));
	thread_columns(table, interval->thread);
	address_columns(table, "", &where);
	SHARE_COLUMN(table, "share", interval->culprit == KEY_NONE ? NAN : interval->culprit_share);
	buffer_clear(text);
	put_callers(text, activity, interval->culprit,
		    format_is_for_people(table->document->format) ? CALLERS_FOR_PEOPLE : SIZE_MAX);
	buffer_put_string(text, "");
	TEXT_COLUMN(table, "callers",
		    text->size > 1 && !text->failed ? (const char *)text->data : NULL,
		    SHOWN("function < callers", ESSENTIAL), .is_sentence = true);
}

static void print_intervals(const struct document *document, const struct activity *activity,
			    const odd_interval_list *intervals, size_t count)
{
	struct buffer text = { 0 };
	struct result_table table;

	if (format_is_for_people(document->format)) {
		struct buffer *out = document_bytes(document);

		put_count(out, intervals->count, "interval differs", "intervals differ");
		put_format(out,
			   count < intervals->count ? " from the rest; the first %zu:\n"
						    : " from the rest:\n",
			   count);
	}
	table_begin(&table, document, activity->stacks.ips.symbolizer);
	for (size_t i = 0; i < count; i++) {
		interval_columns(&table, activity, &intervals->items[i], &text);
		table_end_row(&table);
	}
	table_end(&table);
	document_bytes(document)->failed |= text.failed;
	buffer_free(&text);
}

/* The steps that a time touches. */
static struct index_range steps_of(struct axis axis, uint64_t start, uint64_t end)
{
	return (struct index_range){
		.first = (start - axis.start) / axis.step,
		.end = min_u64((max_u64(end, start + 1) - 1 - axis.start) / axis.step + 1,
			       axis.steps)
	};
}

static uint64_t time_in_step(struct axis axis, const struct stint *stint, size_t step)
{
	uint64_t start = axis.start + step * axis.step;

	return min_u64(stint->end, saturating_add(start, axis.step)) -
	       max_u64(stint_start(stint), start);
}

struct cell_key {
	uint64_t step, state, function;
};

/* One row for each step, state and function of a thread. */
static bool print_cells(struct result_table *table, const struct activity *activity,
			struct axis axis, const struct active_thread *thread)
{
	struct key_table keys = { 0 };
	u64_array times = { 0 };
	sort_list order = { 0 };
	bool ok = true;

	array_each (stint, &thread->stints) {
		struct index_range steps = steps_of(axis, stint_start(stint), stint->end);

		for (size_t step = steps.first; ok && step < steps.end; step++) {
			const struct cell_key key = {
				.step = step,
				.state = stint->state,
				.function = stint->stack == KEY_NONE
						    ? KEY_NONE
						    : activity_function(activity, stint->stack)
			};
			uint32_t number = key_table_add(&keys, &key);

			ok = number != KEY_NONE &&
			     (number < times.count ||
			      (array_append(&times, 0) &&
			       array_append(&order,
					    ((struct sort_item){ .key = step, .value = number }))));
			if (ok)
				times.items[number] += time_in_step(axis, stint, step);
		}
	}
	ok = ok && sort_items(order.items, order.count);
	for (size_t i = 0; ok && i < order.count; i++) {
		const struct cell_key *key =
			(const struct cell_key *)key_table_keys(&keys) + order.items[i].value;
		const struct symbolized where =
			key->function == KEY_NONE
				? (struct symbolized){ 0 }
				: activity_whole_function(activity, (uint32_t)key->function);

		COUNT_COLUMN(table, "start", true, axis.start + key->step * axis.step);
		COUNT_COLUMN(table, "end", true,
			     saturating_add(axis.start + key->step * axis.step, axis.step));
		thread_columns(table, thread);
		TEXT_COLUMN(table, "state", thread_state_name((enum thread_state)key->state));
		address_columns(table, "", &where);
		COUNT_COLUMN(table, "ns", true, times.items[order.items[i].value]);
		table_end_row(table);
	}
	key_table_free(&keys);
	array_free(&times);
	array_free(&order);
	return ok;
}

static bool print_all_cells(const struct document *document, const struct activity *activity,
			    struct axis axis)
{
	struct result_table table;
	bool ok = true;

	table_begin(&table, document, activity->stacks.ips.symbolizer);
	array_each (thread, &activity->threads)
		ok = ok && print_cells(&table, activity, axis, thread);
	table_end(&table);
	return ok;
}

/* `function` is KEY_NONE for all. The caller ends the line. */
static void draw_row(struct drawing *drawing, const struct active_thread *thread, uint32_t function)
{
	const struct axis axis = drawing->axis;
	const size_t darkest = strlen(SHADES) - 1;

	weights_clear(&drawing->steps);
	array_each (stint, &thread->stints) {
		struct index_range steps = steps_of(axis, stint_start(stint), stint->end);

		if (stint->state != STATE_RUNNING ||
		    (function != KEY_NONE &&
		     (stint->stack == KEY_NONE ||
		      activity_function(drawing->activity, stint->stack) != function)))
			continue;
		for (size_t step = steps.first; step < steps.end; step++)
			weights_add(&drawing->steps, (uint32_t)step,
				    time_in_step(axis, stint, step));
	}
	put_plain(drawing->out, "|");
	for (uint32_t step = 0; step < axis.steps; step++) {
		uint64_t ns = weight_of(&drawing->steps, step);

		buffer_put(drawing->out,
			   &SHADES[ns ? min_u64((size_t)((double)ns / (double)axis.step *
							 (double)darkest) +
							1,
						darkest)
				      : 0],
			   1);
	}
	put_plain(drawing->out, "| ");
}

static bool has_marks(const struct drawing *drawing, const struct active_thread *thread)
{
	for (size_t i = 0; i < min_u64(drawing->intervals->count, INTERVALS_ABOVE_PICTURE); i++)
		if (drawing->intervals->items[i].thread == thread)
			return true;
	return false;
}

static void draw_marks(const struct drawing *drawing, const struct active_thread *thread)
{
	char marks[MOST_PICTURE_STEPS];

	memset(marks, ' ', sizeof(marks));
	for (size_t i = min_u64(drawing->intervals->count, INTERVALS_ABOVE_PICTURE); i-- > 0;) {
		const struct odd_interval *interval = &drawing->intervals->items[i];
		struct index_range steps = steps_of(drawing->axis, interval->start, interval->end);

		if (interval->thread == thread)
			memset(marks + steps.first, (int)('1' + i), steps.end - steps.first);
	}
	put_format(drawing->out, "|%.*s|   the intervals above\n", (int)drawing->axis.steps, marks);
}

static void draw_function_name(const struct drawing *drawing, const struct symbolized *where)
{
	size_t used = drawing->axis.steps + strlen("||   ");
	struct buffer label = { 0 };
	struct arena arena = { 0 };
	struct word name;

	put_address_label(&label, drawing->activity->stacks.ips.symbolizer, where, !where->symbol);
	name = word_of(buffer_text(&label));
	if (drawing->width > used)
		shorten_texts((struct column_texts){ .items = &name, .count = 1, .arena = &arena },
			      drawing->width - used);
	put_format(drawing->out, "  %.*s\n", WORD(name));
	drawing->out->failed |= label.failed || arena.failed;
	buffer_free(&label);
	arena_free(&arena);
}

static void draw_thread(struct drawing *drawing, const struct active_thread *thread,
			size_t functions)
{
	const struct activity *activity = drawing->activity;

	draw_row(drawing, thread, KEY_NONE);
	put_shown(drawing->out, thread->comm ? thread->comm : "thread");
	put_format(drawing->out, " %d\n", thread->tid);
	weights_clear(&drawing->functions);
	array_each (stint, &thread->stints)
		if (stint->state == STATE_RUNNING && stint->stack != KEY_NONE)
			weights_add(&drawing->functions, activity_function(activity, stint->stack),
				    stint->ns);
	for (uint32_t function;
	     functions-- && (function = weights_heaviest(&drawing->functions)) != KEY_NONE;) {
		struct symbolized where = activity_whole_function(activity, function);

		draw_row(drawing, thread, function);
		draw_function_name(drawing, &where);
		drawing->functions.by_number.items[function] = 0;
	}
	if (has_marks(drawing, thread))
		draw_marks(drawing, thread);
}

/* It shows the threads that the intervals are in, and then the busiest. */
static bool draw(struct drawing *drawing, size_t most_threads)
{
	const struct activity *activity = drawing->activity;
	const struct axis axis = drawing->axis;
	sort_list order = { 0 };
	bool ok = true;

	array_each (thread, &activity->threads)
		if (thread->running_ns || has_marks(drawing, thread))
			ok = ok &&
			     array_append(
				     &order,
				     ((struct sort_item){
					     .key = (uint64_t)!has_marks(drawing, thread) << 63 |
						    (INT64_MAX -
						     min_u64(thread->running_ns, INT64_MAX)),
					     .value =
						     (size_t)(thread - activity->threads.items) }));
	ok = ok && sort_items(order.items, order.count);
	order.count = ok ? min_u64(order.count, most_threads) : 0;
	put_format(
		drawing->out,
		"Time on a CPU (" SHADES
		" is none to all), from %.3f s to %.3f s in steps of %g ms; %zu of %zu threads:\n",
		(double)axis.start / NS_PER_SECOND,
		((double)axis.start + (double)axis.steps * (double)axis.step) / NS_PER_SECOND,
		(double)axis.step / NS_PER_MS, order.count, activity->threads.count);
	for (size_t i = 0; i < order.count; i++)
		draw_thread(drawing, &activity->threads.items[order.items[i].value],
			    i ? 1 : FUNCTIONS_OF_THREAD);
	ok &= !drawing->functions.failed && !drawing->steps.failed;
	array_free(&order);
	weights_free(&drawing->functions);
	weights_free(&drawing->steps);
	return ok;
}

static struct axis axis_with_step(const struct activity *activity, uint64_t step)
{
	uint64_t start = activity->start / step * step;

	return (struct axis){
		.start = start,
		.step = step,
		.steps = (max_u64(activity->end, activity->start + 1) - 1 - start) / step + 1
	};
}

/* Its step is a round number. */
static struct axis choose_axis(const struct activity *activity, size_t most_steps)
{
	static const uint8_t tenths[] = { 10, 15, 20, 25, 30, 40, 50, 60, 80 };

	for (uint64_t unit = 100;; unit *= 10)
		for (size_t i = 0; i < COUNT_OF(tenths); i++)
			if (axis_with_step(activity, unit * tenths[i]).steps <= most_steps)
				return axis_with_step(activity, unit * tenths[i]);
}

static int show(const struct document *document, const struct activity *activity,
		const odd_interval_list *intervals, struct timeline_request request,
		struct pebt_error *err)
{
	bool is_picture = format_is_for_people(document->format);
	size_t most_steps = is_picture ? MOST_PICTURE_STEPS : MOST_STEPS;
	struct axis axis = request.step_ns
				   ? axis_with_step(activity, request.step_ns)
				   : choose_axis(activity, is_picture ? PICTURE_STEPS : DATA_STEPS);
	struct drawing drawing = { .activity = activity,
				   .intervals = intervals,
				   .axis = axis,
				   .out = document_bytes(document),
				   .width = document->width };

	if (request.has_only_intervals && !intervals->count)
		return nothing_to_show(err, "%s: no interval differs from the rest",
				       query_name(activity->query));
	if (request.has_only_intervals) {
		print_intervals(document, activity, intervals,
				document->top ? min_u64(document->top, intervals->count)
					      : intervals->count);
		return 0;
	}
	if (axis.steps > most_steps)
		return error_set(
			err, PEBT_EINVAL,
			"that --step makes %zu steps, and the most are %zu; --time selects a part",
			axis.steps, most_steps);
	if (!is_picture)
		return print_all_cells(document, activity, axis) ? 0 : error_no_memory(err);
	if (intervals->count)
		print_intervals(document, activity, intervals,
				min_u64(intervals->count, INTERVALS_ABOVE_PICTURE));
	put_plain(drawing.out, intervals->count ? "\n" : "No interval differs from the rest.\n\n");
	return draw(&drawing, request.threads ? request.threads : THREADS_IN_PICTURE)
		       ? 0
		       : error_no_memory(err);
}

int timeline_show(const struct document *document, struct activity *activity,
		  struct timeline_request request, struct pebt_error *err)
{
	const struct pebt_query *query = activity->query;
	odd_interval_list intervals = { 0 };
	int ret;

	if (activity_is_too_long(activity))
		return error_set(err, PEBT_EINVAL,
				 "%s: it has over %zu samples, which is more than a timeline "
				 "holds; select a part, as with --time",
				 query_name(query), activity->most_stints);
	ret = activity_finish(activity) && odd_intervals_find(activity, &intervals)
		      ? 0
		      : error_no_memory(err);
	if (ret == 0 && !activity->threads.count)
		ret = nothing_to_show(err, "%s: nothing to show: %s", query_name(query),
				      query_samples(query)
					      ? "it has no samples with times of their own"
					      : query_why_empty(query));
	if (ret == 0)
		each_draft (document, query)
			ret = show(document, activity, &intervals, request, err);
	array_free(&intervals);
	return ret;
}
