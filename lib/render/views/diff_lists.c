/* SPDX-License-Identifier: MIT */
#include "render/views/diff_lists.h"

#include <math.h>

#include "model/mappings.h"
#include "render/text/prose.h"
#include "render/views/diff_blames.h"
#include "render/views/diff_words.h"
#include "table/addresses.h"

const char *measure_name(const struct comparison *comparison, const struct finding *finding)
{
	if (finding->metric == METRIC_MISPREDICT_RATE &&
	    event_models_prediction(finding_event(comparison, finding)))
		return "modelled mispredict rate";
	return finding->metric == METRIC_EVENTS &&
			       event_is_clock(finding_event(comparison, finding))
		       ? "time"
		       : metric_words(finding->metric);
}

static void put_direction(struct buffer *out, const struct comparison *comparison,
			  const struct finding *finding)
{
	const char *measure = measure_name(comparison, finding);
	bool is_counted = measure[strlen(measure) - 1] == 's' || finding->metric == METRIC_CYCLES;
	bool is_level = finding->metric == METRIC_SHARE ||
			finding->metric == METRIC_MISPREDICT_RATE ||
			finding->metric == METRIC_LATENCY;
	double change = finding_change(finding, 0);

	/* What is exact has changed or has not, whatever the verdict. */
	if (!finding->verdict && finding->difference.margin > 0 &&
	    !(finding->is_evidence && finding_change(finding, -1) * finding_change(finding, 1) > 0))
		put_plain(out, "no clear change in ");
	else if (change == 0)
		put_plain(out, "the same ");
	else if (is_level)
		put_plain(out, change > 0 ? "a higher " : "a lower ");
	else if (change > 0)
		put_plain(out, "more ");
	else
		put_plain(out, is_counted ? "fewer " : "less ");
	put_plain(out, measure);
}

static void put_value(struct buffer *out, const struct comparison *comparison,
		      const struct finding *finding, enum metric metric, double value)
{
	if (isnan(value))
		put_plain(out, "none");
	else if (metric == METRIC_SHARE || metric == METRIC_MISPREDICT_RATE)
		put_format(out, "%.2f%%", 100 * value);
	else if (metric_is_mean(metric) || (value > 0 && value < 1))
		put_format(out, "%.2f", value);
	else if (metric == METRIC_EVENTS && event_is_clock(finding_event(comparison, finding)))
		put_format(out, "%.1f ms", value / NS_PER_MS);
	else
		put_whole(out, value);
}

const char *shown_function(const struct printing *printing, const char *name)
{
	return printing->document->keeps_whole_names ? name
						     : function_label(printing->labels, name);
}

static void put_subject(struct buffer *out, const struct printing *printing, uint32_t number)
{
	const struct comparison *comparison = printing->comparison;
	const struct subject *subject = &comparison->index.subjects.items[number];

	put_shown(out, shown_function(printing, subject_name(comparison, number)));
	if (!subject->object)
		return;
	put_plain(out, " (");
	put_shown(out, subject->object);
	put_plain(out, ")");
}

static void put_line_of(struct buffer *out, struct part_position position)
{
	if (!position.line.file)
		return;
	put_plain(out, " at ");
	put_origin_label(out, (struct source_origin){ .line = position.line,
						      .own_line = position.own_line });
}

static void put_cause(struct buffer *out, const struct printing *printing,
		      const struct finding *finding)
{
	const struct code_index *index = &printing->comparison->index;
	const struct cause *cause = &finding->cause;
	const struct code_part *part = part_of_cause(cause);
	struct part_position position;
	const char *function;

	if (!part)
		return;
	position = part_position_of(index, part);
	function = index->subjects.items[cause->subject].function;
	put_format(out, "%s ", part_kind_name(finding->metric));
	if (function && cause->subject != finding->subject)
		put_shown(out, shown_function(printing, function));
	put_plain(out, function ? "+" : "");
	put_hex(out, function ? position.offset : position.address);
	put_line_of(out, position);
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		put_plain(out, side == BASE ? ", from " : " to ");
		put_value(out, printing->comparison, finding,
			  finding->metric == METRIC_SHARE ? METRIC_EVENTS : finding->metric,
			  cause->values[side]);
	}
	if (cause->loop) {
		put_plain(out, "; the loop");
		put_line_of(out, part_position_of(index, cause->loop));
		put_format(out, " went from %.1f to %.1f trips", cause->trips[BASE],
			   cause->trips[NEW]);
	}
}

static void name_columns(struct printing *printing, const struct finding *finding,
			 bool with_subject)
{
	const struct comparison *comparison = printing->comparison;
	struct result_table *table = &printing->table;

	if (with_subject)
		LABEL_COLUMN(table, put_subject(&table->label, printing, finding->subject),
			     SHOWN("function", ESSENTIAL), .extra = EXTRA_OBJECT);
	if (comparison->events.count > 1 || !(with_subject || comparison->has_blames))
		TEXT_COLUMN(table, NULL, event_label(finding_event(comparison, finding)),
			    SHOWN("event", ESSENTIAL));
}

