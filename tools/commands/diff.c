/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/comparing.h"
#include "cli/heap.h"
#include "commands/commands.h"
#include "render/views/diff_json.h"
#include "render/views/diff_text.h"

static const struct option_spec format_option = {
	.name = "format",
	CHOICES([FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_MARKDOWN] = "markdown"),
	.help = "markdown suits a pull-request comment (default text)",
};

/* Damage has a status of its own, which is no success either. */
static int status_of(const struct comparison *comparison)
{
	if (comparison->regressions.count)
		return STATUS_REGRESSED;
	if (comparison_is_blind(comparison))
		return STATUS_BLIND;
	if (comparison_is_damaged(comparison))
		return STATUS_DAMAGED;
	return comparison->doubt ? STATUS_BLIND : STATUS_SUCCESS;
}

static int run(const struct options *options)
{
	const struct document document =
		document_from(options, (enum output_format)option_number(options, &format_option));
	struct comparison comparison = { 0 };
	struct pebt_error err;
	int status;

	if (!options->operand_count && !option_given(options, &new_option))
		return usage_error("diff", COMPARISON_USAGE);
	heap_give_back_promptly();
	status = open_comparison(options, &comparison);
	if (status == STATUS_SUCCESS && comparison_make(&comparison, &err) < 0)
		status = fail_with(&err);
	if (status != STATUS_SUCCESS)
		return close_comparison(&comparison, status);
	(document.format == FORMAT_JSON ? diff_json_show : diff_text_show)(&document, &comparison);
	return close_comparison(&comparison, status_of(&comparison));
}

const struct command diff_command = {
	.name = "diff",
	.operands = "BASE NEW | TRACE --time A-B",
	.summary = "Find regressions, and exit with 4 if there is one",
	.example = "pebt diff --base old-*.pebt --new new-*.pebt --threshold 10",
	.options = OPTION_LIST(DIFF_OPTIONS, &base_time_option, &format_option, &top_option,
			       &full_names_option, &binary_option, &sysroot_option),
	.shared_options = SELECTION_OPTIONS,
	.run = run,
};
