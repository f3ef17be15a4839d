/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"

#include <string.h>

#include "cli/finding.h"
#include "cli/heap.h"

enum {
	ROWS_FOR_PEOPLE = 20
};

const struct option_spec top_option = {
	.name = "top",
	.value = "N",
	.help = "rows to show; 0 is all (default 20 for text and Markdown, else all)",
	.most = UINT32_MAX,
};

const struct option_spec table_format_option = {
	.name = "format",
	CHOICES([FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"),
	.help = "the form of the table (default text)",
};

const struct option_spec text_or_json_option = {
	.name = "format",
	CHOICES([FORMAT_TEXT] = "text", [FORMAT_JSON] = "json"),
	.help = "the form of the output (default text)",
};

const struct option_spec annotate_option = {
	.name = "annotate",
	.value = "FUNCTION",
	.help = "disassemble this function",
};

/* NULL if the command writes only files and other tools' formats. */
static const struct option_value *format_value(const struct options *options)
{
	array_each (value, &options->values)
		if (strcmp(value->spec->name, "format") == 0)
			return value;
	return NULL;
}

static enum output_format format_from(const struct options *options)
{
	return format_value(options) ? (enum output_format)format_value(options)->number
				     : FORMAT_TEXT;
}

static bool is_screen(const struct options *options, enum output_format format)
{
	return format == FORMAT_TEXT && format_value(options) && !options->prints_stream;
}

struct document document_from(const struct options *options, enum output_format format)
{
	bool is_whole = option_given(options, &full_names_option);
	bool is_short = !option_given(options, &top_option) &&
			(format == FORMAT_TEXT || format == FORMAT_MARKDOWN);
	struct document document =
		is_screen(options, format)
			? results_begin_screen(!is_whole)
			: (struct document){ .sink = results(), .format = format };

	document.keeps_whole_names = is_whole;
	document.top = is_short ? ROWS_FOR_PEOPLE : option_number(options, &top_option);
	return document;
}

static int select_function(const struct request *request, bool with_callees)
{
	if (!request->function || !option_value(request->options, &selected_function_option)->spec)
		return STATUS_SUCCESS;
	if (query_selection(request->query)
		    ->criteria[with_callees ? SELECT_UNDER : SELECT_SYMBOL]
		    .items.count ||
	    option_given(request->options, &annotate_option))
		return usage_error(request->options->command,
				   "'%s' is no trace, and an option has named a function already",
				   request->function);
	return query_select_function(request->query, request->function, with_callees)
		       ? STATUS_SUCCESS
		       : fail_for_memory();
}

static int answer(const struct request *request, bool with_callees)
{
	struct pebt_query *query = request->query;
	const char *function = option_text(request->options, &annotate_option);
	struct pebt_error err;
	int ret = select_function(request, with_callees);

	if (ret != STATUS_SUCCESS)
		return ret;
	if (!function && (with_callees || option_value(request->options, &function_option)->spec))
		function = request->function;
	if (!function)
		function = query_selected_function(query);
	query_omit_notes(query,
			 (struct omitted_notes){
				 .of_unknown_function =
					 function && function == query_selected_function(query),
				 .of_modelled_mispredicts =
					 is_screen(request->options, request->document.format) });
	ret = request->options->answer(request, &err);
	if (ret == 0)
		note_matches(query, function);
	else if (ret == NOTHING_TO_SHOW)
		explain_no_match(query, function, &err);
	if (ret == 0)
		return STATUS_SUCCESS;
	return symbolizer_failed(query_symbolizer(query)) ? fail_for_memory() : fail_with(&err);
}

int answer_query_of(const struct options *options, bool with_callees)
{
	struct options rest = *options;
	struct request request = { .options = &rest,
				   .function = take_function(&rest),
				   .document = document_from(options, format_from(options)) };
	int status;

	heap_prefer_huge_pages();
	status = open_query(&rest, &request.query);
	if (status == STATUS_SUCCESS)
		status = answer(&request, with_callees);
	return close_query(request.query, status);
}

int answer_query(const struct options *options)
{
	return answer_query_of(options, false);
}