static void put_interval(struct buffer *out, const struct finding *finding)
{
	if (finding->difference.margin > 0 && finding->difference.values[BASE] > 0) {
		put_change(out, finding_change(finding, -1));
		put_plain(out, " to ");
		put_change(out, finding_change(finding, 1));
	}
}

static void put_least_visible(struct buffer *out, const struct finding *finding)
{
	if (!finding->verdict && finding->difference.margin > 0 && isfinite(finding->least_change))
		put_change(out, finding->least_change);
}

static void add_finding(struct printing *printing, const struct finding *finding, bool with_subject)
{
	const struct comparison *comparison = printing->comparison;
	struct result_table *table = &printing->table;
	struct buffer *label = &table->label;

	name_columns(printing, finding, with_subject);
	LABEL_COLUMN(table, put_direction(label, comparison, finding), SHOWN("finding", ESSENTIAL),
		     .is_own_text = true);
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		LABEL_COLUMN(table,
			     put_value(label, comparison, finding, finding->metric,
				       finding->difference.values[side]),
			     SHOWN(side == BASE ? "base" : "new", IMPORTANT), .is_numeric = true);
	LABEL_COLUMN(table, put_change(label, finding_change(finding, 0)),
		     SHOWN("change", ESSENTIAL), .is_numeric = true);
	LABEL_COLUMN(table, put_interval(label, finding), SHOWN_IF_KNOWN("interval", USEFUL),
		     .is_numeric = true);
	LABEL_COLUMN(table, put_least_visible(label, finding), SHOWN_IF_KNOWN("detectable", USEFUL),
		     .is_numeric = true);
	TEXT_COLUMN(table, NULL,
		    code_change_name(comparison->index.subjects.items[finding->subject].code),
		    SHOWN_IF_KNOWN("code", DETAIL), .is_own_text = true);
	if (with_subject)
		LABEL_COLUMN(table, put_cause(label, printing, finding),
			     SHOWN_IF_KNOWN("most of it in", ESSENTIAL), .is_sentence = true);
	table_end_row(table);
}

static void add_unmatched(struct printing *printing, const struct finding *finding)
{
	name_columns(printing, finding, true);
	SHARE_COLUMN(&printing->table, NULL, finding->shares[BASE] + finding->shares[NEW],
		     SHOWN("share", ESSENTIAL));
	table_end_row(&printing->table);
}

static void print_omitted(const struct printing *printing, size_t count)
{
	if (!count)
		return;
	put_format(begin_paragraph(printing->document), "and %zu more, which --top 0 shows", count);
	end_paragraph(printing->document);
}

static const finding_list *findings_with(const struct comparison *comparison, enum verdict verdict)
{
	return verdict == VERDICT_REGRESSED ? &comparison->regressions : &comparison->improvements;
}

/* The others are shown as entries. */
static size_t count_rows(const struct comparison *comparison, enum verdict verdict)
{
	size_t count = 0;

	array_each (finding, findings_with(comparison, verdict))
		count += !finding_goes_by_blames(comparison, finding);
	return count;
}

size_t most_shown(const struct printing *printing, size_t count)
{
	return printing->document->top ? min_u64(count, printing->document->top) : count;
}

static void print_rows(struct printing *printing, enum verdict verdict, struct index_range numbers)
{
	size_t number = 0;

	if (numbers.first >= numbers.end)
		return;
	table_begin(&printing->table, printing->document, NULL);
	array_each (finding, findings_with(printing->comparison, verdict))
		if (!finding_goes_by_blames(printing->comparison, finding) &&
		    number++ >= numbers.first && number <= numbers.end)
			add_finding(printing, finding, true);
	table_end(&printing->table);
}

struct portion all_with(const struct comparison *comparison, enum verdict verdict)
{
	return (struct portion){ .entries = count_blame_entries(comparison, verdict),
				 .rows = count_rows(comparison, verdict) };
}

void print_portion(struct printing *printing, enum verdict verdict, struct portion first,
		   struct portion end)
{
	show_blame_entries(printing->document, printing->labels, printing->comparison, verdict,
			   (struct index_range){ .first = first.entries, .end = end.entries });
	print_rows(printing, verdict, (struct index_range){ .first = first.rows, .end = end.rows });
}

void print_findings(struct printing *printing, enum verdict verdict, struct portion done)
{
	struct portion all = all_with(printing->comparison, verdict),
		       end = { .entries = most_shown(printing, all.entries),
			       .rows = most_shown(printing, all.rows) };

	if (end.entries > done.entries || end.rows > done.rows) {
		put_heading(printing->document,
			    verdict == VERDICT_REGRESSED ? "Regressions" : "Improvements");
		print_portion(printing, verdict, done, end);
	}
	print_omitted(printing, all.entries - end.entries + all.rows - end.rows);
}

