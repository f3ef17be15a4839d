/* SPDX-License-Identifier: MIT */
#include <sys/wait.h>

#include "capture/recorder/recorder.h"
#include "capture/request/event_names.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "model/events.h"

enum {
	SIGNAL_STATUS_BASE = 128, /* as a shell reports a command that a signal killed */
	DEFAULT_LOAD_LATENCY = 30,
};

static const struct option_spec source_option = {
	.name = "source",
	CHOICES([SOURCE_AUTO] = "auto", [SOURCE_DEVICE] = "device", [SOURCE_PERF] = "perf",
		[SOURCE_STEP] = "step"),
	.help = "where samples come from (default auto)",
};

static const struct option_spec event_option = {
	.name = "event",
	.letter = 'e',
	.value = "EVENT",
	.help = "such as cycles:upp, r20c4 or {cycles,instructions}; repeatable",
};

static const struct option_spec period_option = {
	.name = "period",
	.letter = 'c',
	.value = "N",
	.help = "take a sample every N events",
	.least = 1,
	.most = INT64_MAX,
};

static const struct option_spec frequency_option = {
	.name = "freq",
	.letter = 'F',
	.value = "HZ",
	.help = "take about HZ samples a second",
	.least = 1,
	.most = 1000000,
};

static const struct option_spec count_only_option = {
	.name = "count",
	.help = "store each CPU's totals, and take no samples",
};

static const struct option_spec pid_option = {
	.name = "pid",
	.letter = 'p',
	.value = "PID",
	.help = "record a running process and its descendants, until it or COMMAND ends",
	.least = 1,
	.most = INT32_MAX,
};

static const struct option_spec all_cpus_option = {
	.name = "all-cpus",
	.letter = 'a',
	.help = "record everything that runs, until COMMAND ends or Ctrl-C",
};

static const struct option_spec cpus_option = {
	.name = "cpu",
	.letter = 'C',
	.value = "LIST",
	.help = "as -a, but on these CPUs only, such as 0,2-3",
};

static const struct option_spec duration_option = {
	.name = "duration",
	.value = "TIME",
	.help = "stop after this long, such as 30 or 500ms, and end COMMAND",
	.parse = word_to_duration,
};

static const struct option_spec max_size_option = {
	.name = "max-size",
	.value = "SIZE",
	.help = "stop at about this size, such as 100M, and end COMMAND",
	.parse = word_to_size,
};

static const struct option_spec branch_any_option = {
	.name = "branch-any",
	.letter = 'b',
	.help = "record branches: the hardware's, or else software's",
};

static const struct option_spec branch_filter_option = {
	.name = "branch-filter",
	.letter = 'j',
	.value = "LIST",
	.help = "keep some branches only, such as any_call,u; stack is call-stack mode",
};

static const struct option_spec depth_option = {
	.name = "depth",
	.value = "N",
	.help = "the most branches in a sample",
	.least = 1,
	.most = 256,
};

static const struct option_spec no_branches_option = {
	.name = "no-branches",
	.help = "record no branch stacks",
};

static const struct option_spec bts_option = {
	.name = "bts",
	.help = "record every user branch, with Intel's BTS",
};

static const struct option_spec exact_option = {
	.name = "exact",
	.help = "count every instruction and branch, in software",
};

static const struct option_spec ordered_option = {
	.name = "ordered",
	.help = "with --exact, keep every taken branch in its order",
};

static const struct option_spec within_option = {
	.name = "within",
	.value = "FUNCTION",
	.help = "in software, record only from its entry to its return; may be repeated, or a glob",
};

static const struct option_spec client_requests_option = {
	.name = "client-requests",
	.help = "with --exact, record the benchmarks that Callgrind's client requests mark",
};

static const struct option_spec no_callers_option = {
	.name = "no-callers",
	.help = "with --exact, keep no calling contexts, which is faster",
};

static const struct option_spec model_option = {
	.name = "model",
	.help = "in software, also model cache misses and mispredicts",
};

static const struct option_spec model_sizes_option = {
	.name = "model-sizes",
	.value = "LIST",
	.help = "for --model (default l1=32K,l2=1M,l3=16M,predictor=64K)",
};

static const struct option_spec breakdown_option = {
	.name = "breakdown",
	.help = "with --exact, list the kinds of work that modelled-cycles is made of",
};

static const struct option_spec isa_option = {
	.name = "isa",
	CHOICES([ISA_NATIVE] = "native", [ISA_V2] = "x86-64-v2", [ISA_V3] = "x86-64-v3"),
	.help = "in software, the CPU that the program sees",
};

static const struct option_spec memory_option = {
	.name = "mem",
	.help = "sample loads and stores, with their addresses and latencies",
};

static const struct option_spec data_option = {
	.name = "data",
	.letter = 'd',
	.help = "record the address, source and latency of memory accesses",
};

static const struct option_spec registers_option = {
	.name = "regs",
	.help = "record the general registers",
};

static const struct option_spec call_chains_option = {
	.name = "call-graph",
	.letter = 'g',
	.help = "record call chains, which are right without frame pointers too",
};

