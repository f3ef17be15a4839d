/* SPDX-License-Identifier: MIT */
#include "report.h"

#include <sys/stat.h>

#include "analysis/sampled_ips.h"
#include "base/error.h"
#include "commands.h"
#include "diff.h"
#include "info.h"
#include "prose.h"
#include "writing.h"

enum {
	DEFAULT_ROWS = 200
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
	"Data quality", "Comparison", "Timeline", "Functions",     "Branches",
	"Instructions", "Memory",     "Code",     "Trace and CPU",
};

struct page {
	struct query *query;
	struct option_value values[OPTION_COUNT]; /* as the sections' commands are to see them */
	struct buffer sections[SECTION_COUNT];
	struct string_table notes;
	struct key_table functions;
	bool has_failed;
};

/* Moves the results so far. */
static void end_section(struct page *page, enum section section)
{
	page->sections[section] = *results();
	*results() = (struct buffer){ 0 };
}

/* A section that has nothing to show is left out, and the notes say why. */
static void add_view(struct page *page, enum section section, int (*answer)(struct query *query))
{
	int status = page->has_failed ? STATUS_FAILURE : query_again(page->query, answer);

	if (status == STATUS_SUCCESS)
		end_section(page, section);
	page->has_failed = status != STATUS_SUCCESS && status != STATUS_EMPTY;
	results()->size = 0;
}

static int add_overview(struct page *page, struct totals *totals)
{
	struct inputs *inputs = &page->query->reading.inputs, whole;
	struct overview overview = { 0 };
	struct pebt_error err;
	int ret = inputs_spool(inputs, &err);
	size_t start;

	/* Importing may make notes on another thread, so they are kept only from here on. */
	console_keep_notes(&page->notes);
	whole = inputs_again(inputs);
	if (ret == 0 && (ret = overview_read(&overview, &whole, &err)) == 0) {
		put_plain(results(),
			  inputs->settings.filter
				  ? "<p>The whole trace, whatever the selection.</p><pre>"
				  : "<pre>");
		start = results()->size;
		info_print_text(&overview, &whole);
		escape_results_as_html(start);
		put_plain(results(), "</pre>\n");
		end_section(page, SECTION_TRACE);
		*totals = overview.totals;
	}
	overview_free(&overview);
	inputs_close(&whole);
	return ret < 0 ? fail_with(&err) : STATUS_SUCCESS;
}

static void add_quality(struct page *page, const struct totals *totals, uint64_t used)
{
	const struct catalog *catalog = &page->query->reading.inputs.catalog;
	const char *brand = catalog_recording(catalog, 0)->cpu->brand;
	struct buffer *out = begin_paragraph(FORMAT_HTML);

	put_plain(out, "The page shows ");
	put_grouped(out, used);
	put_plain(out, " of ");
	put_count(out, totals->samples, "sample", "samples");
	put_plain(out, ", from ");
	put_html(out, brand ? brand : "an unknown CPU");
	put_plain(out, catalog->recordings.count > 1 ? " and other recordings" : "");
	put_plain(out, ". The recorder lost ");
	put_count(out, saturating_add(totals->lost_records, totals->lost_samples), "record",
		  "records");
	put_plain(out, ", and was throttled ");
	put_count(out, totals->throttles, "time.", "times.");
	end_paragraph(FORMAT_HTML);
	if (page->query->reading.inputs.damaged)
		put_plain(out, "<p class=\"verdict bad\">An input was cut short or damaged.</p>\n");
	put_list(FORMAT_HTML, page->notes.strings.items, page->notes.strings.count);
	end_section(page, SECTION_QUALITY);
}

