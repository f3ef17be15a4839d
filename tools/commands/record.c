/* SPDX-License-Identifier: MIT */
#include "capture/request/event_names.h"
#include "cli/recording.h"
#include "commands/commands.h"
#include "model/events.h"

enum {
	DEFAULT_LOAD_LATENCY = 30,
	DEFAULT_KEPT_FILES = 10,
	DEFAULT_FLIGHT_MEMORY = 256 << 20,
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
	.value = "LIST",
	.help = "record running processes, such as 71,93, and their descendants, until they or "
		"COMMAND end",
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

static const struct option_spec keep_last_option = {
	.name = "keep-last",
	.value = "TIME",
	.help = "hold only so much, and write it on SIGUSR2 and at the end; --max-size bounds it",
	.parse = word_to_duration,
};
static const struct option_spec every_option = {
	.name = "every",
	.value = "TIME",
	.help = "as --keep-last, but also write a trace so often",
	.parse = word_to_duration,
};
static const struct option_spec keep_files_option = {
	.name = "keep-files",
	.value = "N",
	.help = "how many traces of --every to keep (default 10)",
	.least = 1,
	.most = UINT32_MAX,
};
static const struct option_spec off_cpu_option = {
	.name = "off-cpu",
	.help = "also record how long each thread waits, and where; a flight recorder does",
};
static const struct option_spec no_off_cpu_option = {
	.name = "no-off-cpu",
	.help = "make a flight recorder leave that out",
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

static const struct option_spec breakdown_option = {
	.name = "breakdown",
	.help = "with --exact, list the kinds of work that modelled-cycles is made of",
};

static const struct option_spec isa_option = {
	.name = "isa",
	ISA_CHOICES,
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
	{ &keep_last_option, &count_only_option, &exact_option },
	{ &every_option, &count_only_option, &exact_option },
	{ &off_cpu_option, &no_off_cpu_option, &count_only_option, &exact_option, &all_cpus_option,
	  &cpus_option },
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
	if ((option_given(options, &stack_size_option) ||
	     option_given(options, &frame_pointers_option)) &&
	    !option_given(options, &call_chains_option))
		return "--stack-size and --frame-pointers need -g";
	if (option_given(options, &model_sizes_option) && !option_given(options, &model_option))
		return "--model-sizes needs --model";
	if (option_given(options, &keep_files_option) && !option_given(options, &every_option))
		return "--keep-files needs --every";
	if (option_given(options, &driver_option) && !option_given(options, &device_option))
		return "--driver needs --device";
	if (option_given(options, &load_latency_option) && !option_given(options, &memory_option))
		return "--ldlat needs --mem";
	return NULL;
}

static int check_usage(const struct options *options)
{
	for (size_t i = 0; i < COUNT_OF(conflicts); i++)
		if (options_conflict(options, conflicts[i]))
			return STATUS_USAGE;
	return usage_problem(options) ? usage_error("record", "%s", usage_problem(options))
				      : STATUS_SUCCESS;
}

static struct flight_options flight_from(const struct options *options)
{
	uint64_t every = option_number(options, &every_option);

	return (struct flight_options){
		.keep_ns = option_given(options, &keep_last_option)
				   ? option_number(options, &keep_last_option)
				   : every,
		.every_ns = every,
		.files = option_given(options, &keep_files_option)
				 ? option_number(options, &keep_files_option)
				 : DEFAULT_KEPT_FILES,
		.memory = option_given(options, &max_size_option)
				  ? option_number(options, &max_size_option)
				  : DEFAULT_FLIGHT_MEMORY,
	};
}

static enum waits_wish waits_from(const struct options *options)
{
	if (option_given(options, &off_cpu_option))
		return WAITS_NEEDED;
	return flight_from(options).keep_ns && !option_given(options, &no_off_cpu_option) &&
			       !option_given(options, &all_cpus_option) &&
			       !option_given(options, &cpus_option)
		       ? WAITS_IF_OFFERED
		       : WAITS_NONE;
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
		.target = { .is_everything = option_given(options, &all_cpus_option) ||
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
		.waits = waits_from(options),
		.is_endless = flight_from(options).keep_ns,
		.trusts_frame_pointers = option_given(options, &frame_pointers_option),
		.stack_size = (uint32_t)option_number(options, &stack_size_option),
		.device = option_text(options, &device_option),
		.driver = (enum simple_pebs_driver)option_number(options, &driver_option),
		.isa = (enum isa)option_number(options, &isa_option),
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

typedef ARRAY(pid_t) pid_array;

/* Commas are perf's way to list them, and white space is that of pidof and pgrep. */
static int read_pids(const struct options *options, pid_array *pids)
{
	array_each (text, &option_value(options, &pid_option)->all) {
		const char *separators = ", \t\n";
		size_t before = pids->count;
		uint64_t pid = 1;

		for (const char *rest = *text; pid && *(rest += strspn(rest, separators));) {
			struct word word = { .text = rest, .size = strcspn(rest, separators) };

			if (!word_to_number(word, &pid) || pid > INT32_MAX)
				pid = 0;
			if (!array_append(pids, (pid_t)pid))
				return fail_for_memory();
			rest += word.size;
		}
		if (!pid || pids->count == before)
			return usage_error("record", "--pid takes numbers from 1 to %d, not '%s'",
					   INT32_MAX, *text);
	}
	return STATUS_SUCCESS;
}

static int record(const struct options *options, const struct sampling *sampling)
{
	struct recorder recorder = {
		.choice = option_given(options, &device_option)
				  ? SOURCE_DEVICE
				  : (enum source_choice)option_number(options, &source_option),
		.sampling = *sampling,
		.duration_ns = option_number(options, &duration_option),
		.flight = flight_from(options),
	};

	recorder.max_size = recorder.flight.keep_ns ? 0 : option_number(options, &max_size_option);

	return run_recorder(options, &recorder);
}

static int run(const struct options *options)
{
	struct sampling sampling = sampling_from(options);
	event_specs events = { 0 };
	pid_array pids = { 0 };
	struct pmus pmus = { 0 };
	struct model_sizes sizes;
	struct pebt_error err;
	int status = check_usage(options);

	sampling.pmus = &pmus;
	sampling.model = option_given(options, &model_option) ? &sizes : NULL;
	if (status == STATUS_SUCCESS)
		status = read_pids(options, &pids);
	sampling.target.pids = (struct pid_list){ .items = pids.items, .count = pids.count };
	if (status == STATUS_SUCCESS)
		status = check_recording(options, &sizes);
	if (status == STATUS_SUCCESS && !pmus_load(&pmus)) {
		fail_for_memory();
		status = STATUS_RECORD_FAILURE;
	}
	if (status == STATUS_SUCCESS && read_events(options, &sampling, &events, &err) < 0)
		status = usage_error("record", "%s", err.text);
	if (status == STATUS_SUCCESS)
		status = record(options, &sampling);
	array_free(&events);
	array_free(&pids);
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
		&keep_last_option, &every_option, &keep_files_option, &off_cpu_option,
		&no_off_cpu_option, &branch_any_option, BRANCH_OPTIONS, &no_branches_option,
		&bts_option, &exact_option, &ordered_option, &no_callers_option, &within_option,
		&client_requests_option, &model_option, &model_sizes_option, &breakdown_option,
		&isa_option, FIELD_OPTIONS, &stack_size_option, &frame_pointers_option,
		&load_latency_option, &device_option, &driver_option, RECORDING_OPTIONS),
	.runs_program = true,
	.run = run,
};
