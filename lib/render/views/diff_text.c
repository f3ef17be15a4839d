/* SPDX-License-Identifier: MIT */
#include "render/views/diff_text.h"

#include <math.h>

#include "render/text/prose.h"
#include "render/views/diff_blames.h"
#include "render/views/diff_lists.h"
#include "render/views/diff_words.h"

enum {
	TRACES_NAMED = 3,

	/* A comment shows so many lines of findings, which keeps it to 20 in all, and folds the
	 * rest. */
	UNFOLDED_LINES = 12,
	UNFOLDED_ENTRIES = UNFOLDED_LINES / MOST_LINES_OF_AN_ENTRY,
	UNFOLDED_ROWS = UNFOLDED_LINES - 2,
};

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
	if (printing->comparison->intervals[side]) {
		put_plain(out, "--time ");
		put_name(printing->document, printing->comparison->intervals[side]);
		put_plain(out, ", ");
	}
	put_plain(out, "with ");
	/* The model's samples of memory are not what is compared. */
	if (printing->comparison->has_blames)
		amount.samples = 0;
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

		if (finding_goes_by_blames(comparison, finding))
			continue;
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
	if (comparison->is_within_trace || (!same && !counts[CODE_CHANGED]))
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
	struct portion worse = all_with(comparison, VERDICT_REGRESSED),
		       better = all_with(comparison, VERDICT_IMPROVED);

	put_plain(out, printing->document->format == FORMAT_MARKDOWN ? "### pebt diff: " : "");
	if (comparison->regressions.count)
		put_count(out, worse.entries + worse.rows, "regression", "regressions");
	else
		put_plain(out, comparison_is_inconclusive(comparison)
				       ? "Too little can be seen to rule out a regression"
				       : "No regression");
	put_format(out, " of over %g%%", 100 * comparison->threshold);
	if (comparison->improvements.count) {
		put_plain(out, ", and ");
		put_count(out, better.entries + better.rows, "improvement", "improvements");
	}
	end_paragraph(printing->document);
}

static void print_totals(const struct printing *printing)
{
	const struct comparison *comparison = printing->comparison;
	size_t regressed = 0, judged = 0, special = 0, added = 0, vanished = 0;
	struct buffer *out;

	array_each (benchmark, &comparison->benchmarks) {
		regressed += benchmark->verdict == VERDICT_REGRESSED;
		special += benchmark->threshold != comparison->threshold;
		judged += benchmark_is_in_both(benchmark);
		vanished += !benchmark->is_in[NEW];
		added += benchmark->is_in[NEW] && !benchmark->is_in[BASE];
	}
	array_each (finding, &comparison->findings) {
		if (!finding_goes_by_blames(comparison, finding))
			continue;
		out = begin_paragraph(printing->document);
		put_format(out, "%s: %s ", whole_program_title(comparison),
			   metric_words(finding->metric));
		put_change(out, finding_change(finding, 0));
		if (judged) {
			put_format(out, ". %zu of ", regressed);
			put_count(out, judged, "benchmark regressed", "benchmarks regressed");
		}
		if (added) {
			put_plain(out, "; ");
			put_count(out, added, "benchmark is new", "benchmarks are new");
		}
		if (vanished) {
			put_plain(out, "; ");
			put_count(out, vanished, "benchmark has vanished",
				  "benchmarks have vanished");
		}
		if (special) {
			put_plain(out, "; ");
			put_count(out, special, "has its own threshold",
				  "have their own thresholds");
		}
		put_plain(out, ".");
		end_paragraph(printing->document);
		return;
	}
}

