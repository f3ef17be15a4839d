/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "editing.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ .seeks_binaries = true });
}

const struct command embed_command = {
	.name = "embed",
	.operands = "[TRACE...]",
	.summary = "Copy a trace, adding the symbols and code of its sampled functions",
	.example = "pebt embed run.pebt --binary ./program -o whole.pebt",
	.options = (const enum option_id[]){ EDITING_OPTIONS, 0 },
	.selects = true,
	.run = run,
};
