/* SPDX-License-Identifier: MIT */
#include "info.h"

#include "commands.h"
#include "reading.h"

const char *origin_name(struct pebt_fact fact)
{
	return fact.origin == PEBT_READ ? "read" : fact.origin == PEBT_INFERRED ? "inferred" : NULL;
}

const char *unnumbered_format_name(uint64_t format)
{
	return format == PEBT_FORMAT_ARCHITECTURAL ? "architectural"
	       : format == PEBT_FORMAT_PENTIUM4    ? "pentium4"
						   : NULL;
}

const char *branch_source_name(uint32_t source)
{
	static const char *const names[] = { NULL, "stack", "stepped", "trace" };

	return source < COUNT_OF(names) ? names[source] : "other";
}

static int run(const struct options *options)
{
	struct inputs inputs = inputs_from(options);
	struct overview overview = { 0 };
	struct pebt_error err;
	int status;

	if (overview_read(&overview, &inputs, &err) < 0) {
		status = fail_with(&err);
	} else {
		(options->values[OPTION_RECORD_FORMAT].number ? info_print_json : info_print_text)(
			&overview, &inputs);
		status = status_after(&inputs);
	}
	overview_free(&overview);
	inputs_close(&inputs);
	return status;
}

const struct command info_command = {
	.name = "info",
	.operands = "[TRACE...]",
	.summary = "Show what a trace holds, and the CPU that it came from",
	.example = "pebt info run.pebt --format json",
	.options = (const enum option_id[]){ OPTION_RECORD_FORMAT, 0 },
	.run = run,
};
