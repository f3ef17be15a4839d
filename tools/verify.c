/* SPDX-License-Identifier: MIT */
#include "edit/verify.h"

#include "commands.h"
#include "reading.h"

/* A trace that was made from damaged data says so, and is sound itself. */
static int verify_one(const struct reading *reading, size_t index)
{
	struct inputs inputs = { &reading->inputs.paths[index], 1, reading->inputs.settings,
				 &console_notes };
	struct buffer *out = results();
	struct pebt_error err;
	uint64_t samples;
	int ret = verify_inputs(&inputs, &samples, &err);
	bool is_sound = !(inputs.tally.version.major ? inputs.was_broken : inputs.damaged);

	if (ret == 0) {
		put_shown(out, *inputs.paths);
		put_plain(out, is_sound ? ": sound, with " : ": damaged; `pebt recover` can keep ");
		put_count(out, samples, "sample", "samples");
		if (inputs.tally.unknown_chunks) {
			put_plain(out, ", and ");
			put_count(out, inputs.tally.unknown_chunks, "chunk", "chunks");
			put_plain(out, " of a later version");
		}
		put_plain(out, "\n");
	}
	inputs_close(&inputs);
	return ret < 0 ? fail_with(&err) : is_sound ? STATUS_SUCCESS : STATUS_DAMAGED;
}

static int run(const struct options *options)
{
	struct reading reading;
	int status = reading_open(&reading, options);

	for (size_t i = 0, count = status ? 0 : reading.inputs.path_count; i < count; i++) {
		int result = verify_one(&reading, i);

		if (result != STATUS_SUCCESS && status != STATUS_FAILURE)
			status = result;
	}
	return reading_close(&reading, status);
}

const struct command verify_command = {
	.name = "verify",
	.operands = "[TRACE...]",
	.summary = "Check every checksum, and every rule of the format",
	.example = "pebt verify attachment.pebt",
	.options = (const enum option_id[]){ OPTION_INPUT_LIST, 0 },
	.run = run,
};