static void add_views(struct page *page, const struct timeline *timeline)
{
	report_timelines(timeline);
	end_section(page, SECTION_TIMELINE);
	/* The code comes first, so that the tables can link to it. */
	if (timeline->entries) {
		add_view(page, SECTION_CODE, report_code);
		add_view(page, SECTION_BRANCHES, show_branches);
	}
	add_view(page, SECTION_FUNCTIONS, show_hot);
	page->values[OPTION_HOT_GROUPING].number = CODE_BY_INSTRUCTION;
	add_view(page, SECTION_INSTRUCTIONS, show_hot);
	if (timeline->accesses)
		add_view(page, SECTION_MEMORY, show_memory);
}

static void put_head(const struct query *query)
{
	struct buffer *out = results();

	put_plain(out, "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
		       "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		       "img-src data:; "
		       "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		       "<meta name=viewport content=\"width=device-width\"><link rel=icon "
		       "href=\"data:,\">\n"
		       "<title>pebt: ");
	put_html(out, query->name);
	put_format(out, "</title>\n<style>\n%s</style>\n", report_style);
	put_plain(out, "<svg width=0 height=0 style=position:absolute><marker id=arrow viewBox=\"0 "
		       "0 8 8\" refX=7 refY=4 "
		       "markerUnits=userSpaceOnUse markerWidth=9 markerHeight=9 orient=auto><path "
		       "d=\"M0 0L8 4L0 8z\"/></marker></svg>\n");
}

static void put_page(const struct page *page)
{
	const struct reading *reading = &page->query->reading;
	struct buffer *out = results();

	put_head(page->query);
	put_plain(out, "<nav><b>pebt</b>");
	for (enum section section = 0; section < SECTION_COUNT; section++)
		if (page->sections[section].size)
			put_format(out, "<a href=#s%d>%s</a>", section, titles[section]);
	put_plain(out, "</nav>\n<main><h1>");
	put_html(out, *reading->paths.items);
	if (reading->paths.count > 1)
		put_format(out, " and %zu more", reading->paths.count - 1);
	put_plain(out, "</h1>\n");
	for (enum section section = 0; section < SECTION_COUNT; section++) {
		const struct buffer *text = &page->sections[section];

		out->failed |= text->failed;
		if (!text->size)
			continue;
		put_format(out, "<section id=s%d><h2>%s</h2>\n", section, titles[section]);
		buffer_put(out, text->data, text->size);
		put_plain(out, "</section>\n");
	}
	put_format(out, "</main>\n<script>\n%s</script>\n</html>\n", report_script);
}

static int make_page(struct page *page)
{
	struct query *query = page->query;
	struct timeline timeline = { 0 };
	struct totals totals = { 0 };
	struct pebt_error err;
	int status = add_overview(page, &totals);

	if (status == STATUS_SUCCESS && timeline_read(&timeline, &query->reading.inputs, &err) < 0)
		status = fail_with(&err);
	if (status == STATUS_SUCCESS && !timeline.samples)
		status = fail("%s: nothing to show: %s", query->name, query_why_empty(query));
	if (status == STATUS_SUCCESS) {
		add_views(page, &timeline);
		add_quality(page, &totals, timeline.samples);
	}
	console_keep_notes(NULL);
	timeline_free(&timeline);
	return page->has_failed ? STATUS_FAILURE : status;
}

static int add_comparison(struct page *page)
{
	struct diff diff = { 0 };
	int status = diff_open(&diff, page->query->options);

	if (status == STATUS_SUCCESS) {
		diff_print(&diff.comparison, FORMAT_HTML, page->query->top);
		end_section(page, SECTION_COMPARISON);
	}
	status = diff_close(&diff, status);
	page->query->reading.inputs.damaged |= status == STATUS_DAMAGED;
	return status == STATUS_DAMAGED ? STATUS_SUCCESS : status;
}

