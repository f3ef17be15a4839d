/* SPDX-License-Identifier: MIT */
#include <sys/wait.h>

#include "capture/recorder.h"
#include "commands.h"
#include "writing.h"

/* As a shell reports a command that a signal killed. */
enum {
	SIGNAL_STATUS_BASE = 128
};

static int record(const struct options *options, struct recorder *recorder)
{
	struct pebt_error err;
	int ret = check_writing(options, NULL, 0, &err);

	if (ret == 0)
		ret = recorder_run(recorder, &err);
	if (ret == 0)
		note_written(recorder->writer, recorder->path, recorder->embedded);
	pebt_writer_close(recorder->writer);
	if (ret < 0) {
		fail_with(&err);
		return STATUS_RECORD_FAILURE;
	}
	if (WIFSIGNALED(recorder->wait_status))
		return SIGNAL_STATUS_BASE + WTERMSIG(recorder->wait_status);
	return WEXITSTATUS(recorder->wait_status);
}

static const char *usage_problem(const struct options *options)
{
	const struct option_value *values = options->values;

	if (!options->operand_count && !values[OPTION_PID].given && !values[OPTION_ALL_CPUS].given)
		return "record needs a command to run, or -p, or -a";
	if (values[OPTION_PERIOD].given && values[OPTION_FREQUENCY].given)
		return "give -c or -F, not both";
	if (values[OPTION_PID].given && values[OPTION_ALL_CPUS].given)
		return "give -p or -a, not both";
	if (values[OPTION_DEVICE].given && values[OPTION_SOURCE].number > SOURCE_DEVICE)
		return "--device is for the device source";
	if (values[OPTION_DRIVER].given && !values[OPTION_DEVICE].given)
		return "--driver needs --device";
	return NULL;
}

static int run(const struct options *options)
{
	const struct option_value *values = options->values;
	struct recorder recorder = {
		.argv = options->operands,
		.choice = values[OPTION_DEVICE].given
				  ? SOURCE_DEVICE
				  : (enum source_choice)values[OPTION_SOURCE].number,
		.sampling = { .target = { (pid_t)values[OPTION_PID].number,
					  values[OPTION_ALL_CPUS].given },
			      .period = values[OPTION_PERIOD].number,
			      .frequency = values[OPTION_FREQUENCY].number,
			      .branches = true,
			      .memory = values[OPTION_DATA].given,
			      .registers = values[OPTION_REGISTERS].given,
			      .device = values[OPTION_DEVICE].text,
			      .driver = (enum simple_pebs_driver)values[OPTION_DRIVER].number },
		.path = output_path_from(options),
		.writer_options = writer_options_from(options),
		.embed_options = embed_options_from(options),
		.notes = &console_notes,
	};
	event_specs events = { 0 };
	struct pebt_error err;
	int status = STATUS_SUCCESS;

	if (usage_problem(options))
		return usage_error("record", "%s", usage_problem(options));
	for (size_t i = 0; i < values[OPTION_EVENT].all.count && !status; i++)
		if (event_specs_parse(&events, values[OPTION_EVENT].all.items[i], &err) < 0)
			status = usage_error("record", "%s", err.text);
	recorder.sampling.events = events.items;
	recorder.sampling.event_count = events.count;
	if (status == STATUS_SUCCESS)
		status = record(options, &recorder);
	array_free(&events);
	return status;
}

const struct command record_command = {
	.name = "record",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.summary = "Record the samples and branches of a command, a process or the machine",
	.example = "pebt record -o run.pebt -- gzip -k big-file",
	.options = (const enum option_id[]){ OPTION_OUTPUT, OPTION_SOURCE, OPTION_EVENT,
					     OPTION_PERIOD, OPTION_FREQUENCY, OPTION_PID,
					     OPTION_ALL_CPUS, OPTION_DATA, OPTION_REGISTERS,
					     OPTION_DEVICE, OPTION_DRIVER, OPTION_LEVEL,
					     OPTION_EMBED, OPTION_BINARY, OPTION_SYSROOT, 0 },
	.runs_program = true,
	.run = run,
};
