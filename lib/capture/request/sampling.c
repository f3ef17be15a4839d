/* SPDX-License-Identifier: MIT */
#include "capture/request/sampling.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "capture/system/running.h"
#include "capture/system/system_files.h"
#include "model/events.h"
#include "symbols/unwind/unwind.h"
#include <sys/utsname.h>

enum {
	DEFAULT_FREQUENCY = 4000,
	UNWINDING_FREQUENCY = 1000,
	ENDLESS_FREQUENCY = 99, /* which is not in step with timers of round periods */
};

int sampling_add_implied_events(enum sampling_mode mode, uint64_t latency, event_specs *events,
				struct pebt_error *err)
{
	char list[EVENT_TEXT_SIZE] = "";
	int ret;

	if (mode == MODE_BTS)
		return event_specs_parse(events, "branches/period=1/u", err);
	if (mode == MODE_COUNT)
		strcpy(list, "task-clock,context-switches,page-faults,cycles,instructions,branches,"
			     "branch-misses");
	else if (latency)
		snprintf(list, sizeof(list), "mem-loads/ldlat=%" PRIu64 "/,mem-stores", latency);
	ret = *list ? event_specs_parse(events, list, err) : 0;
	for (size_t i = 0; i < events->count; i++)
		events->items[i].is_optional = true;
	return ret;
}

/* The kernel reserves the whole size for each sample, so it must fall as the rate rises. */
static int choose_stack_size(struct sampling *sampling, uint64_t frequency, struct pebt_error *err)
{
	enum {
		LEAST = 8 << 10,
		MOST = 32 << 10,
		BYTES_PER_SECOND = MOST * UNWINDING_FREQUENCY
	};
	struct utsname system;

	if (!sampling->call_chains || sampling->trusts_frame_pointers ||
	    sampling->branch_filter & BRANCH_FILTER_CALL_STACK || uname(&system) < 0 ||
	    strcmp(system.machine, "x86_64") != 0)
		sampling->stack_size = 0;
	else if (!unwind_supports(system.machine))
		/* Software branches have their callers without unwinding. */
		return error_set(err, sampling->needs_branches ? PEBT_EUNSUPPORTED : PEBT_EINVAL,
				 "-g cannot unwind in a build without libdw; -g --frame-pointers "
				 "follows frame pointers, and misses the callers that have none");
	else if (!sampling->stack_size)
		sampling->stack_size = (uint32_t)max_u64(
			LEAST, BYTES_PER_SECOND /
				       max_u64(sampling->period ? DEFAULT_FREQUENCY / 2 : frequency,
					       UNWINDING_FREQUENCY));
	sampling->stack_size &= ~7U; /* the kernel takes whole words */
	return 0;
}

int sampling_fill_defaults(struct sampling *sampling, struct pebt_error *err)
{
	static const struct event_spec cycles = { .name = "cycles" };
	uint64_t frequency = sampling->frequency;
	int64_t most;
	int ret;

	if (!sampling->event_count) {
		sampling->events = &cycles;
		sampling->event_count = 1;
	}
	for (size_t i = 0; i < sampling->event_count; i++)
		frequency = max_u64(frequency, sampling->events[i].frequency);
	if (!read_system_number(&most, "/proc/sys/kernel/perf_event_max_sample_rate") || most <= 0)
		most = INT64_MAX;
	if (frequency > (uint64_t)most)
		return error_set(err, PEBT_EINVAL,
				 "kernel.perf_event_max_sample_rate allows only %" PRId64 " Hz",
				 most);
	ret = choose_stack_size(sampling, frequency, err);
	if (ret < 0)
		return ret;
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = min_u64(sampling->is_endless   ? ENDLESS_FREQUENCY
					      : sampling->stack_size ? UNWINDING_FREQUENCY
								     : DEFAULT_FREQUENCY,
					      (uint64_t)most);
	return 0;
}

int target_list_cpus(struct target target, const char *list, u32_array *cpus,
		     struct pebt_error *err)
{
	struct buffer storage = { 0 };
	u32_array chosen = { 0 };
	bool ok;

	if (!list)
		list = read_system_file(&storage, "%s/devices/system/cpu/online", sysfs_root());
	ok = list && parse_cpu_list(list, cpus) && cpus->count &&
	     (!target.cpus || parse_cpu_list(target.cpus, &chosen));
	array_filter(cpu, cpus, !target.cpus || cpu_list_holds(&chosen, *cpu));
	array_free(&chosen);
	buffer_free(&storage);
	return ok ? 0 : error_set(err, PEBT_EUNSUPPORTED, "/sys does not list this machine's CPUs");
}

int target_check(struct target target, struct pebt_error *err)
{
	u32_array online = { 0 }, chosen = { 0 };
	int ret = target.cpus ? target_list_cpus(target, NULL, &online, err) : 0;

	for (size_t i = 0; i < target.pids.count && ret == 0; i++)
		if (!process_is_running(target.pids.items[i]))
			ret = error_set(err, PEBT_EINVAL, "there is no process %d",
					target.pids.items[i]);
	if (ret == 0 && target.cpus && !parse_cpu_list(target.cpus, &chosen))
		ret = error_set(err, PEBT_EINVAL, "'%s' is no list of CPUs, such as 0,2-3",
				target.cpus);
	for (size_t i = 0; i < chosen.count && ret == 0; i++)
		if (!cpu_list_holds(&online, chosen.items[i]))
			ret = error_set(err, PEBT_EINVAL, "CPU %" PRIu32 " is not online",
					chosen.items[i]);
	array_free(&online);
	array_free(&chosen);
	return ret;
}
