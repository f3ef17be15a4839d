/* SPDX-License-Identifier: MIT */
#include <sys/wait.h>

#include "capture/recorder/recorder.h"
#include "capture/request/event_names.h"
#include "commands.h"
#include "model/events.h"
#include "writing.h"

enum {
	SIGNAL_STATUS_BASE = 128, /* as a shell reports a command that a signal killed */
	DEFAULT_LOAD_LATENCY = 30,
};

#define RATE_OPTIONS OPTION_PERIOD, OPTION_FREQUENCY
#define BRANCH_OPTIONS OPTION_BRANCH_FILTER, OPTION_DEPTH
#define FIELD_OPTIONS OPTION_MEMORY, OPTION_DATA, OPTION_REGISTERS, OPTION_CALL_CHAINS

#define HARDWARE_OPTIONS                                                                           \
	FIELD_OPTIONS, OPTION_COUNT_ONLY, OPTION_BTS, OPTION_ALL_CPUS, OPTION_CPUS, OPTION_DEVICE

/* The first of each row goes with none of the others. */
static const enum option_id conflicts[][20] = {
	{ OPTION_PERIOD, OPTION_FREQUENCY },
	{ OPTION_PID, OPTION_ALL_CPUS, OPTION_CPUS },
	{ OPTION_NO_BRANCHES, OPTION_BRANCH_ANY, BRANCH_OPTIONS, OPTION_BTS, OPTION_EXACT },
	{ OPTION_COUNT_ONLY, RATE_OPTIONS, OPTION_BRANCH_ANY, BRANCH_OPTIONS, FIELD_OPTIONS,
	  OPTION_BTS, OPTION_EXACT },
	{ OPTION_BTS, OPTION_EVENT, RATE_OPTIONS, BRANCH_OPTIONS, FIELD_OPTIONS, OPTION_EXACT },
	{ OPTION_EXACT, OPTION_EVENT, RATE_OPTIONS, BRANCH_OPTIONS, FIELD_OPTIONS, OPTION_PID,
	  OPTION_ALL_CPUS, OPTION_CPUS, OPTION_DEVICE },
	{ OPTION_LOAD_LATENCY, OPTION_EVENT },
	{ OPTION_WITHIN, HARDWARE_OPTIONS },
	{ OPTION_ISA, HARDWARE_OPTIONS, OPTION_PID },
};

static const char *usage_problem(const struct options *options)
{
	const struct option_value *values = options->values;
	uint64_t source = values[OPTION_SOURCE].number;

	if (!options->operand_count && !values[OPTION_PID].given &&
	    !values[OPTION_ALL_CPUS].given && !values[OPTION_CPUS].given)
		return "record needs a command to run, or -p, -a or -C";
	if (values[OPTION_DEVICE].given && source > SOURCE_DEVICE)
		return "--device is for the device source";
	if (source != SOURCE_AUTO && source != SOURCE_STEP) {
		if (values[OPTION_EXACT].given)
			return "--exact is for the step source";
		if (values[OPTION_WITHIN].given || values[OPTION_ISA].given)
			return "--within and --isa are for the step source";
	}
	if (values[OPTION_ORDERED].given && !values[OPTION_EXACT].given)
		return "--ordered needs --exact";
	if (values[OPTION_WITHIN].given && !*values[OPTION_WITHIN].text)
		return "--within needs the name of a function";
	if (values[OPTION_DRIVER].given && !values[OPTION_DEVICE].given)
		return "--driver needs --device";
	if (values[OPTION_LOAD_LATENCY].given && !values[OPTION_MEMORY].given)
		return "--ldlat needs --mem";
	return NULL;
}

static int check_usage(const struct options *options)
{
	for (size_t i = 0; i < COUNT_OF(conflicts); i++)
		if (options_conflict(options, "record", conflicts[i]))
			return STATUS_USAGE;
	return usage_problem(options) ? usage_error("record", "%s", usage_problem(options))
				      : STATUS_SUCCESS;
}

static struct sampling sampling_from(const struct option_value *values)
{
	enum sampling_mode mode = values[OPTION_COUNT_ONLY].given ? MODE_COUNT
				  : values[OPTION_BTS].given      ? MODE_BTS
				  : values[OPTION_ORDERED].given  ? MODE_ORDERED
				  : values[OPTION_EXACT].given    ? MODE_EXACT
								  : MODE_SAMPLE;
	bool has_usual_branches = mode == MODE_SAMPLE && !values[OPTION_NO_BRANCHES].given &&
				  !values[OPTION_BRANCH_FILTER].given;

	return (struct sampling){
		.target = { (pid_t)values[OPTION_PID].number,
			    values[OPTION_ALL_CPUS].given || values[OPTION_CPUS].given,
			    values[OPTION_CPUS].text },
		.mode = mode,
		.period = values[OPTION_PERIOD].number,
		.frequency = values[OPTION_FREQUENCY].number,
		.branch_filter = has_usual_branches ? BRANCH_FILTER_ANY : 0,
		.needs_branches = values[OPTION_BRANCH_ANY].given ||
				  values[OPTION_BRANCH_FILTER].given || values[OPTION_DEPTH].given,
		.depth = (unsigned)values[OPTION_DEPTH].number,
		.memory = values[OPTION_DATA].given || values[OPTION_MEMORY].given,
		.registers = values[OPTION_REGISTERS].given,
		.call_chains = values[OPTION_CALL_CHAINS].given,
		.device = values[OPTION_DEVICE].text,
		.driver = (enum simple_pebs_driver)values[OPTION_DRIVER].number,
		.isa = (enum isa)values[OPTION_ISA].number,
		.within = values[OPTION_WITHIN].text,
	};
}

