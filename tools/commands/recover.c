/* SPDX-License-Identifier: MIT */
#include "cli/editing.h"
#include "commands/commands.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ .copy.accepts_losses = true });
}

const struct command recover_command = {
	.name = "recover",
	.operands = "[TRACE...]",
	.summary = "Write what is left of a damaged trace as a whole one that says what was lost",
	.example = "pebt recover cut.pebt -o whole.pebt",
	.options = OPTION_LIST(EDITING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
};
