/* SPDX-License-Identifier: MIT */
#include "render/views/diff_json.h"

#include "render/views/diff_blames.h"
#include "render/views/diff_words.h"
#include "table/json.h"
#include <math.h>

static const char *const side_names[SIDE_COUNT] = { "base", "new" };

static void put_subject(struct json *json, const struct comparison *comparison, uint32_t number)
{
	const struct subject *subject = &comparison->index.subjects.items[number];

	json_string(json, "function", subject_name(comparison, number));
	json_string(json, "object", subject->object);
}

static void put_lines(struct json *json, const struct part_position *position)
{
	json_string(json, "file", position->line.file);
	json_number_if(json, "line", position->line.file, position->line.line);
	json_string(json, "own_file", position->own_line.file);
	json_number_if(json, "own_line", position->own_line.file, position->own_line.line);
}

static void put_loop(struct json *json, const struct code_index *index, const struct cause *cause)
{
	struct part_position position;

	if (!cause->loop) {
		json_null(json, "loop");
		return;
	}
	position = part_position_of(index, cause->loop);
	json_open(json, "loop", '{');
	json_hex(json, "start", position.address);
	put_lines(json, &position);
	json_real(json, "base_trips", cause->trips[BASE]);
	json_real(json, "new_trips", cause->trips[NEW]);
	json_close(json, '}');
}

static void put_cause(struct json *json, const struct comparison *comparison,
		      const struct finding *finding)
{
	static const char *const matches[] = { NULL, "offset", "line and shape", "shape", "line" };
	const struct cause *cause = &finding->cause;
	const struct code_part *part = part_of_cause(cause);
	struct part_position position;

	if (!part) {
		json_null(json, "cause");
		return;
	}
	position = part_position_of(&comparison->index, part);
	json_open(json, "cause", '{');
	json_string(json, "kind", part_kind_name(finding->metric));
	put_subject(json, comparison, cause->subject);
	json_hex(json, "addr", position.address);
	json_number_if(json, "offset", comparison->index.subjects.items[cause->subject].function,
		       position.offset);
	put_lines(json, &position);
	json_string(json, "matched_by", matches[part->match]);
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		json_real(json, side_names[side], cause->values[side]);
	put_loop(json, &comparison->index, cause);
	json_close(json, '}');
}

static void put_source_line(struct json *json, struct source_line line)
{
	json_string(json, "file", line.file);
	json_number_if(json, "line", line.file, line.line);
}

static void put_values(struct json *json, const double values[SIDE_COUNT])
{
	for (enum side side = BASE; side < SIDE_COUNT; side++)
		json_real(json, side_names[side], values[side]);
}

static void put_headline(struct json *json, const struct comparison *comparison,
			 const struct blame *blame)
{
	struct sink text = { 0 };

	put_blame_headline(&(struct document){ .sink = &text }, comparison, blame);
	json_string(json, "text", buffer_text(&text.bytes));
	json->out->failed |= text.bytes.failed;
	buffer_free(&text.bytes);
}

static const char *name_if_any(const struct comparison *comparison, uint32_t subject)
{
	return subject == KEY_NONE ? NULL : subject_name(comparison, subject);
}

/* Entries are numbered from 1, as the text has them. */
static uint64_t entry_of(const struct comparison *comparison, const struct blame *blame)
{
	uint64_t entry = 0;

	for (uint32_t i = 0; i <= blame->leader; i++)
		entry += comparison->blames.items[i].leader == i &&
			 comparison->blames.items[i].verdict == blame->verdict;
	return entry;
}

