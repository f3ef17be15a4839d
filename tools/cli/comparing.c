/* SPDX-License-Identifier: MIT */
#include "cli/comparing.h"
#include "base/words.h"

#include "compare/comparing.h"
#include "compare/trace_runs.h"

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

const struct option_spec threshold_option = {
	.name = "threshold",
	.value = "PERCENT",
	.help = "the least change that counts (default 5)",
};

const struct option_spec metric_option = {
	.name = "metric",
	CHOICES([METRIC_EVENTS] = "events", [METRIC_SHARE] = "share",
		[METRIC_INSTRUCTIONS] = "instructions", [METRIC_TAKEN_BRANCHES] = "taken-branches",
		[METRIC_MISPREDICT_RATE] = "mispredict-rate", [METRIC_CYCLES] = "cycles",
		[METRIC_LATENCY] = "latency"),
	.takes_several = true,
	.help = "what to compare (default: all that the traces give, but share)",
};

const struct option_spec rename_option = {
	.name = "rename",
	.value = "OLD=NEW",
	.help = "take the object with the file name OLD for NEW; repeatable",
};

static int read_settings(struct diff *diff, const struct options *options)
{
	struct word threshold = word_of(option_text(options, &threshold_option));
	uint64_t parts = (uint64_t)DEFAULT_THRESHOLD * PARTS_OF_A_PERCENT;

	word_take_suffix(&threshold, "%");
	if (threshold.text && !word_to_scaled(threshold, PARTS_OF_A_PERCENT, &parts))
		return usage_error(options->command,
				   "--threshold takes a percentage such as 5 or 2.5%%, not '%s'",
				   option_text(options, &threshold_option));
	diff->comparison.threshold = (double)parts / PARTS_OF_A_PERCENT / 100;
	diff->comparison.metrics = (unsigned)option_number(options, &metric_option);
	array_each (text, &option_value(options, &rename_option)->all) {
		struct word to = word_of(*text), from = word_split(&to, '=');

		if (!from.size || !to.size)
			return usage_error(options->command, "--rename takes OLD=NEW, not '%s'",
					   *text);
		if (!array_append(&diff->comparison.renamings,
				  ((struct renaming){
					  .from = arena_copy(&diff->names, from.text, from.size),
					  .to = to.text })) ||
		    diff->names.failed)
			return fail_for_memory();
	}
	return STATUS_SUCCESS;
}

static int add_trace(struct diff *diff, const struct options *options, const char *path,
		     enum side side)
{
	struct pebt_query *query;
	struct pebt_error err;
	int status = open_query_of(options, &path, 1, &query);

	if (!array_append(&diff->queries, query)) {
		pebt_query_close(query);
		return fail_for_memory();
	}
	if (status != STATUS_SUCCESS)
		return status;
	diff->comparison.is_of_selection = !selection_keeps_whole_events(query_selection(query));
	return query_prepare(query, INPUTS_UNITED, &err) < 0 ||
			       comparison_add_runs(
				       &diff->comparison,
				       (struct run){ .name = path,
						     .side = side,
						     .inputs = &query->inputs,
						     .search = query_search(query),
						     .shown = query_symbolizer(query)->selection },
				       &err) < 0
		       ? fail_with(&err)
		       : STATUS_SUCCESS;
}

static int add_traces(struct diff *diff, const struct options *options)
{
	const struct option_value *bases = option_value(options, &base_option),
				  *news = option_value(options, &new_option);
	size_t operands = options->operand_count;
	int status = STATUS_SUCCESS;

	if (option_given(options, &files_from_option))
		return usage_error(
			options->command,
			"name the traces to compare with --base and --new, not --files-from");
	if (bases->given ? !operands == !news->given : operands != 2 || news->given)
		return usage_error(options->command, "a comparison needs two traces, BASE and NEW, "
						     "or some after each of --base and --new");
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

bool diff_is_damaged(const struct diff *diff)
{
	array_each (query, &diff->queries)
		if ((*query)->inputs.damaged)
			return true;
	return false;
}

int diff_close(struct diff *diff, int status)
{
	comparison_free(&diff->comparison);
	array_each (query, &diff->queries)
		status = close_query(*query, status);
	array_free(&diff->queries);
	arena_free(&diff->names);
	return status;
}
