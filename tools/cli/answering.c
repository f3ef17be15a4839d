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

static int answer_about(const struct options *options, const char *function,
			enum output_format format,
			int (*answer)(const struct request *request, struct pebt_error *err))
{
	struct request request = { .options = options,
				   .function = function,
				   .document = document_from(options, format) };
	struct pebt_error err;
	int status;

	heap_prefer_huge_pages();
	status = open_query(options, &request.query);
	if (status == STATUS_SUCCESS && answer(&request, &err) != 0)
		status = symbolizer_failed(query_symbolizer(request.query)) ? fail_for_memory()
									    : fail_with(&err);
	return close_query(request.query, status);
}

int answer_query(const struct options *options, enum output_format format,
		 int (*answer)(const struct request *request, struct pebt_error *err))
{
	return answer_about(options, NULL, format, answer);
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

int answer_about_function(const struct options *options,
			  int (*answer)(const struct request *request, struct pebt_error *err))
{
	const char *function = option_text(options, &function_option);
	struct options rest = *options;

	if (!function && rest.operand_count && !is_input(*rest.operands)) {
		function = *rest.operands++;
		rest.operand_count--;
	} else if (!function && rest.operand_count &&
		   !is_input(rest.operands[rest.operand_count - 1])) {
		function = rest.operands[--rest.operand_count];
	}
	return answer_about(&rest, function,
			    (enum output_format)option_number(options, &table_format_option),
			    answer);
}