static void put_blame(struct json *json, const struct comparison *comparison,
		      const struct blame *blame)
{
	if (!blame) {
		json_null(json, "blame");
		return;
	}
	json_open(json, "blame", '{');
	json_number(json, "entry", entry_of(comparison, blame));
	put_headline(json, comparison, blame);
	json_string(json, "function", blame->place.function);
	put_source_line(json, blame->place.line);
	json_string(json, "callee", name_if_any(comparison, blame->callee));
	json_real(json, "base_calls", blame->callee == KEY_NONE ? NAN : blame->place.calls[BASE]);
	json_real(json, "new_calls", blame->callee == KEY_NONE ? NAN : blame->place.calls[NEW]);
	json_string(json, "former_name", name_if_any(comparison, blame->former));
	json_string(json, "changed_neighbour", name_if_any(comparison, blame->changed));
	json_string(json, "changed_file", blame->edited.file);
	json_number_if(json, "changed_line", blame->edited.file, blame->edited.line);
	json_bool(json, "includes_callees", blame->includes_callees);
	json_string(json, "measured_in",
		    blame->benchmark == KEY_NONE
			    ? NULL
			    : comparison->benchmarks.items[blame->benchmark].name);
	json_open(json, "benchmarks", '[');
	array_each (number, &blame->benchmarks)
		json_string(json, NULL, comparison->benchmarks.items[*number].name);
	json_close(json, ']');
	json_open(json, "chain", '[');
	array_each (link, &blame->chain) {
		json_open(json, NULL, '{');
		put_subject(json, comparison, link->subject);
		put_source_line(json, link->line);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "evidence", '[');
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (!(comparison->evidence_metrics >> metric & 1))
			continue;
		json_open(json, NULL, '{');
		json_string(json, "metric", metric_name(metric));
		put_values(json, blame->evidence[metric]);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_benchmarks(struct json *json, const struct comparison *comparison)
{
	json_open(json, "benchmarks", '[');
	array_each (benchmark, &comparison->benchmarks) {
		json_open(json, NULL, '{');
		json_string(json, "name", benchmark->name);
		json_string(json, "verdict", benchmark_verdict_name(benchmark));
		json_real(json, "change", change_of_values(benchmark->difference.values));
		json_string(json, "metric", metric_name(comparison->blamed_metric));
		put_values(json, benchmark->difference.values);
		json_real(json, "threshold", benchmark->threshold);
		json_real(json, "base_entries", benchmark->entries[BASE]);
		json_real(json, "new_entries", benchmark->entries[NEW]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_findings(struct json *json, const char *key, const struct comparison *comparison,
			 const finding_list *findings, const struct document *document)
{
	static const char *const verdicts[] = { "unclear", "regressed", "improved" };
	bool are_unmatched =
		findings == &comparison->only_in[BASE] || findings == &comparison->only_in[NEW];

	json_open(json, key, '[');
	for (size_t i = 0; i < findings->count && (!document->top || i < document->top) &&
			   sink_pass_on(document->sink);
	     i++) {
		const struct finding *finding = &findings->items[i];

		json_open(json, NULL, '{');
		put_subject(json, comparison, finding->subject);
		json_string(json, "event", finding_event(comparison, finding)->name);
		json_real(json, "base_share", finding->shares[BASE]);
		json_real(json, "new_share", finding->shares[NEW]);
		if (!are_unmatched) {
			json_string(json, "metric", metric_name(finding->metric));
			json_string(json, "verdict", verdicts[finding->verdict]);
			json_string(
				json, "code",
				code_change_name(
					comparison->index.subjects.items[finding->subject].code));
			put_values(json, finding->difference.values);
			json_real(json, "change", finding_change(finding, 0));
			json_real(json, "change_low", fmax(finding_change(finding, -1), -1));
			json_real(json, "change_high", finding_change(finding, 1));
			json_real(json, "least_change", finding->least_change);
			put_cause(json, comparison, finding);
			json_bool(json, "is_evidence", finding->is_evidence);
			put_blame(json, comparison, finding->blame);
		}
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_side(struct json *json, const struct comparison *comparison, enum side side)
{
	json_open(json, side_names[side], '[');
	array_each (run, &comparison->runs) {
		if (run->side != side)
			continue;
		json_open(json, NULL, '{');
		json_string(json, "trace", run->name);
		json_string(json, "time", comparison->intervals[side]);
		json_number(json, "samples", run->samples);
		json_number_if(json, "instructions", run->amount.instructions,
			       run->amount.instructions);
		json_number(json, "lost", run->lost);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_sensitivity(struct json *json, const struct comparison *comparison)
{
	const struct sensitivity *sensitivity = &comparison->sensitivity;

	if (!sensitivity->hottest) {
		json_null(json, "sensitivity");
		return;
	}
	json_open(json, "sensitivity", '{');
	put_subject(json, comparison, sensitivity->hottest->subject);
	json_string(json, "metric", metric_name(sensitivity->hottest->metric));
	json_bool(json, "exact", sensitivity->is_exact);
	json_real(json, "least_change", sensitivity->least_rise);
	json_real(json, "samples_needed", ceil(sensitivity->samples_needed));
	json_real(json, "runs_needed", ceil(sensitivity->runs_needed));
	json_close(json, '}');
}

void diff_json_show(const struct document *document, const struct comparison *comparison)
{
	struct json json = { .out = document_bytes(document) };

	json_open(&json, NULL, '{');
	json_string(&json, "verdict",
		    comparison->regressions.count            ? "regressed"
		    : comparison_is_inconclusive(comparison) ? "inconclusive"
							     : "passed");
	json_string(&json, "doubt", comparison->doubt);
	put_side(&json, comparison, BASE);
	put_side(&json, comparison, NEW);
	json_real(&json, "threshold", comparison->threshold);
	json_real(&json, "level", FAMILY_LEVEL);
	put_sensitivity(&json, comparison);
	put_findings(&json, "regressions", comparison, &comparison->regressions, document);
	put_findings(&json, "improvements", comparison, &comparison->improvements, document);
	put_findings(&json, "new_functions", comparison, &comparison->only_in[NEW], document);
	put_findings(&json, "vanished_functions", comparison, &comparison->only_in[BASE], document);
	put_findings(&json, "compared", comparison, &comparison->findings, document);
	json_open(&json, "caveats", '[');
	array_each (caveat, &comparison->caveats)
		json_string(&json, NULL, *caveat);
	json_close(&json, ']');
	put_benchmarks(&json, comparison);
	json_close(&json, '}');
	json_end_line(&json);
}
