/* SPDX-License-Identifier: MIT */
#include "base/text.h"
#include "cli/answering.h"
#include "cli/comparing.h"
#include "cli/heap.h"
#include "cli/histories.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "render/page/page.h"

#define DEFAULT_PAGE "report.html"

static const struct option_spec page_option = {
	.name = "output",
	.letter = 'o',
	.value = "FILE",
	.help = "the page to write (default " DEFAULT_PAGE "; - is standard output)",
};

static const struct option_spec all_code_option = {
	.name = "all-code",
	.help = "list every function whole, however large the page gets",
};

static const struct option_spec no_source_option = {
	.name = "no-source",
	.help = "leave the text of source files out of the page",
};

static const struct option_spec history_option = {
	.name = "history",
	.value = "TRACE...",
	.help = "also plot each benchmark over these traces; with no other input, the rest of the "
		"page is of the newest",
	.takes_operands = true,
	.names_inputs = true,
};

static const char *page_path(const struct options *options)
{
	return option_given(options, &page_option) ? option_text(options, &page_option)
						   : DEFAULT_PAGE;
}

static int check_page_path(const struct options *options, const struct pebt_query *query,
			   struct pebt_error *err)
{
	int ret = check_output(page_path(options), query_paths(query).items,
			       query_paths(query).count, query_search(query), err);

	for (const struct option_spec *const *spec = OPTION_LIST(&base_option, &history_option);
	     ret == 0 && *spec; spec++) {
		const struct option_value *traces = option_value(options, *spec);

		ret = check_output(page_path(options), (char *const *)traces->all.items,
				   traces->all.count, query_search(query), err);
	}
	return ret;
}

static void note_page(const char *path, uint64_t bytes)
{
	struct buffer size = { 0 };

	put_count(&size, bytes, "byte", "bytes");
	note(&console_notes, "wrote a page of %s to %s", buffer_text(&size),
	     strcmp(path, "-") ? path : "standard output");
	buffer_free(&size);
}

static int write_page(const struct options *options, const struct page_request *request,
		      struct pebt_error *err)
{
	const struct pebt_query *query = request->query;
	const char *path = page_path(options);
	struct sink sink = { 0 };
	size_t sources;
	int ret = page_show(&sink.bytes, request, &sources, err);

	if (ret == 0)
		ret = open_derived(&sink.output, path, options, query_paths(query).items,
				   query_paths(query).count, err);
	if (ret == 0 && (ret = sink_finish(&sink, err)) == 0)
		note_page(path, sink_offset(&sink));
	if (ret == 0 && sources)
		note(&console_notes,
		     "it quotes lines of %zu source %s, which --no-source leaves out", sources,
		     sources == 1 ? "file" : "files");
	sink_close(&sink);
	return ret;
}

static int report_on(const struct options *options, struct pebt_query *query,
		     struct comparison *comparison, const struct history *history)
{
	const struct page_request request = {
		.query = query,
		.comparison = comparison,
		.history = history->series.count ? history : NULL,
		.options = { .top = option_number(options, &top_option),
			     .has_all_code = option_given(options, &all_code_option),
			     .omits_source = option_given(options, &no_source_option) },
	};
	struct pebt_error err;

	return check_page_path(options, query, &err) < 0 || write_page(options, &request, &err) != 0
		       ? fail_with(&err)
		       : STATUS_SUCCESS;
}

static int check_usage(const struct options *options)
{
	if (option_given(options, &new_option) && !option_given(options, &base_option))
		return usage_error("report", "--new needs --base");
	for (const struct option_spec *const *spec = OPTION_LIST(DIFF_OPTIONS); *spec; spec++)
		if (option_given(options, *spec) && !option_given(options, &base_option) &&
		    !option_given(options, &history_option))
			return usage_error("report", "--%s needs --base or --history",
					   (*spec)->name);
	if (option_value(options, &base_option)->all.count > 1 &&
	    !option_given(options, &new_option) && !options->operand_count)
		return usage_error("report", "all the traces after --base are the base's; name the "
					     "new ones after --new");
	return STATUS_SUCCESS;
}

static int report_with(const struct options *options, const struct history *history)
{
	struct comparison comparison = { 0 };
	struct pebt_query *query;
	int status;

	heap_prefer_huge_pages();
	if (option_given(options, &base_option)) {
		status = open_comparison(options, &comparison);
		if (status == STATUS_SUCCESS)
			status = report_on(options, comparison.queries[NEW], &comparison, history);
		return close_comparison(&comparison, status);
	}
	if (history->traces.count && !options->operand_count &&
	    !option_given(options, &files_from_option))
		status = open_query_of(options,
				       &history->traces.items[history->traces.count - 1].path, 1,
				       NULL, &query);
	else
		status = open_query(options, &query);
	return close_query(query, status ? status : report_on(options, query, NULL, history));
}

static int run(const struct options *options)
{
	const struct option_value *traces = option_value(options, &history_option);
	const struct history_request request = { .options = options,
						 .paths = traces->all.items,
						 .path_count = traces->all.count };
	struct history history = { 0 };
	int status = check_usage(options);

	if (status == STATUS_SUCCESS && traces->given)
		status = make_history(&request, &history);
	if (status_is_usable(status))
		status = status_after(status, report_with(options, &history));
	history_free(&history);
	return status;
}

const struct command report_command = {
	.name = "report",
	.operands = "[TRACE...]",
	.summary = "Write a viewer of the trace: one HTML page, which works offline",
	.example = "pebt report new.pebt --base old.pebt -o report.html",
	.options =
		OPTION_LIST(&page_option, DIFF_OPTIONS, &history_option, &top_option,
			    &all_code_option, &no_source_option, &arguments_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
};
