/* SPDX-License-Identifier: MIT */
#include "render/views/diff_text.h"

#include <inttypes.h>
#include <math.h>

#include "model/mappings.h"
#include "render/text/prose.h"
#include "render/text/table.h"
#include "render/views/addresses.h"
#include "symbols/names/function_names.h"

enum {
	TRACES_NAMED = 3
};

struct printing {
	const struct comparison *comparison;
	const struct document *document;
	struct table_printer table;
};

static const struct table_column finding_columns[] = {
	{ .name = "function", .is_optional = true },
	{ .name = "event", .is_optional = true },
	{ .name = "new has", .is_own_text = true },
	{ .name = "base", .is_numeric = true },
	{ .name = "new", .is_numeric = true },
	{ .name = "change", .is_numeric = true },
	{ .name = "interval", .is_numeric = true, .is_optional = true },
	{ .name = "least visible", .is_numeric = true, .is_optional = true },
	{ .name = "code", .is_optional = true, .is_own_text = true },
	{ .name = "most of it in", .is_optional = true },
	{ 0 },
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

	put_plain(out, finding->verdict == VERDICT_UNCLEAR     ? "no clear change in "
		       : finding->verdict == VERDICT_REGRESSED ? is_level ? "a higher " : "more "
		       : is_level                              ? "a lower "
		       : is_counted                            ? "fewer "
							       : "less ");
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

static void add_cause(struct printing *printing, const struct finding *finding)
{
	const struct code_index *index = &printing->comparison->index;
	const struct cause *cause = &finding->cause;
	const struct code_part *part = part_of_cause(cause);
	struct part_position position;
	const char *function;
	struct buffer *out;

	if (!part) {
		table_unknown(&printing->table);
		return;
	}
	position = part_position_of(index, part);
	function = index->subjects.items[cause->subject].function;
	out = table_begin_cell(&printing->table);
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
	table_end_cell(&printing->table);
}

static void add_names(struct printing *printing, const struct finding *finding, bool with_subject)
{
	const struct comparison *comparison = printing->comparison;
	struct table_printer *table = &printing->table;

	if (with_subject) {
		put_subject(table_begin_cell(table), printing, finding->subject);
		table_end_cell(table);
	} else {
		table_unknown(table);
	}
	table_text(table, comparison->events.count > 1 || !with_subject
				  ? event_label(finding_event(comparison, finding))
				  : NULL);
}

static void add_finding(struct printing *printing, const struct finding *finding, bool with_subject)
{
	struct table_printer *table = &printing->table;

	add_names(printing, finding, with_subject);
	put_direction(table_begin_cell(table), printing->comparison, finding);
	table_end_cell(table);
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		put_value(table_begin_cell(table), printing->comparison, finding, finding->metric,
			  finding->difference.values[side]);
		table_end_cell(table);
	}
	put_change(table_begin_cell(table), finding_change(finding, 0));
	table_end_cell(table);
	if (finding->difference.margin > 0 && finding->difference.values[BASE] > 0) {
		put_change(table_begin_cell(table), finding_change(finding, -1));
		put_plain(&table->cells, " to ");
		put_change(&table->cells, finding_change(finding, 1));
		table_end_cell(table);
	} else {
		table_unknown(table);
	}
	if (!finding->verdict && finding->least_change > 0 && isfinite(finding->least_change)) {
		put_change(table_begin_cell(table), finding->least_change);
		table_end_cell(table);
	} else {
		table_unknown(table);
	}
	table_text(table,
		   code_change_name(
			   printing->comparison->index.subjects.items[finding->subject].code));
	add_cause(printing, with_subject ? finding : &(struct finding){ 0 });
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
	static const struct table_column unmatched_columns[] = {
		{ .name = "function" },
		{ .name = "event", .is_optional = true },
		{ .name = "share", .is_numeric = true },
		{ 0 }
	};
	size_t shown = printing->document->top ? min_u64(list->count, printing->document->top)
					       : list->count;

	if (!shown)
		return;
	put_heading(printing->document, heading);
	table_begin(&printing->table, printing->document,
		    are_unmatched ? unmatched_columns : finding_columns);
	for (const struct finding *finding = list->items; finding < list->items + shown;
	     finding++) {
		if (!are_unmatched) {
			add_finding(printing, finding, true);
			continue;
		}
		add_names(printing, finding, true);
		put_value(table_begin_cell(&printing->table), printing->comparison, finding,
			  METRIC_SHARE, finding->shares[BASE] + finding->shares[NEW]);
		table_end_cell(&printing->table);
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
			table_begin(&printing->table, printing->document, finding_columns);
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
	table_begin(&printing->table, printing->document, finding_columns);
	array_each (finding, &comparison->findings)
		if (!comparison->index.subjects.items[finding->subject].object)
			add_finding(printing, finding, false);
	table_end(&printing->table);
}

static void print_side(const struct printing *printing, enum side side)
{
	struct buffer *out = begin_paragraph(printing->document);
	uint64_t samples = 0;
	size_t count = 0;

	put_plain(out, side == BASE ? "Base: " : "New:  ");
	array_each (run, &printing->comparison->runs) {
		if (run->side != side)
			continue;
		samples += run->samples;
		if (count++ >= TRACES_NAMED)
			continue;
		put_name(printing->document, run->name);
		put_plain(out, ", ");
	}
	if (count > TRACES_NAMED)
		put_format(out, "and %zu more, ", count - TRACES_NAMED);
	put_plain(out, "with ");
	put_count(out, samples, "sample", "samples");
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
