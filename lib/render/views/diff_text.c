/* SPDX-License-Identifier: MIT */
#include "render/views/diff_text.h"

#include <inttypes.h>
#include <math.h>

#include "model/mappings.h"
#include "render/text/prose.h"
#include "symbols/names/function_names.h"
#include "table/addresses.h"
#include "table/table.h"

enum {
	TRACES_NAMED = 3
};

struct printing {
	const struct comparison *comparison;
	const struct document *document;
	struct result_table table;
};

const char *code_change_name(enum code_change change)
{
	static const char *const names[] = {
		[CODE_SAME] = "same", [CODE_MOVED] = "moved", [CODE_CHANGED] = "changed"
	};

	return names[change];
}

const char *part_kind_name(enum metric metric)
{
	return metric == METRIC_CYCLES                                               ? "range"
	       : metric == METRIC_TAKEN_BRANCHES || metric == METRIC_MISPREDICT_RATE ? "branch"
										     : "block";
}

static const char *measure_name(const struct comparison *comparison, const struct finding *finding)
{
	static const char *const names[METRIC_COUNT] = { "events",          "share",
							 "instructions",    "taken branches",
							 "mispredict rate", "cycles for a range",
							 "memory latency" };

	return finding->metric == METRIC_EVENTS &&
			       event_is_clock(finding_event(comparison, finding))
		       ? "time"
		       : names[finding->metric];
}

static void put_direction(struct buffer *out, const struct comparison *comparison,
			  const struct finding *finding)
{
	const char *measure = measure_name(comparison, finding);
	bool is_counted = measure[strlen(measure) - 1] == 's' || finding->metric == METRIC_CYCLES;
	bool is_level = finding->metric == METRIC_SHARE ||
			finding->metric == METRIC_MISPREDICT_RATE ||
			finding->metric == METRIC_LATENCY;

	if (finding->verdict == VERDICT_UNCLEAR)
		put_plain(out, "no clear change in ");
	else if (is_level)
		put_plain(out, finding->verdict == VERDICT_REGRESSED ? "a higher " : "a lower ");
	else if (finding->verdict == VERDICT_REGRESSED)
		put_plain(out, "more ");
	else
		put_plain(out, is_counted ? "fewer " : "less ");
	put_plain(out, measure);
}

static void put_whole(struct buffer *out, double value)
{
	put_grouped(out, value < (double)INT64_MAX ? (uint64_t)(value + 0.5) : INT64_MAX);
}

static void put_value(struct buffer *out, const struct comparison *comparison,
		      const struct finding *finding, enum metric metric, double value)
{
	if (isnan(value))
		put_plain(out, "none");
	else if (metric == METRIC_SHARE || metric == METRIC_MISPREDICT_RATE)
		put_format(out, "%.2f%%", 100 * value);
	else if (metric_is_mean(metric))
		put_format(out, "%.2f", value);
	else if (metric == METRIC_EVENTS && event_is_clock(finding_event(comparison, finding)))
		put_format(out, "%.1f ms", value / NS_PER_MS);
	else
		put_whole(out, value);
}

static void put_change(struct buffer *out, double change)
{
	put_format(out, isfinite(change) ? "%+.1f%%" : "from 0", 100 * fmax(change, -1));
}

static void put_function(struct buffer *out, const struct printing *printing, const char *name)
{
	put_shown(out, printing->document->keeps_whole_names ? name : name_shortened(name).text);
}

static void put_subject(struct buffer *out, const struct printing *printing, uint32_t number)
{
	const struct comparison *comparison = printing->comparison;
	const struct subject *subject = &comparison->index.subjects.items[number];

	put_function(out, printing, subject_name(comparison, number));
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
	put_function(out, printing, function && cause->subject != finding->subject ? function : "");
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
			     SHOWN("function", ESSENTIAL));
	if (comparison->events.count > 1 || !with_subject)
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
	if (!finding->verdict && finding->least_change > 0 && isfinite(finding->least_change))
		put_change(out, finding->least_change);
}