static void put_reach_of_blames(struct buffer *out, const struct comparison *comparison)
{
	put_format(out,
		   "A rise of over %g%% in the whole%s, or in a function%s if the rise is %g%% of "
		   "the whole (%g%% inside the system's libraries) and code in or around it has "
		   "changed. ",
		   100 * comparison->threshold,
		   comparison->benchmarks.count ? ", in a benchmark" : "",
		   comparison->has_callers ? " with all that it calls," : ",", 100 * LEAST_IMPACT,
		   100 * LEAST_LIBRARY_IMPACT);
	if (comparison->is_suite && comparison->blamed_metric == METRIC_MODELLED_CYCLES) {
		put_plain(out, "A benchmark with the same code and instructions may differ by ");
		put_whole(out, INHERITED_CYCLES);
		put_plain(out, " cycles. ");
	}
	if (!comparison->sensitivity.is_exact)
		put_plain(out, "It must also exceed the spread between the runs. ");
	if (comparison->blamed_metric == METRIC_INSTRUCTIONS)
		put_plain(out,
			  "Instructions leave out the kernel's work, the length of a rep, cache "
			  "misses and mispredicts.");
	else if (comparison->blamed_metric != METRIC_MODELLED_CYCLES)
		put_format(out, "Only %s are judged.", metric_words(comparison->blamed_metric));
	else if (comparison->evidence_metrics >> METRIC_MODELLED_L1_MISSES & 1)
		put_plain(out, "Cycles, misses and mispredicts are modelled, and not measured; a "
			       "change in mispredicts that may be chance does not count.");
	else
		put_plain(out,
			  "The cycles are modelled; without `record --model` they leave out cache "
			  "misses and mispredicts.");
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
	} else if (finding_goes_by_blames(comparison, sensitivity->hottest)) {
		put_reach_of_blames(out, comparison);
	} else if (sensitivity->is_exact) {
		put_format(out,
			   "A rise of over %g%% in the %s of the whole, or of a function if it is "
			   "%g%% of the whole: there is no sampling error.",
			   100 * comparison->threshold,
			   measure_name(comparison, sensitivity->hottest), 100 * LEAST_IMPACT);
	} else {
		put_format(out, "A rise of %.1f%% in the %s of ", 100 * sensitivity->least_rise,
			   measure_name(comparison, sensitivity->hottest));
		put_name(printing->document,
			 shown_function(printing,
					subject_name(comparison, sensitivity->hottest->subject)));
		put_plain(out, ", the hottest.");
		put_needs(out, comparison);
		put_format(out, " All the intervals hold together with %g%% confidence.",
			   100 * (1 - FAMILY_LEVEL));
	}
	end_paragraph(printing->document);
	put_list(printing->document, comparison->caveats.items, comparison->caveats.count);
}

/* Shows the first findings of the worse verdict, and gives how many those are. */
static struct portion print_unfolded(struct printing *printing, enum verdict verdict)
{
	struct portion shown = all_with(printing->comparison, verdict);

	shown.entries = most_shown(printing, min_u64(shown.entries, UNFOLDED_ENTRIES));
	shown.rows = shown.entries ? 0 : most_shown(printing, min_u64(shown.rows, UNFOLDED_ROWS));
	print_portion(printing, verdict, (struct portion){ 0 }, shown);
	return shown;
}

static void print_all(const struct document *document, const struct comparison *comparison,
		      struct function_labels *labels)
{
	struct printing printing = { .comparison = comparison,
				     .document = document,
				     .labels = labels };
	enum verdict first = comparison->regressions.count ? VERDICT_REGRESSED : VERDICT_IMPROVED;
	struct portion done[VERDICT_IMPROVED + 1] = { 0 };
	bool folds = document->format == FORMAT_MARKDOWN;

	print_verdict(&printing);
	print_reason(&printing);
	print_totals(&printing);
	if (folds) {
		if (first == VERDICT_REGRESSED || !comparison->doubt)
			done[first] = print_unfolded(&printing, first);
		put_plain(document_bytes(document), "\n<details><summary>Details</summary>\n");
	}
	print_side(&printing, BASE);
	print_side(&printing, NEW);
	print_findings(&printing, VERDICT_REGRESSED, done[VERDICT_REGRESSED]);
	print_findings(&printing, VERDICT_IMPROVED, done[VERDICT_IMPROVED]);
	print_benchmarks(&printing);
	/* A run that passes on exact counts needs no more than its one line of totals. */
	if (!comparison->has_blames || folds || !document->top || comparison->regressions.count ||
	    comparison->improvements.count)
		print_whole_program(&printing);
	print_unchanged(&printing);
	if (!comparison->has_blames || !document->top) {
		print_unmatched(&printing, "New functions", &comparison->only_in[NEW]);
		print_unmatched(&printing, "Vanished functions", &comparison->only_in[BASE]);
	}
	print_sensitivity(&printing);
	put_plain(document_bytes(document), folds ? "\n</details>\n" : "");
}

void diff_text_show(const struct document *document, const struct comparison *comparison)
{
	struct function_labels labels = { 0 };

	/* A sentence may name only one instance of a template, and must say which. */
	array_each (subject, &comparison->index.subjects)
		if (subject->function && strchr(subject->function, '('))
			function_labels_add(&labels, subject->function);
	for (struct draft draft = draft_of(document, &labels); draft_next(&draft);)
		print_all(document, comparison, &labels);
	function_labels_free(&labels);
}
