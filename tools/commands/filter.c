/* SPDX-License-Identifier: MIT */
#include "cli/editing.h"
#include "commands/commands.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ 0 });
}

const struct command filter_command = {
	.name = "filter",
	.operands = "[TRACE...]",
	.summary = "Write the selected samples, with only what they need, as a new trace",
	.example = "pebt filter run.pebt --comm server --time 10-12 -o spike.pebt",
	.options = OPTION_LIST(EDITING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
};
