/* SPDX-License-Identifier: MIT */
#include "render/views/diff_blames.h"

#include <math.h>
#include <stdio.h>

#include "model/mappings.h"
#include "render/text/prose.h"
#include "render/views/diff_words.h"
#include "symbols/names/function_names.h"

/* Evidence is shown if it changed by this part of what it was. */
#define NOTABLE_EVIDENCE 0.05

enum {
	CALLERS_SHOWN = 3,
	CALLEES_SHOWN = 4,
	OTHERS_NAMED = 3,
};

struct entry {
	const struct document *document;
	const struct comparison *comparison;
	const struct blame *blame;
	struct function_labels *labels;
	struct buffer *out;
};

static void put_function(const struct entry *entry, const char *name)
{
	put_name(entry->document, entry->document->keeps_whole_names
					  ? name
					  : function_brief_label(entry->labels, name));
}

static void put_subject(const struct entry *entry, uint32_t subject)
{
	put_function(entry, subject_name(entry->comparison, subject));
}

static void put_line(const struct entry *entry, struct source_line line)
{
	struct short_name label;

	snprintf(label.text, sizeof(label.text), "%s:%u", path_file_name(line.file), line.line);
	put_name(entry->document, label.text);
}

static void put_from_to(struct buffer *out, const double values[SIDE_COUNT])
{
	put_plain(out, "from ");
	put_whole(out, values[BASE]);
	put_plain(out, " to ");
	put_whole(out, values[NEW]);
}

static void put_place(const struct entry *entry)
{
	const struct blame *blame = entry->blame;

	if (blame->place.line.file) {
		put_line(entry, blame->place.line);
		put_plain(entry->out, " in ");
	}
	put_function(entry, blame->place.function);
	if (blame->place.line.file && entry->comparison->has_callers)
		return;
	put_plain(entry->out, " (");
	put_name(entry->document, entry->comparison->index.subjects.items[blame->subject].object);
	put_plain(entry->out, ")");
}

/* A benchmark's calls are for one entry, and so may be a fraction. */
static void put_times(struct buffer *out, double calls)
{
	if (calls < 10 && fabs(calls - round(calls)) > 0.005)
		put_format(out, "%.2f", calls);
	else
		put_whole(out, calls);
	put_plain(out, fabs(calls - 1) > 0.005 ? " times" : " time");
}

static void put_call(const struct entry *entry)
{
	const struct blame *blame = entry->blame;
	const double *calls = blame->place.calls;
	bool is_in_calls = direction_of(blame->verdict) * (calls[NEW] - calls[BASE]) >
			   entry->comparison->threshold / 2 * calls[BASE];

	put_plain(entry->out, !is_in_calls      ? " calls "
			      : calls[NEW] == 0 ? " no longer calls "
						: " now calls ");
	put_subject(entry, blame->callee);
	if (!is_in_calls) {
		put_format(entry->out, ", whose %s there went ",
			   metric_words(entry->comparison->blamed_metric));
		put_from_to(entry->out, blame->place.amounts);
		return;
	}
	put_plain(entry->out, calls[NEW] == 0 ? ", as it did " : " ");
	put_times(entry->out, calls[calls[NEW] == 0 ? BASE : NEW]);
	if (calls[BASE] > 0 && calls[NEW] > 0) {
		put_plain(entry->out, ", not ");
		put_times(entry->out, calls[BASE]);
	}
}

static bool is_internal(const struct entry *entry, uint32_t subject)
{
	struct short_name name = name_shortened(subject_name(entry->comparison, subject));

	return *name.text == '_' || *name.text == '[' || strstr(name.text, "::_");
}

/* A library's inner function says little, so this adds the first below it that users know. */
static void put_known_callee(const struct entry *entry)
{
	const struct blame *blame = entry->blame;
	size_t i = blame->own_links;

	while (i < blame->chain.count && is_internal(entry, blame->chain.items[i].subject))
		i++;
	if (i == blame->own_links || i >= blame->chain.count ||
	    blame->verdict != VERDICT_REGRESSED ||
	    blame->chain.items[i].calls[NEW] <= blame->chain.items[i].calls[BASE])
		return;
	put_plain(entry->out, ", and through it ");
	put_subject(entry, blame->chain.items[i].subject);
	put_plain(entry->out, " ");
	put_times(entry->out, blame->chain.items[i].calls[NEW]);
}

static const struct cause *cause_of(const struct entry *entry)
{
	const struct comparison *comparison = entry->comparison;

	array_each (finding, entry->blame->verdict == VERDICT_REGRESSED ? &comparison->regressions
									: &comparison->improvements)
		if (finding->blame == entry->blame)
			return &finding->cause;
	return NULL;
}

/* Code that has no lines is shown by its address. */
static void put_block(const struct entry *entry)
{
	const struct cause *cause = cause_of(entry);

	if (entry->blame->place.line.file || !cause || !part_of_cause(cause))
		return;
	put_plain(entry->out, "; most of it in the block at ");
	put_hex(entry->out,
		part_position_of(&entry->comparison->index, part_of_cause(cause)).address);
}

