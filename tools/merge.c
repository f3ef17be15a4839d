/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "editing.h"

static int run(const struct options *options)
{
	return edit_run(options, (struct edit){ 0 });
}

const struct command merge_command = {
	.name = "merge",
	.operands = "[TRACE...]",
	.summary = "Make one trace of many",
	.example = "pebt merge host-*.pebt -o fleet.pebt",
	.options = (const enum option_id[]){ EDITING_OPTIONS, 0 },
	.selects = true,
	.run = run,
};
