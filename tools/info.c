/* SPDX-License-Identifier: MIT */
#include "info.h"

#include "commands.h"
#include "edit/copy.h"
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
	static const char *const names[] = { NULL, "stack", "stepped", "trace", "counted" };

	return source < COUNT_OF(names) ? names[source] : "other";
}

static int show(struct inputs *inputs, bool as_json)
{
	struct overview overview = { 0 };
	struct pebt_error err;
	int ret = overview_read(&overview, inputs, &err);

	if (ret == 0)
		(as_json ? info_print_json : info_print_text)(&overview, inputs);
	overview_free(&overview);
	return ret < 0 ? fail_with(&err) : STATUS_SUCCESS;
}

/* It describes the trace that `pebt filter` would write. */
static int show_selected(struct reading *reading, bool as_json)
{
	struct inputs selected = { reading->inputs.paths,
				   1,
				   { .threads = reading->inputs.settings.threads } };
	struct merger merger = reading_merger(reading);
	struct pebt_error err;
	int status = copy_into_inputs(&merger, &selected, &err) < 0 ? fail_with(&err)
								    : show(&selected, as_json);

	merger_close(&merger);
	inputs_close(&selected);
	return status;
}

static int run(const struct options *options)
{
	bool as_json = options->values[OPTION_RECORD_FORMAT].number;
	struct reading reading;
	int status = reading_open_united(&reading, options);

	if (status == STATUS_SUCCESS)
		status = reading.inputs.settings.filter ? show_selected(&reading, as_json)
							: show(&reading.inputs, as_json);
	return reading_close(&reading, status);
}

const struct command info_command = {
	.name = "info",
	.operands = "[TRACE...]",
	.summary = "Show what a trace holds, and the CPU that it came from",
	.example = "pebt info run.pebt --format json",
	.options =
		(const enum option_id[]){ OPTION_RECORD_FORMAT, OPTION_BINARY, OPTION_SYSROOT, 0 },
	.selects = true,
	.run = run,
};
