/* SPDX-License-Identifier: MIT */
#include "cli/editing.h"
#include "commands/commands.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ 0 });
}

const struct command merge_command = {
	.name = "merge",
	.operands = "[TRACE...]",
	.summary = "Make one trace of many",
	.example = "pebt merge host-*.pebt -o fleet.pebt",
	.options = OPTION_LIST(EDITING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
};
