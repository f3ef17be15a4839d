/* SPDX-License-Identifier: MIT */
#include "cli/editing.h"
#include "commands/commands.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ .seeks_binaries = true });
}

const struct command embed_command = {
	.name = "embed",
	.operands = "[TRACE...]",
	.summary = "Copy a trace, adding the symbols and code of its sampled functions",
	.example = "pebt embed run.pebt --binary ./program -o whole.pebt",
	.options = OPTION_LIST(EDITING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
};
