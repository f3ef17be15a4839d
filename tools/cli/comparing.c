/* SPDX-License-Identifier: MIT */
#include "cli/comparing.h"

#include "base/error.h"
#include "base/input.h"
#include "base/words.h"

enum {
	DEFAULT_THRESHOLD = 5,
	PARTS_OF_A_PERCENT = 1000000,
};

const struct option_spec base_option = {
	.name = "base",
	.value = "TRACE...",
	.help = "the runs to compare with",
	.takes_operands = true,
	.names_inputs = true,
};

const struct option_spec new_option = {
	.name = "new",
	.value = "TRACE...",
	.help = "the runs to judge",
	.takes_operands = true,
};

const struct option_spec base_time_option = {
	.name = "base-time",
	.value = "A-B",
	.help = "the base's own --time. With one trace, a side that is given no time has the rest",
};

const struct option_spec threshold_option = {
	.name = "threshold",
	.value = "PERCENT",
	.help = "the least change that counts (default 5)",
};

const struct option_spec benchmark_thresholds_option = {
	.name = "benchmark-thresholds",
	.value = "FILE",
	.help = "thresholds for single benchmarks, in lines such as '20% bm_parse*'",
};

const struct option_spec metric_option = {
	.name = "metric",
	CHOICES(METRIC_NAMES),
	.takes_several = true,
	.help = "what to judge (default: modelled-cycles or instructions of exact traces, and most "
		"of the others)",
};

const struct option_spec rename_option = {
	.name = "rename",
	.value = "OLD=NEW",
	.help = "take the object with the file name OLD for NEW; repeatable",
};

static bool read_percentage(struct word text, double *fraction)
{
	uint64_t parts;

	word_take_suffix(&text, "%");
	if (!word_to_scaled(text, PARTS_OF_A_PERCENT, &parts))
		return false;
	*fraction = (double)parts / PARTS_OF_A_PERCENT / 100;
	return true;
}

static int add_threshold_rule(struct comparison *comparison, struct word line, const char *file,
			      struct pebt_error *err)
{
	struct word name = line;
	struct threshold_rule rule;
	bool is_percentage = read_percentage(word_next(&name), &rule.threshold);

	name = word_trim(name);
	if (!is_percentage || !name.size || memchr(name.text, '\0', name.size))
		return error_set(err, PEBT_EFORMAT,
				 "%s: expected a percentage and a benchmark's name, not '%.*s'",
				 file, WORD(line));
	rule.pattern = arena_copy(&comparison->arena, name.text, name.size);
	return rule.pattern && array_append(&comparison->threshold_rules, rule)
		       ? 0
		       : error_no_memory(err);
}

static int read_threshold_rules(struct comparison *comparison, const char *path,
				struct pebt_error *err)
{
	struct input input;
	struct line_reader lines = { .input = &input };
	struct word line;
	int ret = input_open(&input, path, err);

	while (ret >= 0 && (ret = line_reader_next(&lines, &line, err)) > 0) {
		line = word_trim(line);
		if (line.size && *line.text != '#')
			ret = add_threshold_rule(comparison, line, input.name, err);
	}
	input_close(&input);
	return ret;
}

static int read_settings(struct comparison *comparison, const struct options *options)
{
	const char *threshold = option_text(options, &threshold_option);
	struct pebt_error err;

	comparison->threshold = DEFAULT_THRESHOLD / 100.0;
	if (threshold && !read_percentage(word_of(threshold), &comparison->threshold))
		return usage_error(options->command,
				   "--threshold takes a percentage such as 5 or 2.5%%, not '%s'",
				   threshold);
	array_each (path, &option_value(options, &benchmark_thresholds_option)->all)
		if (read_threshold_rules(comparison, *path, &err) < 0)
			return fail_with(&err);
	comparison->metrics = (unsigned)option_number(options, &metric_option);
	array_each (text, &option_value(options, &rename_option)->all) {
		struct word to = word_of(*text), from = word_split(&to, '=');

		if (!from.size || !to.size)
			return usage_error(options->command, "--rename takes OLD=NEW, not '%s'",
					   *text);
		if (!array_append(&comparison->renamings,
				  ((struct renaming){ .from = arena_copy(&comparison->arena,
									 from.text, from.size),
						      .to = to.text })) ||
		    comparison->arena.failed)
			return fail_for_memory();
	}
	return STATUS_SUCCESS;
}

/* All the values of an option as one list, or NULL. */
static const char *list_of(struct arena *arena, const struct option_value *value)
{
	const char *list = NULL;

	array_each (text, &value->all)
		list = list ? arena_printf(arena, "%s,%s", list, *text) : *text;
	return list;
}

