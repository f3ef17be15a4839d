/* SPDX-License-Identifier: MIT */
#include "render/views/history_table.h"

#include "render/text/prose.h"
#include "render/views/diff_words.h"
#include "table/addresses.h"
#include "table/draft.h"
#include "table/table.h"

enum {
	SHORT_COMMIT = 10
};

static const char *const event_names[] = {
	[HISTORY_FIRST] = "first",
	[HISTORY_PASSED] = "passed",
	[HISTORY_REGRESSED] = "regressed",
	[HISTORY_IMPROVED] = "improved",
	[HISTORY_CREPT_UP] = "crept up",
	[HISTORY_CREPT_DOWN] = "crept down",
	[HISTORY_NEW] = "new",
	[HISTORY_VANISHED] = "vanished",
	[HISTORY_INCONCLUSIVE] = "inconclusive",
};

static bool is_step(const struct history_point *point)
{
	return point->event == HISTORY_REGRESSED || point->event == HISTORY_IMPROVED;
}

static bool is_creep(const struct history_point *point)
{
	return point->event == HISTORY_CREPT_UP || point->event == HISTORY_CREPT_DOWN;
}

static void put_trace(struct buffer *out, const struct history_trace *trace)
{
	if (trace->commit)
		put_format(out, "%.*s%s", SHORT_COMMIT, trace->commit,
			   trace->is_modified ? "-dirty" : "");
	else
		put_shown(out, trace->path);
}

/* A step after commits that have no trace may be due to any of them, so it gets git's range. */
static void put_commits(struct buffer *out, const struct history *history,
			const struct history_point *point)
{
	const struct history_trace *trace = &history->traces.items[point->trace],
				   *base = &history->traces.items[trace->base];

	if (is_step(point) && trace->commit && base->commit &&
	    !history_is_consecutive(history, point->trace))
		put_format(out, "%.*s..", SHORT_COMMIT, base->commit);
	put_trace(out, trace);
}

static void put_cause(struct buffer *out, const struct document *document,
		      struct function_labels *labels, const struct history *history,
		      const struct history_point *point)
{
	const struct own_line *cause = &point->cause;

	if (is_creep(point)) {
		put_change(out, point->creep);
		put_plain(out, " since ");
		put_trace(out, &history->traces.items[point->creep_start]);
	}
	if (cause->line.file) {
		put_line_label(out, cause->line);
		put_plain(out, " in ");
	}
	if (cause->function)
		put_shown(out, document->keeps_whole_names
				       ? cause->function
				       : function_brief_label(labels, cause->function));
}

static void describe_trace(struct result_table *table, const struct history *history,
			   const struct history_point *point)
{
	const struct history_trace *trace = &history->traces.items[point->trace],
				   *base = &history->traces.items[trace->base];

	TEXT_COLUMN(table, "trace", trace->path);
	TEXT_COLUMN(table, "commit", trace->commit);
	BOOLEAN_COLUMN(table, "modified", trace->commit, trace->is_modified);
	BOOLEAN_COLUMN(table, "consecutive", base != trace && trace->commit && base->commit,
		       history_is_consecutive(history, point->trace));
	LABEL_COLUMN(table, put_commits(&table->label, history, point), SHOWN("commit", ESSENTIAL));
	TEXT_COLUMN(table, "labels", trace->labels, SHOWN_IF_KNOWN("labels", DETAIL));
}

static void describe(struct result_table *table, struct function_labels *labels,
		     const struct history *history, const char *name,
		     const struct history_point *point, bool has_one_metric)
{
	const struct own_line *cause = &point->cause;
	struct buffer *label = &table->label;

	TEXT_COLUMN(table, "benchmark", name, SHOWN("benchmark", ESSENTIAL));
	describe_trace(table, history, point);
	REAL_COLUMN(table, "value", point->value);
	LABEL_COLUMN(table, isnan(point->value) ? (void)0 : put_whole(label, point->value),
		     SHOWN("value", IMPORTANT), .is_numeric = true);
	TEXT_COLUMN(table, "metric", metric_name(point->metric), .importance = IMPORTANT,
		    .heading = has_one_metric ? NULL : "metric", .is_own_text = true);
	REAL_COLUMN(table, "change", point->change);
	LABEL_COLUMN(table, isnan(point->change) ? (void)0 : put_change(label, point->change),
		     SHOWN("change", ESSENTIAL), .is_numeric = true);
	REAL_COLUMN(table, "total_change", point->total);
	LABEL_COLUMN(table, isnan(point->total) ? (void)0 : put_change(label, point->total),
		     SHOWN("since first", IMPORTANT), .is_numeric = true);
	TEXT_COLUMN(table, "verdict", event_names[point->event], SHOWN("verdict", ESSENTIAL),
		    .is_own_text = true);
	REAL_COLUMN(table, "creep", point->creep);
	TEXT_COLUMN(table, "creep_since",
		    isnan(point->creep) ? NULL : history->traces.items[point->creep_start].commit);
	TEXT_COLUMN(table, "function", cause->function);
	TEXT_COLUMN(table, "file", cause->line.file);
	COUNT_COLUMN(table, "line", cause->line.file, cause->line.line);
	LABEL_COLUMN(table, put_cause(label, table->document, labels, history, point),
		     SHOWN_IF_KNOWN("cause", USEFUL));
	table_end_row(table);
}

struct overall {
	uint64_t steps, creeps;
	enum metric metric;
	bool has_one_metric;
};

static struct overall overall_of(const struct history *history)
{
	struct overall overall = { .metric = history->series.items->points.items->metric,
				   .has_one_metric = true };

	array_each (series, &history->series) {
		array_each (point, &series->points) {
			overall.steps += is_step(point);
			overall.creeps += is_creep(point);
			overall.has_one_metric &= point->metric == overall.metric;
		}
	}
	return overall;
}

static void show_answer(const struct document *document, const struct history *history,
			struct overall overall)
{
	struct buffer *out = begin_paragraph(document);

	put_count(out, overall.steps, "step and ", "steps and ");
	put_count(out, overall.creeps, "creep", "creeps");
	put_format(out, " of over %g%%, in ", 100 * history->threshold);
	put_count(out, history->series.count, "benchmark over ", "benchmarks over ");
	put_count(out, history->traces.count, "trace.", "traces.");
	if (overall.has_one_metric)
		put_format(out, " Values are %s for one iteration.", metric_words(overall.metric));
	end_paragraph(document);
}

void history_table_show(const struct document *document, const struct history *history,
			bool shows_all)
{
	const struct overall overall = overall_of(history);
	bool is_for_people = format_is_for_people(document->format);
	struct function_labels labels = { 0 };
	struct result_table table;

	if (is_for_people)
		show_answer(document, history, overall);
	for (struct draft draft = draft_of(document, &labels); draft_next(&draft);) {
		table_begin(&table, document, NULL);
		array_each (series, &history->series)
			array_each (point, &series->points)
				if (shows_all || !is_for_people || point->event > HISTORY_PASSED ||
				    point == &series->points.items[series->points.count - 1])
					describe(&table, &labels, history, series->name, point,
						 overall.has_one_metric);
		table_end(&table);
	}
	function_labels_free(&labels);
}
