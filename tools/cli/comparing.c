/* SPDX-License-Identifier: MIT */
#include "cli/comparing.h"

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

const struct option_spec threshold_option = {
	.name = "threshold",
	.value = "PERCENT",
	.help = "the least change that counts (default 5)",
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

static int read_settings(struct comparison *comparison, const struct options *options)
{
	struct word threshold = word_of(option_text(options, &threshold_option));
	uint64_t parts = (uint64_t)DEFAULT_THRESHOLD * PARTS_OF_A_PERCENT;

	word_take_suffix(&threshold, "%");
	if (threshold.text && !word_to_scaled(threshold, PARTS_OF_A_PERCENT, &parts))
		return usage_error(options->command,
				   "--threshold takes a percentage such as 5 or 2.5%%, not '%s'",
				   option_text(options, &threshold_option));
	comparison->threshold = (double)parts / PARTS_OF_A_PERCENT / 100;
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

static int open_side(const struct options *options, const struct option_spec *spec,
		     struct pebt_query **query)
{
	const struct option_value *paths = option_value(options, spec);

	return open_query_of(options, paths->all.items, paths->all.count, query);
}

int open_comparison(const struct options *options, struct comparison *comparison)
{
	const char *const *operands = (const char *const *)options->operands;
	bool has_base = option_given(options, &base_option),
	     has_new = option_given(options, &new_option);
	struct pebt_query **queries = comparison->queries;
	int status = read_settings(comparison, options);

	if (status != STATUS_SUCCESS)
		return status;
	if (option_given(options, &files_from_option))
		return usage_error(
			options->command,
			"name the traces to compare with --base and --new, not --files-from");
	if (has_base ? has_new && options->operand_count : has_new || options->operand_count != 2)
		return usage_error(options->command, COMPARISON_USAGE);
	if (!has_base) {
		status = open_query_of(options, &operands[0], 1, &queries[BASE]);
		return status ? status : open_query_of(options, &operands[1], 1, &queries[NEW]);
	}
	status = open_side(options, &base_option, &queries[BASE]);
	if (status != STATUS_SUCCESS)
		return status;
	return has_new ? open_side(options, &new_option, &queries[NEW])
		       : open_query(options, &queries[NEW]);
}

int close_comparison(struct comparison *comparison, int status)
{
	comparison_free(comparison);
	return close_query(comparison->queries[NEW],
			   close_query(comparison->queries[BASE], status));
}