static int write_page(const struct page *page, const char *path)
{
	const struct reading *reading = &page->query->reading;
	struct buffer *text = results();
	struct output output = { 0 };
	struct pebt_error err;
	int ret;

	put_page(page);
	ret = text->failed ? error_no_memory(&err)
			   : open_derived(&output, path, page->query->options, reading->paths.items,
					  reading->paths.count, &err);
	if (ret == 0)
		ret = output_write(&output, text->data, text->size, &err);
	if (ret == 0)
		ret = output_commit(&output, &err);
	output_close(&output);
	if (ret < 0)
		return fail_with(&err);
	note(&console_notes, "wrote a page of %zu bytes to %s", text->size,
	     strcmp(path, "-") ? path : "standard output");
	return STATUS_SUCCESS;
}

static int answer(struct query *query)
{
	const struct option_value *values = query->values, *bases = &values[OPTION_BASE];
	const char *path = values[OPTION_PAGE].given ? values[OPTION_PAGE].text : DEFAULT_PAGE;
	const struct reading *reading = &query->reading;
	struct page page = { query };
	struct pebt_error err;
	int status = STATUS_SUCCESS;

	if (check_output(path, reading->paths.items, reading->paths.count, &reading->search, &err) <
		    0 ||
	    check_output(path, (char *const *)bases->all.items, bases->all.count, &reading->search,
			 &err) < 0)
		return fail_with(&err);
	memcpy(page.values, values, sizeof(page.values));
	query->values = page.values;
	query->format = FORMAT_HTML;
	query->top = values[OPTION_TOP].given ? values[OPTION_TOP].number : DEFAULT_ROWS;
	query->listed_functions = &page.functions;
	results_hold(true);
	if (bases->given)
		status = add_comparison(&page);
	if (status == STATUS_SUCCESS)
		status = make_page(&page);
	if (status == STATUS_SUCCESS)
		status = write_page(&page, path);
	buffer_clear(results());
	results_hold(false);
	query->values = values;
	query->listed_functions = NULL;
	for (enum section section = 0; section < SECTION_COUNT; section++)
		buffer_free(&page.sections[section]);
	string_table_free(&page.notes);
	key_table_free(&page.functions);
	return status;
}

static bool is_pipe(const char *path)
{
	struct stat status;

	return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

/* The page is of the new runs, however they are named. */
static int run(const struct options *options)
{
	static char default_trace[] = DEFAULT_TRACE, *const default_operands[] = { default_trace,
										   NULL };
	static const enum option_id for_comparing[] = { OPTION_NEW, OPTION_THRESHOLD, OPTION_METRIC,
							OPTION_RENAME };
	const struct option_value *values = options->values, *news = &values[OPTION_NEW];
	struct options settled = *options;

	for (size_t i = 0; i < COUNT_OF(for_comparing); i++)
		if (values[for_comparing[i]].given && !values[OPTION_BASE].given)
			return usage_error("report", "--%s needs --base",
					   option_name(for_comparing[i]));
	if (values[OPTION_BASE].all.count > 1 && !news->given && !options->operand_count)
		return usage_error("report", "all the traces after --base are the base's; name the "
					     "new ones after --new");
	if (values[OPTION_BASE].given && !options->operand_count) {
		settled.operands = news->given ? (char *const *)news->all.items : default_operands;
		settled.operand_count = news->given ? news->all.count : 1;
		settled.values[OPTION_NEW] = (struct option_value){ 0 };
	}
	for (size_t i = 0; values[OPTION_BASE].given && i < settled.operand_count; i++)
		if (is_pipe(settled.operands[i]))
			return usage_error("report", "with --base, the new traces are read twice, "
						     "so they cannot come from a pipe");
	return query_run(&settled, answer);
}

const struct command report_command = {
	.name = "report",
	.operands = "[TRACE...]",
	.summary = "Write one HTML page to look at, which works offline",
	.example = "pebt report new.pebt --base old.pebt -o report.html",
	.options = (const enum option_id[]){ OPTION_PAGE, DIFF_OPTIONS, OPTION_TOP, OPTION_BINARY,
					     OPTION_SYSROOT, 0 },
	.selects = true,
	.run = run,
};
