/* SPDX-License-Identifier: MIT */
#include "base/words.h"
#include "console.h"
#include "diff.h"

enum {
	DEFAULT_THRESHOLD = 5,
	PARTS_OF_A_PERCENT = 1000000,
};

static int read_settings(struct diff *diff, const struct options *options)
{
	const struct option_value *values = options->values;
	struct word threshold = word_of(values[OPTION_THRESHOLD].text);
	uint64_t parts = (uint64_t)DEFAULT_THRESHOLD * PARTS_OF_A_PERCENT;

	word_take_suffix(&threshold, "%");
	if (threshold.text && !word_to_scaled(threshold, PARTS_OF_A_PERCENT, &parts))
		return usage_error(options->command,
				   "--threshold takes a percentage such as 5 or 2.5%%, not '%s'",
				   values[OPTION_THRESHOLD].text);
	diff->comparison.threshold = (double)parts / PARTS_OF_A_PERCENT / 100;
	diff->comparison.metrics = (unsigned)values[OPTION_METRIC].number;
	array_each (text, &values[OPTION_RENAME].all) {
		struct word to = word_of(*text), from = word_split(&to, '=');

		if (!from.size || !to.size)
			return usage_error(options->command, "--rename takes OLD=NEW, not '%s'",
					   *text);
		if (!array_append(
			    &diff->comparison.renamings,
			    ((struct renaming){ arena_copy(&diff->names, from.text, from.size),
						to.text })) ||
		    diff->names.failed)
			return fail("out of memory");
	}
	return STATUS_SUCCESS;
}

static int add_trace(struct diff *diff, const struct options *options, const char *path,
		     enum side side)
{
	struct reading *reading = &diff->readings[diff->opened++];
	int status = reading_open_one(reading, options, path);
	const struct run trace = { .name = path,
				   .side = side,
				   .inputs = &reading->inputs,
				   .search = &reading->search,
				   .shown = reading_shown_places(reading) };
	struct pebt_error err;

	diff->comparison.is_of_selection = !selection_keeps_whole_events(&reading->selection);
	if (status == STATUS_SUCCESS && comparison_add_runs(&diff->comparison, trace, &err) < 0)
		return fail_with(&err);
	return status;
}

static int add_traces(struct diff *diff, const struct options *options)
{
	const struct option_value *bases = &options->values[OPTION_BASE],
				  *news = &options->values[OPTION_NEW];
	size_t operands = options->operand_count;
	int status = STATUS_SUCCESS;

	if (options->values[OPTION_INPUT_LIST].given)
		return usage_error(
			options->command,
			"name the traces to compare with --base and --new, not --files-from");
	if (bases->given ? !operands == !news->given : operands != 2 || news->given)
		return usage_error(options->command, "a comparison needs two traces, BASE and NEW, "
						     "or some after each of --base and --new");
	diff->readings = arena_alloc(&diff->names, (bases->all.count + news->all.count + operands) *
							   sizeof(*diff->readings));
	if (!diff->readings)
		return fail("out of memory");
	array_each (path, &bases->all)
		status = status ? status : add_trace(diff, options, *path, BASE);
	array_each (path, &news->all)
		status = status ? status : add_trace(diff, options, *path, NEW);
	for (size_t i = 0; i < operands && !status; i++)
		status = add_trace(diff, options, options->operands[i],
				   i || bases->given ? NEW : BASE);
	return status;
}

int diff_open(struct diff *diff, const struct options *options)
{
	int status = read_settings(diff, options);
	struct pebt_error err;

	if (status == STATUS_SUCCESS)
		status = add_traces(diff, options);
	if (status == STATUS_SUCCESS && comparison_make(&diff->comparison, &err) < 0)
		return fail_with(&err);
	return status;
}

int diff_close(struct diff *diff, int status)
{
	comparison_free(&diff->comparison);
	for (size_t i = 0; i < diff->opened; i++)
		status = reading_close(&diff->readings[i], status);
	arena_free(&diff->names);
	return status;
}
