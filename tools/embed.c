/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "edit/copy.h"
#include "reading.h"
#include "writing.h"

static int fill(void *inputs, struct pebt_writer *writer, struct embedder *embedder,
		struct pebt_error *err)
{
	return copy_inputs(inputs, writer, embedder, err);
}

static int run(const struct options *options)
{
	struct inputs inputs = inputs_from(options);
	struct pebt_error err;
	int status;

	if (!options->values[OPTION_NEW_TRACE].given)
		return usage_error("embed", "embed needs -o and a name for the new trace");
	status = write_trace(options, inputs.paths, inputs.path_count, fill, &inputs, &err) < 0
			 ? fail_with(&err)
			 : status_after(&inputs);
	if (status != STATUS_FAILURE && inputs.version.minor > FORMAT_MINOR)
		note(&console_notes, "the new trace lacks whatever format %u.%u adds to %d.%d",
		     inputs.version.major, inputs.version.minor, FORMAT_MAJOR, FORMAT_MINOR);
	inputs_close(&inputs);
	return status;
}

const struct command embed_command = {
	.name = "embed",
	.operands = "[TRACE...]",
	.summary = "Copy a trace, adding the symbols and code of its sampled functions",
	.example = "pebt embed run.pebt --binary ./program -o whole.pebt",
	.options = (const enum option_id[]){ OPTION_NEW_TRACE, OPTION_EMBED, OPTION_LEVEL,
					     OPTION_BINARY, OPTION_SYSROOT, 0 },
	.run = run,
};