static int read_events(const struct option_value *values, struct sampling *sampling,
		       event_specs *events, struct pebt_error *err)
{
	const struct option_value *filters = &values[OPTION_BRANCH_FILTER];
	uint64_t latency = values[OPTION_LOAD_LATENCY].given ? values[OPTION_LOAD_LATENCY].number
							     : DEFAULT_LOAD_LATENCY;
	int ret = 0;

	for (size_t i = 0; i < filters->all.count && ret == 0; i++)
		ret = branch_filter_parse(filters->all.items[i], &sampling->branch_filter, err);
	for (size_t i = 0; i < values[OPTION_EVENT].all.count && ret == 0; i++)
		ret = event_specs_parse(events, values[OPTION_EVENT].all.items[i], err);
	if (ret == 0 && !events->count)
		ret = sampling_add_implied_events(
			sampling->mode, values[OPTION_MEMORY].given ? latency : 0, events, err);
	for (size_t i = 0; i < events->count; i++)
		sampling->needs_branches |= events->items[i].branch_filter != 0;
	sampling->events = events->items;
	sampling->event_count = events->count;
	return ret < 0 ? ret : events_check(events->items, events->count, sampling->pmus, err);
}

static void show_status(const struct recorder_status *status)
{
	struct buffer text = { 0 };

	if (status) {
		put_plain(&text, "[");
		put_count(&text, status->samples, "sample, ", "samples, ");
		put_count(&text, status->bytes, "byte, ", "bytes, ");
		put_grouped(&text, status->lost);
		buffer_put_string(&text, " lost]");
	}
	console_status(text.failed ? NULL : (const char *)text.data);
	buffer_free(&text);
}

/* A shell stops its script or loop only if the command that it waits for dies of SIGINT. */
static void die_of_interrupt(void)
{
	signal(SIGINT, SIG_DFL);
	raise(SIGINT);
}

static int record(const struct options *options, const struct sampling *sampling)
{
	const struct option_value *values = options->values;
	struct recorder recorder = {
		options->operands,
		values[OPTION_DEVICE].given ? SOURCE_DEVICE
					    : (enum source_choice)values[OPTION_SOURCE].number,
		*sampling,
		values[OPTION_DURATION].number,
		values[OPTION_MAX_SIZE].number,
		output_path_from(options),
		writer_options_from(options),
		embed_options_from(options),
		&console_notes,
		show_status,
	};
	struct pebt_error err;
	int ret = check_writing(options, NULL, 0, &err);

	recorder.sampling.search = recorder.embed_options.search;

	if (ret == 0)
		ret = recorder_run(&recorder, &err);
	if (ret == 0 && sampling->mode == MODE_COUNT)
		note(&console_notes, "wrote the totals to %s; `pebt info` shows them",
		     recorder.path);
	else if (ret == 0)
		note_written(recorder.writer, recorder.path, recorder.embedded);
	pebt_writer_close(recorder.writer);
	if (ret < 0)
		fail_with(&err);
	if (recorder.was_interrupted)
		die_of_interrupt();
	if (ret < 0)
		return STATUS_RECORD_FAILURE;
	if (WIFSIGNALED(recorder.wait_status))
		return SIGNAL_STATUS_BASE + WTERMSIG(recorder.wait_status);
	return WEXITSTATUS(recorder.wait_status);
}

static int run(const struct options *options)
{
	struct sampling sampling = sampling_from(options->values);
	event_specs events = { 0 };
	struct pmus pmus = { 0 };
	struct pebt_error err;
	int status = check_usage(options);

	sampling.pmus = &pmus;
	if (status == STATUS_SUCCESS && !pmus_load(&pmus)) {
		fail("out of memory");
		status = STATUS_RECORD_FAILURE;
	}
	if (status == STATUS_SUCCESS && read_events(options->values, &sampling, &events, &err) < 0)
		status = usage_error("record", "%s", err.text);
	if (status == STATUS_SUCCESS)
		status = record(options, &sampling);
	array_free(&events);
	pmus_free(&pmus);
	return status;
}

const struct command record_command = {
	.name = "record",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.summary = "Record the samples and branches of a command, a process or the machine",
	.example = "pebt record -o run.pebt -- gzip -k big-file",
	.options =
		(const enum option_id[]){ OPTION_OUTPUT,      OPTION_SOURCE,       OPTION_EVENT,
					  RATE_OPTIONS,       OPTION_COUNT_ONLY,   OPTION_PID,
					  OPTION_ALL_CPUS,    OPTION_CPUS,         OPTION_DURATION,
					  OPTION_MAX_SIZE,    OPTION_BRANCH_ANY,   BRANCH_OPTIONS,
					  OPTION_NO_BRANCHES, OPTION_BTS,          OPTION_EXACT,
					  OPTION_ORDERED,     OPTION_WITHIN,       OPTION_ISA,
					  FIELD_OPTIONS,      OPTION_LOAD_LATENCY, OPTION_DEVICE,
					  OPTION_DRIVER,      OPTION_LEVEL,        OPTION_EMBED,
					  OPTION_BINARY,      OPTION_SYSROOT,      0 },
	.runs_program = true,
	.run = run,
};