static void put_loop(const struct entry *entry)
{
	const struct cause *cause = cause_of(entry);
	struct part_position loop;

	if (!cause || !cause->loop)
		return;
	loop = part_position_of(&entry->comparison->index, cause->loop);
	put_plain(entry->out, "; the loop");
	if (loop.line.file) {
		put_plain(entry->out, " at ");
		put_line(entry, loop.own_line.file ? loop.own_line : loop.line);
	}
	put_format(entry->out, " went from %.1f to %.1f trips", cause->trips[BASE],
		   cause->trips[NEW]);
}

static void put_headline(const struct entry *entry)
{
	const struct blame *blame = entry->blame;
	bool is_rise = blame->verdict == VERDICT_REGRESSED;
	bool is_own = entry->comparison->index.subjects.items[blame->subject].object;

	if (is_own)
		put_place(entry);
	else
		put_plain(entry->out, "Code outside the program's own functions");
	if (is_own && blame->callee != KEY_NONE) {
		put_call(entry);
		put_known_callee(entry);
	} else {
		put_format(entry->out, " takes %s %s, ", is_rise ? "more" : "fewer",
			   metric_words(entry->comparison->blamed_metric));
		put_from_to(entry->out, blame->place.amounts);
	}
	if (blame->is_scaled && blame->place.amounts[BASE] > 0)
		put_plain(entry->out, " (for as many calls of it as now)");
	put_block(entry);
	put_loop(entry);
}

void put_blame_headline(const struct document *document, const struct comparison *comparison,
			const struct blame *blame)
{
	struct function_labels labels = { 0 };

	for (struct draft draft = draft_of(document, &labels); draft_next(&draft);)
		put_headline(&(struct entry){ .document = document,
					      .labels = &labels,
					      .comparison = comparison,
					      .blame = blame,
					      .out = document_bytes(document) });
	function_labels_free(&labels);
}

static void begin_detail(const struct entry *entry)
{
	put_plain(entry->out, entry->document->format == FORMAT_MARKDOWN ? "\n    - " : "\n   ");
}

/* Instructions that did not rise say as much as misses that did. */
static void put_evidence(const struct entry *entry)
{
	const struct blame *blame = entry->blame;

	for (enum metric metric = METRIC_INSTRUCTIONS; metric < METRIC_COUNT; metric++) {
		const double *values = blame->evidence[metric];
		double change = direction_of(blame->verdict) * change_of_values(values);

		if (metric == entry->comparison->blamed_metric ||
		    !(entry->comparison->evidence_metrics >> metric & 1) ||
		    (metric != METRIC_INSTRUCTIONS &&
		     (change <= NOTABLE_EVIDENCE || round(values[BASE]) == round(values[NEW]))))
			continue;
		put_format(entry->out, "; %s ", metric_words(metric));
		if (metric == METRIC_INSTRUCTIONS)
			put_change(entry->out, change_of_values(values));
		else
			put_from_to(entry->out, values);
	}
}

static void put_former_name(const struct entry *entry)
{
	const char *name = subject_name(entry->comparison, entry->blame->subject),
		   *former = subject_name(entry->comparison, entry->blame->former);

	if (strcmp(name_in_brief(name).text, name_in_brief(former).text) == 0) {
		put_plain(entry->out, ", which has a new signature,");
		return;
	}
	put_plain(entry->out, ", which was ");
	put_function(entry, former);
	put_plain(entry->out, ",");
}

static void put_measure(const struct entry *entry)
{
	const struct comparison *comparison = entry->comparison;
	const struct blame *blame = entry->blame;

	begin_detail(entry);
	put_subject(entry, blame->measured);
	if (blame->former != KEY_NONE && blame->measured == blame->subject)
		put_former_name(entry);
	if (comparison->index.subjects.items[blame->measured].object)
		put_plain(entry->out,
			  blame->includes_callees ? " with all that it calls" : " itself");
	if (blame->benchmark != KEY_NONE) {
		put_plain(entry->out, ", in one entry of ");
		put_name(entry->document, comparison->benchmarks.items[blame->benchmark].name);
	}
	put_format(entry->out, ": %s ", metric_words(comparison->blamed_metric));
	if (blame->difference.values[BASE] > 0) {
		put_change(entry->out, change_of_values(blame->difference.values));
		put_plain(entry->out, ", ");
	}
	put_from_to(entry->out, blame->difference.values);
	put_evidence(entry);
}

