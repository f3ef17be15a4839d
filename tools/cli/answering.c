/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"

#include <string.h>
#include <sys/stat.h>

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

const struct option_spec function_option = {
	.name = "function",
	.value = "FUNCTION",
	.help = "the same as the first operand, for a name that a file has too",
};

struct document document_from(const struct options *options, enum output_format format)
{
	bool is_whole = option_given(options, &full_names_option);
	bool is_short = !option_given(options, &top_option) &&
			(format == FORMAT_TEXT || format == FORMAT_MARKDOWN);

	return (struct document){ .sink = results(),
				  .format = format,
				  .keeps_whole_names = is_whole,
				  .width = is_whole ? 0 : results_width(),
				  .top = is_short ? ROWS_FOR_PEOPLE
						  : option_number(options, &top_option) };
}

/* A program is no input, and may well have the name of one of its functions. */
static bool is_input(const char *operand)
{
	struct word name = word_of(operand);
	struct stat status;

	if (stat(operand, &status) == 0)
		return !S_ISREG(status.st_mode) || !(status.st_mode & S_IXUSR) ||
		       strpbrk(operand, "./");
	return word_is(name, "-") || word_take_suffix(&name, ".pebt") ||
	       word_take_suffix(&name, ".data");
}

/* Takes the operand that names a function out of the others. */
static const char *take_function(struct options *options)
{
	if (!option_value(options, &function_option)->spec ||
	    option_given(options, &function_option) || !options->operand_count)
		return option_text(options, &function_option);
	if (!is_input(*options->operands)) {
		options->operand_count--;
		return *options->operands++;
	}
	return is_input(options->operands[options->operand_count - 1])
		       ? NULL
		       : options->operands[--options->operand_count];
}

static enum output_format format_from(const struct options *options)
{
	array_each (value, &options->values)
		if (strcmp(value->spec->name, "format") == 0)
			return (enum output_format)value->number;
	return FORMAT_TEXT;
}

int answer_query(const struct options *options)
{
	struct options rest = *options;
	struct request request = { .options = &rest,
				   .function = take_function(&rest),
				   .document = document_from(options, format_from(options)) };
	struct pebt_error err;
	int status;

	heap_prefer_huge_pages();
	status = open_query(&rest, &request.query);
	if (status == STATUS_SUCCESS && options->answer(&request, &err) != 0)
		status = symbolizer_failed(query_symbolizer(request.query)) ? fail_for_memory()
									    : fail_with(&err);
	return close_query(request.query, status);
}
