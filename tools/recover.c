/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "editing.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ .copy.accepts_losses = true });
}

const struct command recover_command = {
	.name = "recover",
	.operands = "[TRACE...]",
	.summary = "Write what is left of a damaged trace as a whole one that says what was lost",
	.example = "pebt recover cut.pebt -o whole.pebt",
	.options = (const enum option_id[]){ EDITING_OPTIONS, 0 },
	.selects = true,
	.run = run,
};