static const struct option_spec stack_size_option = {
	.name = "stack-size",
	.value = "BYTES",
	.help = "how much of the stack -g unwinds (default 32768, less at high rates)",
	.least = 256,
	.most = 64000,
};

static const struct option_spec frame_pointers_option = {
	.name = "frame-pointers",
	.help = "make -g follow frame pointers only, which costs less",
};

static const struct option_spec load_latency_option = {
	.name = "ldlat",
	.value = "CYCLES",
	.help = "the least latency of a load for --mem (default 30)",
	.least = 3,
	.most = UINT16_MAX,
};

static const struct option_spec device_option = {
	.name = "device",
	.value = "PATH",
	.help = "drain this device: pebt's own, or a simple-pebs driver's",
};

static const struct option_spec driver_option = {
	.name = "driver",
	CHOICES([DRIVER_LIBKPERF] = "libkperf", [DRIVER_KLEEN] = "kleen"),
	.help = "which simple-pebs driver that is (default libkperf)",
};

#define RATE_OPTIONS &period_option, &frequency_option
#define BRANCH_OPTIONS &branch_filter_option, &depth_option
#define DATA_OPTIONS &memory_option, &data_option, &registers_option
#define FIELD_OPTIONS DATA_OPTIONS, &call_chains_option

#define HARDWARE_OPTIONS                                                                           \
	DATA_OPTIONS, &count_only_option, &bts_option, &all_cpus_option, &cpus_option,             \
		&device_option

/* The first option of each row conflicts with all the others in that row. */
static const struct option_spec *const conflicts[][20] = {
	{ &period_option, &frequency_option },
	{ &pid_option, &all_cpus_option, &cpus_option },
	{ &no_branches_option, &branch_any_option, BRANCH_OPTIONS, &bts_option, &exact_option },
	{ &count_only_option, RATE_OPTIONS, &branch_any_option, BRANCH_OPTIONS, FIELD_OPTIONS,
	  &bts_option, &exact_option },
	{ &bts_option, &event_option, RATE_OPTIONS, BRANCH_OPTIONS, FIELD_OPTIONS, &exact_option },
	{ &exact_option, &event_option, RATE_OPTIONS, BRANCH_OPTIONS, DATA_OPTIONS, &pid_option,
	  &all_cpus_option, &cpus_option, &device_option },
	{ &load_latency_option, &event_option },
	{ &frame_pointers_option, &stack_size_option },
	{ &within_option, HARDWARE_OPTIONS },
	{ &client_requests_option, &within_option, &ordered_option },
	{ &no_callers_option, &call_chains_option },
	{ &isa_option, HARDWARE_OPTIONS, &pid_option },
	{ &model_option, HARDWARE_OPTIONS },
};

static const char *usage_problem(const struct options *options)
{
	uint64_t source = option_number(options, &source_option);

	if (!options->operand_count && !option_given(options, &pid_option) &&
	    !option_given(options, &all_cpus_option) && !option_given(options, &cpus_option))
		return "record needs a command to run, or -p, -a or -C";
	if (option_given(options, &device_option) && source > SOURCE_DEVICE)
		return "--device is for the device source";
	if (source != SOURCE_AUTO && source != SOURCE_STEP) {
		if (option_given(options, &exact_option))
			return "--exact is for the step source";
		if (option_given(options, &within_option) || option_given(options, &isa_option))
			return "--within and --isa are for the step source";
		if (option_given(options, &model_option))
			return "--model is for the step source";
	}
	if (!option_given(options, &exact_option)) {
		if (option_given(options, &ordered_option))
			return "--ordered needs --exact";
		if (option_given(options, &breakdown_option))
			return "--breakdown needs --exact";
		if (option_given(options, &no_callers_option) ||
		    option_given(options, &client_requests_option))
			return "--no-callers and --client-requests need --exact";
	}
	array_each (pattern, &option_value(options, &within_option)->all)
		if (!**pattern)
			return "--within needs the name of a function";
	if ((option_given(options, &stack_size_option) ||
	     option_given(options, &frame_pointers_option)) &&
	    !option_given(options, &call_chains_option))
		return "--stack-size and --frame-pointers need -g";
	if (option_given(options, &model_sizes_option) && !option_given(options, &model_option))
		return "--model-sizes needs --model";
	if (option_given(options, &driver_option) && !option_given(options, &device_option))
		return "--driver needs --device";
	if (option_given(options, &load_latency_option) && !option_given(options, &memory_option))
		return "--ldlat needs --mem";
	return labels_problem(options);
}

static int check_usage(const struct options *options)
{
	for (size_t i = 0; i < COUNT_OF(conflicts); i++)
		if (options_conflict(options, conflicts[i]))
			return STATUS_USAGE;
	return usage_problem(options) ? usage_error("record", "%s", usage_problem(options))
				      : STATUS_SUCCESS;
}

