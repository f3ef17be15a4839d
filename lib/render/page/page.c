/* SPDX-License-Identifier: MIT */

#include "render/page/page.h"

#include "base/string_table.h"
#include "render/page/charts.h"
#include "render/page/listings.h"
#include "render/text/prose.h"
#include "render/views/branches_table.h"
#include "render/views/diff_text.h"
#include "render/views/hot_table.h"
#include "render/views/info_text.h"
#include "render/views/memory_table.h"

/* The build generates these from page.css and page.js. */
static const char style[] = {
#include "lib/render/page/page.css.inc"
};
static const char script[] = {
#include "lib/render/page/page.js.inc"
};

/* In the order of the page. */
enum section {
	SECTION_QUALITY,
	SECTION_COMPARISON,
	SECTION_TIMELINE,
	SECTION_FUNCTIONS,
	SECTION_BRANCHES,
	SECTION_INSTRUCTIONS,
	SECTION_MEMORY,
	SECTION_CODE,
	SECTION_TRACE,
	SECTION_COUNT
};

static const char *const titles[SECTION_COUNT] = {
	[SECTION_QUALITY] = "Data quality", [SECTION_COMPARISON] = "Comparison",
	[SECTION_TIMELINE] = "Timeline",    [SECTION_FUNCTIONS] = "Functions",
	[SECTION_BRANCHES] = "Branches",    [SECTION_INSTRUCTIONS] = "Instructions",
	[SECTION_MEMORY] = "Memory",        [SECTION_CODE] = "Code",
	[SECTION_TRACE] = "Trace and CPU",
};

struct page {
	struct pebt_query *query;
	struct timeline timeline;
	struct hot_report hot;
	struct memory_report memory;

	struct sink sinks[SECTION_COUNT];
	struct document sections[SECTION_COUNT];
	struct key_table functions;
	struct notes callers_notes;
	struct string_table notes;
};

/* Keeps each note once, since several views may give the same one. */
static void keep_note(void *context, const char *text)
{
	struct page *page = context;
	size_t known = page->notes.strings.count;
	uint32_t number = string_table_add(&page->notes, text);

	page->sinks[SECTION_QUALITY].bytes.failed |= number == KEY_NONE;
	if (number >= known)
		note(&page->callers_notes, "%s", text);
}

static int read_inputs(struct page *page, struct pebt_error *err)
{
	struct pebt_query *query = page->query;
	int ret = timeline_join(&page->timeline, query, err);

	query_describe_inputs(query);
	query_count_branches(query,
			     (struct counting_options){ .with_ranges = true, .with_bins = true });
	if (ret == 0)
		ret = sampled_stacks_join(&page->hot.stacks, query, err);
	if (ret == 0)
		ret = memory_report_join(&page->memory, query, err);
	if (ret == 0)
		ret = pebt_query_run(query, err);
	if (ret >= 0 && !query->samples)
		return nothing_to_show(err, "%s: nothing to show: %s", query->name,
				       query_why_empty(query));
	return ret < 0 ? ret : 0;
}

static int show_view(struct page *page, enum section section, struct pebt_error *err)
{
	const struct document *document = &page->sections[section];
	struct pebt_query *query = page->query;

	switch (section) {
	case SECTION_CODE:
		return query->entries ? listings_show(document, query, err) : 0;
	case SECTION_BRANCHES:
		return query->entries ? branches_table_show(
						document, query,
						(struct branch_report){ .grouping = BY_BRANCH,
									.order = ORDER_WEIGHT },
						err)
				      : 0;
	case SECTION_MEMORY:
		return page->timeline.accesses
			       ? memory_table_show(document, query, &page->memory, err)
			       : 0;
	default:
		page->hot.grouping =
			section == SECTION_FUNCTIONS ? CODE_BY_FUNCTION : CODE_BY_INSTRUCTION;
		return hot_table_show(document, query, &page->hot, err);
	}
}

/* A section that has nothing to show is left out, and the notes say why. */
static int show_views(struct page *page, struct pebt_error *err)
{
	/* The code comes first, so that the tables can link to it. */
	static const enum section order[] = { SECTION_CODE, SECTION_BRANCHES, SECTION_FUNCTIONS,
					      SECTION_INSTRUCTIONS, SECTION_MEMORY };

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		struct pebt_error problem;
		int ret = show_view(page, order[i], &problem);

		if (ret < 0)
			return error_copy(err, &problem);
		if (ret == NOTHING_TO_SHOW)
			keep_note(page, problem.text);
	}
	return 0;
}

static void show_trace(struct buffer *out, const struct pebt_query *query)
{
	size_t start;

	put_plain(out, query_has_selection(query)
			       ? "<p>The whole trace, whatever the selection.</p><pre>"
			       : "<pre>");
	start = out->size;
	info_text_show(out, query);
	escape_as_html(out, start);
	put_plain(out, "</pre>\n");
}

