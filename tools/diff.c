/* SPDX-License-Identifier: MIT */
#include "diff.h"

#include "commands.h"
#include "heap.h"

enum {
	TEXT_ROWS = 20
};

/* Damage has a status of its own, which is no success either. */
static int status_of(const struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;

	if (comparison->regressions.count)
		return STATUS_REGRESSED;
	if (comparison_is_blind(comparison))
		return STATUS_BLIND;
	for (size_t i = 0; i < diff->opened; i++)
		if (diff->readings[i].inputs.damaged)
			return STATUS_DAMAGED;
	return comparison->doubt ? STATUS_BLIND : STATUS_SUCCESS;
}

static int run(const struct options *options)
{
	static const enum output_format formats[] = { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };
	const struct option_value *top = &options->values[OPTION_TOP];
	enum output_format format = formats[options->values[OPTION_DIFF_FORMAT].number];
	struct diff diff = { 0 };
	int status;

	heap_prefer_huge_pages();
	status = diff_open(&diff, options);
	if (status == STATUS_SUCCESS && format == FORMAT_JSON)
		diff_print_json(&diff.comparison, top->number);
	else if (status == STATUS_SUCCESS)
		diff_print(&diff.comparison, format, top->given ? top->number : TEXT_ROWS);
	return diff_close(&diff, status == STATUS_SUCCESS ? status_of(&diff) : status);
}

const struct command diff_command = {
	.name = "diff",
	.operands = "BASE NEW",
	.summary = "Find regressions, and exit with 4 if there is one",
	.example = "pebt diff --base old-*.pebt --new new-*.pebt --threshold 10",
	.options = (const enum option_id[]){ DIFF_OPTIONS, OPTION_DIFF_FORMAT, OPTION_TOP,
					     OPTION_BINARY, OPTION_SYSROOT, 0 },
	.selects = true,
	.has_two_sides = true,
	.run = run,
};