static struct sampling sampling_from(const struct options *options)
{
	enum sampling_mode mode = option_given(options, &count_only_option) ? MODE_COUNT
				  : option_given(options, &bts_option)      ? MODE_BTS
				  : option_given(options, &ordered_option)  ? MODE_ORDERED
				  : option_given(options, &exact_option)    ? MODE_EXACT
									    : MODE_SAMPLE;
	bool has_usual_branches = mode == MODE_SAMPLE &&
				  !option_given(options, &no_branches_option) &&
				  !option_given(options, &branch_filter_option);

	return (struct sampling){
		.target = { .pid = (pid_t)option_number(options, &pid_option),
			    .is_everything = option_given(options, &all_cpus_option) ||
					     option_given(options, &cpus_option),
			    .cpus = option_text(options, &cpus_option) },
		.mode = mode,
		.period = option_number(options, &period_option),
		.frequency = option_number(options, &frequency_option),
		.branch_filter = has_usual_branches ? BRANCH_FILTER_ANY : 0,
		.needs_branches = option_given(options, &branch_any_option) ||
				  option_given(options, &branch_filter_option) ||
				  option_given(options, &depth_option),
		.depth = (unsigned)option_number(options, &depth_option),
		.memory = option_given(options, &data_option) ||
			  option_given(options, &memory_option),
		.registers = option_given(options, &registers_option),
		.call_chains = option_given(options, &call_chains_option),
		.trusts_frame_pointers = option_given(options, &frame_pointers_option),
		.stack_size = (uint32_t)option_number(options, &stack_size_option),
		.device = option_text(options, &device_option),
		.driver = (enum simple_pebs_driver)option_number(options, &driver_option),
		.isa = (enum isa)option_number(options, &isa_option),
		.within = option_value(options, &within_option)->all.items,
		.within_count = option_value(options, &within_option)->all.count,
		.answers_client_requests = option_given(options, &client_requests_option),
		.has_no_callers = option_given(options, &no_callers_option),
		.shows_breakdown = option_given(options, &breakdown_option),
	};
}

static int read_events(const struct options *options, struct sampling *sampling,
		       event_specs *events, struct pebt_error *err)
{
	const struct option_value *filters = option_value(options, &branch_filter_option);
	uint64_t latency = option_given(options, &load_latency_option)
				   ? option_number(options, &load_latency_option)
				   : DEFAULT_LOAD_LATENCY;
	int ret = 0;

	for (size_t i = 0; i < filters->all.count && ret == 0; i++)
		ret = branch_filter_parse(filters->all.items[i], &sampling->branch_filter, err);
	for (size_t i = 0; i < option_value(options, &event_option)->all.count && ret == 0; i++)
		ret = event_specs_parse(events, option_value(options, &event_option)->all.items[i],
					err);
	if (ret == 0 && !events->count)
		ret = sampling_add_implied_events(
			sampling->mode, option_given(options, &memory_option) ? latency : 0, events,
			err);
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
		put_amount(&text, status->amount);
		put_plain(&text, ", ");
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
	struct recorder recorder = {
		.argv = options->operands,
		.choice = option_given(options, &device_option)
				  ? SOURCE_DEVICE
				  : (enum source_choice)option_number(options, &source_option),
		.sampling = *sampling,
		.duration_ns = option_number(options, &duration_option),
		.max_size = option_number(options, &max_size_option),
		.path = output_path_from(options),
		.labels = option_value(options, &label_option)->all.items,
		.label_count = option_value(options, &label_option)->all.count,
		.omits_commit = option_given(options, &no_commit_option),
		.writer_options = writer_options_from(options),
		.embed_options = embed_options_from(options),
		.notes = &console_notes,
		.show_status = show_status,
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
	struct sampling sampling = sampling_from(options);
	event_specs events = { 0 };
	struct pmus pmus = { 0 };
	struct model_sizes sizes;
	struct pebt_error err;
	int status = check_usage(options);

	sampling.pmus = &pmus;
	sampling.model = option_given(options, &model_option) ? &sizes : NULL;
	if (status == STATUS_SUCCESS &&
	    model_sizes_parse(option_text(options, &model_sizes_option), &sizes, &err) < 0)
		status = usage_error("record", "--model-sizes: %s", err.text);
	if (status == STATUS_SUCCESS && !pmus_load(&pmus)) {
		fail_for_memory();
		status = STATUS_RECORD_FAILURE;
	}
	if (status == STATUS_SUCCESS && read_events(options, &sampling, &events, &err) < 0)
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
	.options = OPTION_LIST(
		&output_option, &source_option, &event_option, RATE_OPTIONS, &count_only_option,
		&pid_option, &all_cpus_option, &cpus_option, &duration_option, &max_size_option,
		&branch_any_option, BRANCH_OPTIONS, &no_branches_option, &bts_option, &exact_option,
		&ordered_option, &no_callers_option, &within_option, &client_requests_option,
		&model_option, &model_sizes_option, &breakdown_option, &isa_option, FIELD_OPTIONS,
		&stack_size_option, &frame_pointers_option, &load_latency_option, &device_option,
		&driver_option, &label_option, &no_commit_option, &level_option, &embed_option,
		&binary_option, &sysroot_option),
	.runs_program = true,
	.run = run,
};