static void put_origin(struct buffer *out, const struct pebt_query *query)
{
	const struct catalog *catalog = &query->inputs.catalog;
	const struct scan_filter *filter = query->inputs.settings.filter;
	size_t selected = 0;

	for (uint32_t number = 0; number < catalog->recordings.count; number++) {
		const struct pebt_recording *recording = catalog_recording(catalog, number);

		if ((!filter || filter->wants_recording(filter->context, recording->id)) &&
		    !selected++)
			put_html(out,
				 recording->cpu->brand ? recording->cpu->brand : "an unknown CPU");
	}
	put_plain(out, selected > 1 ? " and other recordings" : "");
}

static void show_quality(const struct page *page, bool is_damaged)
{
	const struct document *document = &page->sections[SECTION_QUALITY];
	const struct totals *totals = &page->query->overview.totals;
	struct buffer *out = begin_paragraph(document);

	put_plain(out, "The page shows ");
	put_grouped(out, page->query->samples);
	put_plain(out, " of ");
	put_count(out, totals->samples, "sample", "samples");
	put_plain(out, ", from ");
	put_origin(out, page->query);
	put_plain(out, ". The recorder lost ");
	put_count(out, saturating_add(totals->lost_records, totals->lost_samples), "record",
		  "records");
	put_plain(out, ", and was throttled ");
	put_count(out, totals->throttles, "time.", "times.");
	end_paragraph(document);
	if (is_damaged)
		put_plain(out, "<p class=\"verdict bad\">An input was cut short or damaged.</p>\n");
	put_list(document, page->notes.strings.items, page->notes.strings.count);
}

static void put_head(struct buffer *out, const struct pebt_query *query)
{
	put_plain(out, "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
		       "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		       "img-src data:; "
		       "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		       "<meta name=viewport content=\"width=device-width\"><link rel=icon "
		       "href=\"data:,\">\n"
		       "<title>pebt: ");
	put_html(out, query->name);
	put_format(out, "</title>\n<style>\n%s</style>\n", style);
	put_plain(out, "<svg width=0 height=0 style=position:absolute><marker id=arrow viewBox=\"0 "
		       "0 8 8\" refX=7 refY=4 "
		       "markerUnits=userSpaceOnUse markerWidth=9 markerHeight=9 orient=auto><path "
		       "d=\"M0 0L8 4L0 8z\"/></marker></svg>\n");
}

static void put_page(struct buffer *out, const struct page *page)
{
	const struct pebt_query *query = page->query;

	put_head(out, query);
	put_plain(out, "<nav><b>pebt</b>");
	for (enum section section = 0; section < SECTION_COUNT; section++)
		if (page->sinks[section].bytes.size)
			put_format(out, "<a href=#s%d>%s</a>", section, titles[section]);
	put_plain(out, "</nav>\n<main><h1>");
	put_html(out, *query->paths.items);
	if (query->paths.count > 1)
		put_format(out, " and %zu more", query->paths.count - 1);
	put_plain(out, "</h1>\n");
	for (enum section section = 0; section < SECTION_COUNT; section++) {
		const struct buffer *text = &page->sinks[section].bytes;

		out->failed |= text->failed;
		if (!text->size)
			continue;
		put_format(out, "<section id=s%d><h2>%s</h2>\n", section, titles[section]);
		buffer_put(out, text->data, text->size);
		put_plain(out, "</section>\n");
	}
	put_format(out, "</main>\n<script>\n%s</script>\n</html>\n", script);
}

static void free_page(struct page *page)
{
	timeline_free(&page->timeline);
	hot_report_free(&page->hot);
	memory_report_free(&page->memory);
	for (enum section section = 0; section < SECTION_COUNT; section++)
		sink_close(&page->sinks[section]);
	key_table_free(&page->functions);
	string_table_free(&page->notes);
}

int page_show(struct buffer *out, const struct page_request *request, struct pebt_error *err)
{
	struct pebt_query *query = request->query;
	struct page page = { .query = query,
			     .hot.top = request->top,
			     .memory.top = request->top,
			     .callers_notes = query->notes };
	int ret = query_prepare(query, INPUTS_UNITED, err);

	for (enum section section = 0; section < SECTION_COUNT; section++)
		page.sections[section] =
			(struct document){ .sink = &page.sinks[section],
					   .format = FORMAT_HTML,
					   .top = request->top,
					   .keeps_whole_names = query->symbolizer.keeps_whole_names,
					   .listed_functions = &page.functions };
	query->notes = (struct notes){ .show = keep_note, .context = &page };
	if (ret == 0 && (ret = read_inputs(&page, err)) == 0)
		ret = show_views(&page, err);
	if (ret == 0) {
		if (request->comparison)
			diff_text_show(&page.sections[SECTION_COMPARISON], request->comparison);
		charts_show_timelines(&page.sections[SECTION_TIMELINE], &page.timeline);
		show_trace(&page.sinks[SECTION_TRACE].bytes, query);
		show_quality(&page, query->inputs.damaged || request->comparison_is_damaged);
		put_page(out, &page);
	}
	query->notes = page.callers_notes;
	free_page(&page);
	return ret;
}
