/* SPDX-License-Identifier: MIT */
#include "cli/named_function.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/reading.h"
#include "query/function_search.h"

enum {
	MATCHES_NAMED = 3
};

#define FUNCTION_OPTION                                                                            \
	{                                                                                          \
		.name = "function", .value = "FUNCTION",                                           \
		.help = "the same as the first operand, for a name that a file has too"            \
	}

const struct option_spec function_option = FUNCTION_OPTION;
const struct option_spec selected_function_option = FUNCTION_OPTION;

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

const char *take_function(struct options *options)
{
	const struct option_value *value = option_value(options, &function_option);

	if (!value->spec)
		value = option_value(options, &selected_function_option);
	if (!value->spec || value->given || !options->operand_count)
		return value->text;
	/* With no other trace to read, it is a trace that is missing. */
	if (options->operand_count == 1 && !option_given(options, &files_from_option) &&
	    access(DEFAULT_TRACE, F_OK) != 0)
		return NULL;
	if (!is_input(*options->operands)) {
		options->operand_count--;
		return *options->operands++;
	}
	return is_input(options->operands[options->operand_count - 1])
		       ? NULL
		       : options->operands[--options->operand_count];
}

static void put_matches(struct buffer *out, const struct pebt_query *query,
			const struct string_table *names)
{
	struct symbolizer *symbolizer = query_symbolizer(query);

	array_each (name, &names->strings)
		function_labels_add(&symbolizer->labels, *name);
	for (size_t i = 0; i < min_u64(names->strings.count, MATCHES_NAMED); i++)
		put_format(out, "%s'%s'", i ? ", " : "",
			   symbolizer_label(symbolizer, names->strings.items[i]));
	if (names->strings.count > MATCHES_NAMED)
		put_format(out, " and %zu more", names->strings.count - MATCHES_NAMED);
}

/* Appends the labels of those that match, and gives how many they are. */
static size_t find_matches(struct buffer *labels, const struct pebt_query *query,
			   const char *pattern)
{
	struct string_table names = { 0 };
	size_t count;

	labels->failed |= !query_list_functions(query, pattern, &names);
	put_matches(labels, query, &names);
	query_symbolizer(query)->arena.failed |= labels->failed;
	count = names.strings.count;
	string_table_free(&names);
	return count;
}

void note_matches(const struct pebt_query *query, const char *pattern)
{
	struct buffer labels = { 0 };
	size_t count = pattern ? find_matches(&labels, query, pattern) : 1;
	struct pebt_error err = { 0 };

	if (count > 1)
		note(&console_notes, "'%s' matches %zu functions, and takes them all: %s", pattern,
		     count, buffer_text(&labels));
	buffer_free(&labels);
	if (pattern == query_selected_function(query))
		explain_no_match(query, pattern, &err);
	if (*err.text)
		note(&console_notes, "%s", err.text);
}

void explain_no_match(const struct pebt_query *query, const char *pattern, struct pebt_error *err)
{
	struct buffer glob = { 0 }, labels = { 0 };

	if (!pattern || query_knows_function(query, pattern))
		return;
	/* Most often a namespace or a package was left out. */
	put_format(&glob, "*[:.]%s", pattern);
	buffer_put_string(&glob, "");
	if (glob.failed || !query_knows_function(query, (const char *)glob.data) ||
	    !find_matches(&labels, query, (const char *)glob.data))
		error_format(err, PEBT_EINVAL,
			     "%s: no function matches '%s'; `pebt hot` names those that ran",
			     query_name(query), pattern);
	else
		error_format(err, PEBT_EINVAL, "%s: no function matches '%s'; there is %s",
			     query_name(query), pattern, buffer_text(&labels));
	buffer_free(&glob);
	buffer_free(&labels);
}
