/* SPDX-License-Identifier: MIT */
/* All that a page holds of one build's traces. */
#include "render/page/data/contents.h"
#include "render/page/data/memory.h"
#include "render/views/answers.h"

struct profile {
	struct pebt_query *query;
	struct profile_options options;
	struct parts *parts;

	struct event_survey survey;
	struct findings findings; /* its sampled stacks serve the whole page */
	struct thread_stacks threads;
	struct time_slices slices;
	struct page_memory memory;
	const struct block_counts *blocks;
	const struct loops *loops;
	struct places places;

	struct notes callers_notes;
	struct string_table notes;
};

/* Keeps each note once, since several analyses may give the same one. */
static void keep_note(void *context, const char *text)
{
	struct profile *profile = context;
	size_t known = profile->notes.strings.count;
	uint32_t number = string_table_add(&profile->notes, text);

	profile->notes.arena.failed |= number == KEY_NONE;
	if (number >= known)
		note(&profile->callers_notes, "%s", text);
}

static bool take_stack(void *context, const struct pebt_sample *sample, uint32_t stack,
		       struct sample_tally tally)
{
	struct profile *profile = context;
	uint32_t number = thread_stacks_add(&profile->threads, sample, stack, tally);

	return number != KEY_NONE && time_slices_add(&profile->slices, sample, number, tally);
}

int profile_open(struct pebt_query *query, struct compared_side compared, struct profile **result,
		 struct pebt_error *err)
{
	struct profile *profile = *result = calloc(1, sizeof(*profile));
	int ret;

	if (!profile)
		return error_no_memory(err);
	profile->query = query;
	profile->places.symbolizer = query_symbolizer(query);
	profile->places.compared = compared;
	profile->threads.splits_regions = compared.comparison;
	profile->callers_notes =
		query_replace_notes(query, (struct notes){ .show = keep_note, .context = profile });
	query_describe_inputs(query);
	query_count_branches(query,
			     (struct counting_options){ .with_ranges = true, .with_bins = true });
	query_give_every_sample(query);
	profile->findings.hot.stacks.follower =
		(struct stack_follower){ .take = take_stack, .context = profile };
	ret = event_survey_join(&profile->survey, query, err);
	if (ret == 0)
		ret = time_slices_join(&profile->slices, query, err);
	if (ret == 0)
		ret = findings_join(&profile->findings, query, err);
	/* Stalls bring the waits into the query, and a comparison would then judge them. */
	if (ret == 0 && !compared.comparison)
		ret = findings_join_stalls(&profile->findings, err);
	return ret < 0 ? ret : page_memory_join(&profile->memory, query, err);
}

static int analyse(struct profile *profile, struct pebt_error *err)
{
	struct hot_report *hot = &profile->findings.hot;
	int ret;

	profile->blocks = program_blocks(profile->query);
	profile->loops = program_loops(profile->query);
	if (!profile->loops)
		return error_no_memory(err);
	ret = findings_choose(&profile->findings, SUMMARY_ROWS, err);
	/* The page shows single instructions, which have caveats of their own. */
	hot->grouping = CODE_BY_INSTRUCTION;
	return ret < 0 ? ret : hot_report_rank(hot, err);
}

static void note_caveats(const struct profile *profile)
{
	const struct notes *notes = query_notes(profile->query);
	const struct hot_report *hot = &profile->findings.hot;

	note_artefacts(notes, query_counts(profile->query)->artefacts, "");
	note_blocks(notes, profile->blocks);
	note_sampling_caveats(hot, notes);
	note_unnamed_generated_code(notes, &hot->stacks);
	if (hot->stacks.tree.with_callers)
		note_missing_callers(notes, &hot->stacks);
}

static void put_index(struct profile *profile)
{
	struct json *json = part_begin(profile->parts);

	overview_put(json, profile->query, &profile->survey,
		     profile->findings.hot.stacks.without_period);
	json_number(json, "top", profile->options.top);
	json_open(json, "notes", '[');
	array_each (text, &profile->notes.strings)
		json_shown(json, NULL, *text);
	json_close(json, ']');
	places_put(&profile->places, json);
	if (profile->places.compared.comparison)
		compared_weights_put(json, profile->places.compared);
	part_end(profile->parts, "index");
}

static int put_parts(struct profile *profile, struct page_sources *sources, struct pebt_error *err)
{
	struct pebt_query *query = profile->query;
	struct places *places = &profile->places;
	struct parts *parts = profile->parts;
	int ret = profile->survey.has_accesses ? page_memory_put(&profile->memory, parts, query,
								 profile->options.top, err)
					       : 0;

	if (ret < 0)
		return ret;
	note_caveats(profile);
	if (branch_table_count(&query_counts(query)->branches)) {
		branches_put(parts, places, query);
		calls_put(parts, places, query);
	}
	if (profile->loops->all.count)
		loops_put(parts, places, profile->loops, &profile->findings.hot.stacks);
	samples_put(parts, places, &profile->findings.hot.stacks, &profile->threads);
	time_slices_finish(&profile->slices);
	if (profile->slices.all.count)
		times_put(parts, &profile->slices, &profile->threads);
	findings_put(parts, places, &profile->findings);
	code_put(parts, places, profile->blocks, profile->loops, profile->options.has_all_code);
	if (!profile->options.omits_source)
		sources_put(parts, places, sources);
	put_index(profile);
	return 0;
}

int profile_put(struct profile *profile, struct parts *parts, struct profile_options options,
		struct page_sources *sources, struct pebt_error *err)
{
	int ret;

	if (!query_samples(profile->query))
		return nothing_to_show(err, "%s: nothing to show: %s", query_name(profile->query),
				       query_why_empty(profile->query));
	profile->parts = parts;
	profile->options = options;
	ret = analyse(profile, err);
	if (ret == 0)
		ret = put_parts(profile, sources, err);
	parts->page->failed |= profile->notes.arena.failed;
	return ret;
}

void profile_close(struct profile *profile)
{
	if (!profile)
		return;
	query_replace_notes(profile->query, profile->callers_notes);
	event_survey_free(&profile->survey);
	time_slices_free(&profile->slices);
	findings_free(&profile->findings);
	thread_stacks_free(&profile->threads);
	page_memory_free(&profile->memory);
	places_free(&profile->places);
	string_table_free(&profile->notes);
	free(profile);
}