static void add_finding(struct printing *printing, const struct finding *finding, bool with_subject)
{
	const struct comparison *comparison = printing->comparison;
	struct result_table *table = &printing->table;
	struct buffer *label = &table->label;

	name_columns(printing, finding, with_subject);
	LABEL_COLUMN(table, put_direction(label, comparison, finding), SHOWN("new has", ESSENTIAL),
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
	LABEL_COLUMN(table, put_least_visible(label, finding),
		     SHOWN_IF_KNOWN("least visible", USEFUL), .is_numeric = true);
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

static void print_list(struct printing *printing, const char *heading, const finding_list *list,
		       bool are_unmatched)
{
	size_t shown = printing->document->top ? min_u64(list->count, printing->document->top)
					       : list->count;

	if (!shown)
		return;
	put_heading(printing->document, heading);
	table_begin(&printing->table, printing->document, NULL);
	for (size_t i = 0; i < shown; i++) {
		if (are_unmatched)
			add_unmatched(printing, &list->items[i]);
		else
			add_finding(printing, &list->items[i], true);
	}
	table_end(&printing->table);
	print_omitted(printing, list->count - shown);
}

/* For each event, functions are listed under its first metric, as in find_sensitivity(). */
static void print_unchanged(struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	const struct subject *subjects = comparison->index.subjects.items;
	const struct finding *first = comparison->findings.items;
	size_t count = 0;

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

static void print_whole_program(struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;

	if (!comparison->findings.count)
		return;
	put_heading(printing->document, comparison_is_of_whole_program(comparison)
						? "The whole program"
						: "All the compared code");
	table_begin(&printing->table, printing->document, NULL);
	array_each (finding, &comparison->findings)
		if (!comparison->index.subjects.items[finding->subject].object)
			add_finding(printing, finding, false);
	table_end(&printing->table);
}

static void print_side(const struct printing *printing, enum side side)
{
	struct buffer *out = begin_paragraph(printing->document);
	struct amount amount = { 0 };
	size_t count = 0;

	put_plain(out, side == BASE ? "Base: " : "New:  ");
	array_each (run, &printing->comparison->runs) {
		if (run->side != side)
			continue;
		amount_add(&amount, run->amount);
		if (count++ >= TRACES_NAMED)
			continue;
		put_name(printing->document, run->name);
		put_plain(out, ", ");
	}
	if (count > TRACES_NAMED)
		put_format(out, "and %zu more, ", count - TRACES_NAMED);
	put_plain(out, "with ");
	put_amount(out, amount);
	end_paragraph(printing->document);
}

/* Counts the regressed functions by enum code_change. */
static void count_regressed(const struct comparison *comparison, size_t counts[CODE_CHANGED + 1])
{
	struct key_table seen = { 0 };

	array_each (finding, &comparison->regressions) {
		const uint64_t key[] = { finding->subject };
		uint32_t known = seen.count;

		counts[comparison->index.subjects.items[finding->subject].code] +=
			key_table_add(&seen, &key) == known;
	}
	key_table_free(&seen);
}

static void print_reason(const struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	size_t counts[CODE_CHANGED + 1] = { 0 }, same;
	struct buffer *out;

	count_regressed(comparison, counts);
	same = counts[CODE_SAME] + counts[CODE_MOVED];
	if (!comparison->regressions.count && comparison->doubt)
		put_list(printing->document, &comparison->doubt, 1);
	if (!same && !counts[CODE_CHANGED])
		return;
	out = begin_paragraph(printing->document);
	if (counts[CODE_CHANGED]) {
		put_plain(out, "The code changed in ");
		put_count(out, counts[CODE_CHANGED], "function.", "functions.");
		put_plain(out, same ? " " : "");
	}
	if (same) {
		put_plain(out, comparison->sensitivity.is_exact
				       ? "The same code ran more in "
				       : "The same code ran slower, or more often, in ");
		put_count(out, same, "function", "functions");
		put_plain(out, counts[CODE_MOVED] && !comparison->sensitivity.is_exact
				       ? "; moving it can be enough."
				       : ".");
	}
	end_paragraph(printing->document);
}

static void print_verdict(const struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	struct buffer *out = document_bytes(printing->document);

	put_plain(out, printing->document->format == FORMAT_MARKDOWN ? "### pebt diff: " : "");
	if (comparison->regressions.count)
		put_count(out, comparison->regressions.count, "regression", "regressions");
	else
		put_plain(out, comparison_is_inconclusive(comparison)
				       ? "Too little can be seen to rule out a regression"
				       : "No regression");
	put_format(out, " of over %g%%", 100 * comparison->threshold);
	if (comparison->improvements.count) {
		put_plain(out, ", and ");
		put_count(out, comparison->improvements.count, "improvement", "improvements");
	}
	end_paragraph(printing->document);
}

static void put_rounded(struct buffer *out, double value)
{
	double unit = pow(10, fmax(floor(log10(fmax(value, 1))) - 1, 0));

	put_whole(out, ceil(value / unit) * unit);
}

static void put_needs(struct buffer *out, const struct comparison *comparison)
{
	const struct sensitivity *sensitivity = &comparison->sensitivity;
	const struct difference *difference = &sensitivity->hottest->difference;

	if (comparison->threshold == 0)
		return;
	put_format(out, " To see %g%% takes about ", 100 * comparison->threshold);
	put_rounded(out, sensitivity->samples_needed);
	put_plain(out, " samples a side");
	if (difference->variance > difference->sampling_variance) {
		put_plain(out, " and, as the runs differ, about ");
		put_rounded(out, sensitivity->runs_needed);
		put_plain(out, " of them");
	}
	put_plain(out, ".");
}

static void print_sensitivity(const struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	const struct sensitivity *sensitivity = &comparison->sensitivity;
	struct buffer *out;

	put_heading(printing->document, "What could be seen");
	out = begin_paragraph(printing->document);
	if (!sensitivity->hottest) {
		put_plain(out, "Nothing: a function needs some hundreds of samples on each side to "
			       "show a rise of 50%.");
	} else if (sensitivity->is_exact) {
		put_format(out,
			   "Any change in a function that is %g%% of the whole: there is no "
			   "sampling error.",
			   100 * LEAST_IMPACT);
	} else {
		put_format(out, "A rise of %.1f%% in the %s of ", 100 * sensitivity->least_rise,
			   measure_name(comparison, sensitivity->hottest));
		put_name(printing->document,
			 subject_name(comparison, sensitivity->hottest->subject));
		put_plain(out, ", the hottest.");
		put_needs(out, comparison);
		put_format(out, " All the intervals hold together with %g%% confidence.",
			   100 * (1 - FAMILY_LEVEL));
	}
	end_paragraph(printing->document);
	put_list(printing->document, comparison->caveats.items, comparison->caveats.count);
}

void diff_text_show(const struct document *document, const struct comparison *comparison)
{
	struct printing printing = { .comparison = comparison, .document = document };

	print_verdict(&printing);
	print_reason(&printing);
	print_side(&printing, BASE);
	print_side(&printing, NEW);
	print_list(&printing, "Regressions", &comparison->regressions, false);
	print_list(&printing, "Improvements", &comparison->improvements, false);
	print_whole_program(&printing);
	print_unchanged(&printing);
	print_list(&printing, "New functions", &comparison->only_in[NEW], true);
	print_list(&printing, "Vanished functions", &comparison->only_in[BASE], true);
	print_sensitivity(&printing);
}