static void put_chain(const struct entry *entry)
{
	const struct blame *blame = entry->blame;
	size_t count = blame->chain.count,
	       first = blame->own_links - min_u64(blame->own_links, CALLERS_SHOWN + 1);

	if (count < 2)
		return;
	begin_detail(entry);
	put_plain(entry->out, first ? "... > " : "");
	for (size_t i = first; i < count; i++) {
		bool is_skipped = i + 1 >= blame->own_links + CALLEES_SHOWN && i + 1 < count;

		if (is_skipped) {
			put_plain(entry->out, i + 2 == count ? " > ..." : "");
			continue;
		}
		put_plain(entry->out, i > first ? " > " : "");
		put_subject(entry, blame->chain.items[i].subject);
		if (i + 1 < blame->own_links && blame->chain.items[i].line.file) {
			put_plain(entry->out, " at ");
			put_line(entry, blame->chain.items[i].line);
		}
	}
}

/* Starts a sentence of the entry's last line. */
static void begin_remark(const struct entry *entry, size_t *remarks, const char *words)
{
	if ((*remarks)++)
		put_plain(entry->out, " ");
	else
		begin_detail(entry);
	put_plain(entry->out, words);
}

static void end_names(const struct entry *entry, size_t count)
{
	if (count > OTHERS_NAMED)
		put_format(entry->out, " and %zu more", count - OTHERS_NAMED);
	put_plain(entry->out, count ? "." : "");
}

static bool explains(const struct entry *entry, uint32_t benchmark)
{
	array_each (other, &entry->comparison->blames)
		array_each (number, &other->benchmarks)
			if (other->leader == entry->blame->leader && *number == benchmark)
				return true;
	return false;
}

static void put_benchmarks(const struct entry *entry, size_t *remarks)
{
	size_t count = 0;

	for (uint32_t i = 0; i < entry->comparison->benchmarks.count; i++) {
		const struct benchmark *benchmark = &entry->comparison->benchmarks.items[i];

		if (!benchmark->verdict || !explains(entry, i) || count++ >= OTHERS_NAMED)
			continue;
		if (count == 1)
			begin_remark(entry, remarks, "Benchmarks: ");
		else
			put_plain(entry->out, ", ");
		put_name(entry->document, benchmark->name);
		put_plain(entry->out, " ");
		put_change(entry->out, change_of_values(benchmark->difference.values));
	}
	end_names(entry, count);
}

static void put_followers(const struct entry *entry, size_t *remarks)
{
	size_t count = 0;

	array_each (other, &entry->comparison->blames) {
		if (other == entry->blame || other->leader != entry->blame->leader ||
		    count++ >= OTHERS_NAMED)
			continue;
		if (count == 1)
			begin_remark(entry, remarks, "Also changed with it: ");
		else
			put_plain(entry->out, ", ");
		put_subject(entry, other->measured);
		if (other->place.line.file &&
		    !source_lines_match(other->place.line, entry->blame->place.line)) {
			put_plain(entry->out, " at ");
			put_line(entry, other->place.line);
		}
		put_plain(entry->out, " ");
		put_change(entry->out, change_of_values(other->difference.values));
	}
	end_names(entry, count);
}

static void put_remarks(const struct entry *entry)
{
	const struct blame *blame = entry->blame;
	size_t remarks = 0;

	put_benchmarks(entry, &remarks);
	if (blame->changed != KEY_NONE) {
		begin_remark(entry, &remarks, "Its code is the same, but that of ");
		put_subject(entry, blame->changed);
		put_plain(entry->out, " has changed");
		if (blame->edited.file) {
			put_plain(entry->out, ", most at ");
			put_line(entry, blame->edited);
		}
		put_plain(entry->out, ".");
	} else if (!blame->has_changed &&
		   entry->comparison->index.subjects.items[blame->subject].object) {
		begin_remark(entry, &remarks,
			     entry->comparison->has_callers
				     ? "Its code is the same, so look at what it is given."
				     : "Its code is the same, so it is called more or less often, "
				       "or given other work.");
	}
	put_followers(entry, &remarks);
}

static bool leads_entry(const struct comparison *comparison, size_t number, enum verdict verdict)
{
	return comparison->blames.items[number].leader == number &&
	       comparison->blames.items[number].verdict == verdict;
}

size_t count_blame_entries(const struct comparison *comparison, enum verdict verdict)
{
	size_t count = 0;

	for (size_t i = 0; i < comparison->blames.count; i++)
		count += leads_entry(comparison, i, verdict);
	return count;
}

void show_blame_entries(const struct document *document, struct function_labels *labels,
			const struct comparison *comparison, enum verdict verdict,
			struct index_range numbers)
{
	struct entry entry = { .document = document,
			       .labels = labels,
			       .comparison = comparison,
			       .out = document_bytes(document) };

	for (size_t i = 0, number = 0; i < comparison->blames.count && number < numbers.end; i++) {
		if (!leads_entry(comparison, i, verdict) || number++ < numbers.first)
			continue;
		entry.blame = &comparison->blames.items[i];
		if (document->format == FORMAT_MARKDOWN && number == numbers.first + 1)
			put_plain(entry.out, "\n");
		put_format(entry.out, "%zu. ", number);
		put_headline(&entry);
		put_measure(&entry);
		put_chain(&entry);
		put_remarks(&entry);
		put_plain(entry.out, "\n");
	}
}