static const char *negation_of(struct arena *arena, const char *list)
{
	const char *negation = NULL;

	for (struct word rest = word_of(list); rest.text;) {
		struct word item = word_trim(word_split(&rest, ','));

		negation = arena_printf(arena, "%s%s!%.*s", negation ? negation : "",
					negation ? "," : "", WORD(item));
	}
	return negation;
}

/* The selection would blame --time for a mistake in it. */
static int check_base_time(struct comparison *comparison, const struct options *options)
{
	struct criterion times = { 0 };
	struct pebt_error err;
	int ret = comparison->intervals[BASE]
			  ? criterion_add(&times, SYNTAX_TIMES, comparison->intervals[BASE],
					  &comparison->arena, &err)
			  : 0;

	array_free(&times.items);
	if (ret == 0)
		return STATUS_SUCCESS;
	return ret == -PEBT_ENOMEM ? fail_with(&err)
				   : usage_error(options->command, "--base-time: %s", err.text);
}

static int read_intervals(struct comparison *comparison, const struct options *options)
{
	const char **intervals = comparison->intervals;
	int status;

	if (!comparison->is_within_trace && !option_given(options, &base_time_option))
		return STATUS_SUCCESS;
	if (option_given(options, &invert_option))
		return usage_error(options->command, "--invert cannot be used on two intervals");
	intervals[BASE] = list_of(&comparison->arena, option_value(options, &base_time_option));
	intervals[NEW] = list_of(&comparison->arena, option_value(options, &time_option));
	status = check_base_time(comparison, options);
	if (status != STATUS_SUCCESS)
		return status;
	for (enum side side = BASE; comparison->is_within_trace && side < SIDE_COUNT; side++) {
		if (intervals[side] || !intervals[!side])
			continue;
		if (strchr(intervals[!side], '!'))
			return usage_error(options->command,
					   "a negated time needs both --base-time and --time");
		intervals[side] = negation_of(&comparison->arena, intervals[!side]);
	}
	return comparison->arena.failed ? fail_for_memory() : STATUS_SUCCESS;
}

static int open_side(const struct options *options, struct comparison *comparison, enum side side,
		     const char *const *paths, size_t path_count)
{
	return open_query_of(options, paths, path_count, comparison->intervals[side],
			     &comparison->queries[side]);
}

static int open_pair(const struct options *options, const char *base, const char *new,
		     struct comparison *comparison)
{
	int status = open_side(options, comparison, BASE, &base, 1);

	return status ? status : open_side(options, comparison, NEW, &new, 1);
}

int open_comparison_of(const struct options *options, const char *const paths[SIDE_COUNT],
		       struct comparison *comparison)
{
	int status = read_settings(comparison, options);

	return status ? status : open_pair(options, paths[BASE], paths[NEW], comparison);
}

int open_comparison(const struct options *options, struct comparison *comparison)
{
	const char *const *operands = (const char *const *)options->operands;
	const struct option_value *base = option_value(options, &base_option),
				  *new = option_value(options, &new_option);
	int status = read_settings(comparison, options);

	comparison->is_within_trace =
		!base->given && !new->given && options->operand_count == 1 &&
		(option_given(options, &time_option) || option_given(options, &base_time_option));
	if (status == STATUS_SUCCESS)
		status = read_intervals(comparison, options);
	if (status != STATUS_SUCCESS)
		return status;
	if (option_given(options, &files_from_option))
		return usage_error(
			options->command,
			"name the traces to compare with --base and --new, not --files-from");
	if (comparison->is_within_trace)
		return strcmp(*operands, "-") == 0
			       ? usage_error(options->command,
					     "each interval reads the trace, so it must be a file")
			       : open_pair(options, *operands, *operands, comparison);
	if (base->given ? new->given && options->operand_count
			: new->given || options->operand_count != 2)
		return usage_error(options->command, COMPARISON_USAGE);
	if (!base->given)
		return open_pair(options, operands[BASE], operands[NEW], comparison);
	status = open_side(options, comparison, BASE, base->all.items, base->all.count);
	if (status != STATUS_SUCCESS)
		return status;
	return new->given ? open_side(options, comparison, NEW, new->all.items, new->all.count)
			  : open_query(options, &comparison->queries[NEW]);
}

int close_comparison(struct comparison *comparison, int status)
{
	comparison_free(comparison);
	return close_query(comparison->queries[NEW],
			   close_query(comparison->queries[BASE], status));
}
