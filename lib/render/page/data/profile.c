/* SPDX-License-Identifier: MIT */
/* All that a page holds of one build's traces. */
#include "analysis/samples/memory.h"
#include "analysis/samples/sharing.h"
#include "render/page/data/contents.h"
#include "render/page/data/parts.h"
#include "render/views/answers.h"
#include "render/views/view.h"
#include "table/table.h"

/* A page's memory tables: those of `pebt mem`, in each grouping. */

enum {
	PAGE_MEMORY_TABLES = MEMORY_BY_FIELD + 1
};

/* Zeroed, it is ready to join. */
struct page_memory {
	struct memory_report reports[PAGE_MEMORY_TABLES]; /* by grouping */
	struct sharing_report sharing;
};

/* A trace may touch as many cache lines as it has samples. */
enum {
	USUAL_ROWS = 2000
};

static const char *const groupings[PAGE_MEMORY_TABLES] = {
	[MEMORY_BY_INSTRUCTION] = "instruction",
	[MEMORY_BY_FUNCTION] = "function",
	[MEMORY_BY_LEVEL] = "level",
	[MEMORY_BY_PAGE] = "page",
	[MEMORY_BY_CACHE_LINE] = "cache-line",
	[MEMORY_BY_VARIABLE] = "variable",
	[MEMORY_BY_FIELD] = "field",
};

/* It must not move afterwards. */
static int page_memory_join(struct page_memory *memory, struct pebt_query *query,
			    struct pebt_error *err)
{
	int ret = sharing_report_join(&memory->sharing, query, err);

	for (enum memory_grouping by = 0; ret == 0 && by < COUNT_OF(groupings); by++) {
		memory->reports[by].grouping = by;
		ret = memory_report_join(&memory->reports[by], query, err);
	}
	return ret;
}

static struct document begin_table(struct parts *parts, size_t top)
{
	json_number(part_begin(parts), "top", top);
	return part_document(parts, "rows", top);
}

/* `ret` is what its view gave. */
static int end_table(struct parts *parts, const char *grouping, int ret)
{
	if (ret == 0)
		part_end(parts, "memory-%s", grouping);
	else
		part_drop(parts);
	return ret == NOTHING_TO_SHOW ? 0 : ret;
}

/* Writes a part for each table that has rows. `top` is 0 for the usual number of them. */
static int page_memory_put(struct page_memory *memory, struct parts *parts,
			   const struct pebt_query *query, size_t top, struct pebt_error *err)
{
	size_t rows = top ? top : USUAL_ROWS;
	struct document document = begin_table(parts, rows);
	int ret = end_table(parts, "sharing",
			    sharing_table_show(&document, query, &memory->sharing, err));

	for (size_t by = 0; ret == 0 && by < COUNT_OF(groupings); by++) {
		memory->reports[by].top = rows;
		document = begin_table(parts, rows);
		ret = end_table(parts, groupings[by],
				memory_table_show(&document, query, &memory->reports[by], err));
	}
	return ret;
}

static void page_memory_free(struct page_memory *memory)
{
	for (size_t by = 0; by < COUNT_OF(groupings); by++)
		memory_report_free(&memory->reports[by]);
	sharing_report_free(&memory->sharing);
}

struct profile {
	struct pebt_query *query;
	struct profile_options options;
	struct parts *parts;

	struct timeline timeline;
	struct findings findings; /* its sampled stacks serve the whole page */
	struct thread_stacks threads;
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

int profile_open(struct pebt_query *query, struct profile **result, struct pebt_error *err)
{
	struct profile *profile = *result = calloc(1, sizeof(*profile));
	int ret;

	if (!profile)
		return error_no_memory(err);
	profile->query = query;
	profile->places.symbolizer = query_symbolizer(query);
	profile->callers_notes =
		query_replace_notes(query, (struct notes){ .show = keep_note, .context = profile });
	query_describe_inputs(query);
	query_count_branches(query,
			     (struct counting_options){ .with_ranges = true, .with_bins = true });
	thread_stacks_follow(&profile->threads, &profile->findings.hot.stacks, query);
	ret = timeline_join(&profile->timeline, query, err);
	if (ret == 0)
		ret = findings_join(&profile->findings, query, err);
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

	overview_put(json, profile->query, &profile->timeline,
		     profile->findings.hot.stacks.without_period);
	json_number(json, "top", profile->options.top);
	json_open(json, "notes", '[');
	array_each (text, &profile->notes.strings)
		json_shown(json, NULL, *text);
	json_close(json, ']');
	places_put(&profile->places, json);
	part_end(profile->parts, "index");
}

static int put_parts(struct profile *profile, struct page_sources *sources, struct pebt_error *err)
{
	struct pebt_query *query = profile->query;
	struct places *places = &profile->places;
	struct parts *parts = profile->parts;
	int ret = profile->timeline.accesses ? page_memory_put(&profile->memory, parts, query,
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
	timeline_free(&profile->timeline);
	findings_free(&profile->findings);
	thread_stacks_free(&profile->threads);
	page_memory_free(&profile->memory);
	places_free(&profile->places);
	string_table_free(&profile->notes);
	free(profile);
}