void print_unmatched(struct printing *printing, const char *heading, const finding_list *list)
{
	size_t shown = most_shown(printing, list->count);

	if (!shown)
		return;
	put_heading(printing->document, heading);
	table_begin(&printing->table, printing->document, NULL);
	for (size_t i = 0; i < shown; i++)
		add_unmatched(printing, &list->items[i]);
	table_end(&printing->table);
	print_omitted(printing, list->count - shown);
}

static void add_benchmark(struct printing *printing, const struct benchmark *benchmark)
{
	struct result_table *table = &printing->table;
	const double *values = benchmark->difference.values;

	LABEL_COLUMN(table, put_shown(&table->label, shown_function(printing, benchmark->name)),
		     SHOWN("benchmark", ESSENTIAL));
	TEXT_COLUMN(table, NULL, benchmark_verdict_name(benchmark), SHOWN("verdict", ESSENTIAL),
		    .is_own_text = true);
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		LABEL_COLUMN(table,
			     isnan(values[side]) ? (void)0 : put_whole(&table->label, values[side]),
			     SHOWN(side == BASE ? "base" : "new", IMPORTANT), .is_numeric = true);
	LABEL_COLUMN(table,
		     isnan(values[BASE] + values[NEW])
			     ? (void)0
			     : put_change(&table->label, change_of_values(values)),
		     SHOWN("change", ESSENTIAL), .is_numeric = true);
	if (printing->comparison->threshold_rules.count)
		LABEL_COLUMN(table, put_format(&table->label, "%g%%", 100 * benchmark->threshold),
			     SHOWN("threshold", USEFUL), .is_numeric = true);
	table_end_row(table);
}

static bool has_passed(const struct benchmark *benchmark)
{
	return !benchmark->verdict && benchmark_is_in_both(benchmark);
}

/* Those that regressed come first. Those that passed are listed only with --top 0. */
void print_benchmarks(struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	size_t count = 0, shown = 0;

	array_each (benchmark, &comparison->benchmarks)
		count += !has_passed(benchmark) || !printing->document->top;
	if (!count)
		return;
	put_heading(printing->document, "Benchmarks, for one entry");
	table_begin(&printing->table, printing->document, NULL);
	for (int regressed = 1; regressed >= 0; regressed--)
		array_each (benchmark, &comparison->benchmarks)
			if ((benchmark->verdict == VERDICT_REGRESSED) == regressed &&
			    (!has_passed(benchmark) || !printing->document->top) &&
			    shown++ < most_shown(printing, count))
				add_benchmark(printing, benchmark);
	table_end(&printing->table);
	print_omitted(printing, count - most_shown(printing, count));
}

/* For each event, functions are listed under its first metric, as in find_sensitivity(). */
void print_unchanged(struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	const struct subject *subjects = comparison->index.subjects.items;
	const struct finding *first = comparison->findings.items;
	size_t count = 0;

	if (comparison->sensitivity.is_exact || comparison->has_blames)
		return;
	array_each (finding, &comparison->findings) {
		if (subjects[finding->subject].event != subjects[first->subject].event)
			first = finding;
		if (finding->verdict || !subjects[finding->subject].object ||
		    finding->metric != first->metric)
			continue;
		if (!count) {
			put_heading(printing->document, "Functions with no clear change");
			table_begin(&printing->table, printing->document, NULL);
		}
		if (count++ < printing->document->top || !printing->document->top)
			add_finding(printing, finding, true);
	}
	if (!count)
		return;
	table_end(&printing->table);
	print_omitted(printing, printing->document->top
					? count - min_u64(count, printing->document->top)
					: 0);
}

const char *whole_program_title(const struct comparison *comparison)
{
	if (comparison->is_suite)
		return "One iteration of each benchmark";
	return comparison_is_of_whole_program(comparison) ? "The whole program"
							  : "All the compared code";
}

/* The whole of an interval always has all of its samples. */
static bool tells_of_whole(const struct comparison *comparison, const struct finding *finding)
{
	return !comparison->index.subjects.items[finding->subject].object &&
	       !(comparison_is_of_intervals(comparison) && finding->metric == METRIC_SHARE);
}

void print_whole_program(struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	bool has_rows = false;

	array_each (finding, &comparison->findings)
		has_rows |= tells_of_whole(comparison, finding);
	if (!has_rows)
		return;
	put_heading(printing->document, whole_program_title(comparison));
	table_begin(&printing->table, printing->document, NULL);
	array_each (finding, &comparison->findings)
		if (tells_of_whole(comparison, finding))
			add_finding(printing, finding, false);
	table_end(&printing->table);
}
