/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "editing.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ 0 });
}

const struct command filter_command = {
	.name = "filter",
	.operands = "[TRACE...]",
	.summary = "Write the selected samples, with only what they need, as a new trace",
	.example = "pebt filter run.pebt --comm server --time 10-12 -o spike.pebt",
	.options = (const enum option_id[]){ EDITING_OPTIONS, 0 },
	.selects = true,
	.run = run,
};
