/* SPDX-License-Identifier: MIT */
#include "capture/selftest/selftest.h"

#include <unistd.h>

#include "base/error.h"
#include "capture/system/machine.h"
#include "capture/system/system_files.h"

#define IPS_IN_LOOP "IPs are in the loop"
#define BRANCHES_IN_ORDER "branches are the loop's, in its order"
#define AT_THE_STORE "samples have the store's IP and address"

static const struct check timer = {
	.name = "timer samples",
	.loop = LOOP_BRANCHING,
	.event = "cpu-clock:u",
	.judge = judge_ip,
	.what_is_right = IPS_IN_LOOP,
};

static const struct check faults = {
	.name = "page faults",
	.loop = LOOP_FAULTING,
	.event = "page-faults/period=1/u",
	.needs_data = true,
	.judge = judge_address,
	.what_is_right = AT_THE_STORE,
};

static const struct check software_branches = {
	.name = "software-made branches",
	.period = 1000003,
	.loop = LOOP_BRANCHING,
	.needs_branches = true,
	.judge = judge_branches,
	.what_is_right = BRANCHES_IN_ORDER,
};

/*
 * A rate would start with a burst of samples in exec, so most have a fixed period. That also has
 * the kernel gather PEBS records in batches. The loads take the other path, one record at a time.
 */
static const struct check hardware_checks[] = {
	{
		.name = "cycle samples",
		.loop = LOOP_BRANCHING,
		.event = "cycles/period=500009/u",
		.judge = judge_ip,
		.what_is_right = IPS_IN_LOOP,
	},
	{
		.name = "LBR stacks",
		.loop = LOOP_BRANCHING,
		.event = "cycles/period=500009/u",
		.needs_branches = true,
		.judge = judge_branches,
		.what_is_right = BRANCHES_IN_ORDER,
	},
	{
		.name = "precise IPs",
		.loop = LOOP_STORING,
		.event = "mem-stores/period=20011/upp",
		.least_precision = 2,
		.judge = judge_precise_ip,
		.what_is_right = "IPs are exactly the store's",
	},
	{
		.name = "stores",
		.loop = LOOP_STORING,
		.event = "mem-stores/period=20011/upp",
		.needs_data = true,
		.least_precision = 2,
		.judge = judge_address,
		.what_is_right = AT_THE_STORE,
	},
	{
		.name = "loads",
		.loop = LOOP_LOADING,
		.event = "mem-loads/ldlat=30/upp",
		.needs_data = true,
		.least_precision = 2,
		.judge = judge_load,
		.what_is_right = "samples have the load's IP and address, and a latency",
	},
};

static const char *const source_names[] = {
	[SOURCE_DEVICE] = "device", [SOURCE_PERF] = "perf", [SOURCE_STEP] = "step"
};

/* With a `core`, the loop runs on that core type only. */
static int add_row(struct selftest *test, const struct check_setting *setting,
		   const struct check *check, const struct pmu *core, struct pebt_error *err)
{
	struct selftest_row row = {
		.source = source_names[setting->source],
		.core_type = core ? core->name : NULL,
		.check = check->name,
		.result = { .verdict = CHECK_UNAVAILABLE,
			    .detail = "this process may not run on those CPUs" },
	};
	cpu_set_t before;
	int ret = 0;

	if (!core) {
		ret = check_run(check, setting, &row.result, err);
	} else if (affinity_narrow(core->cpus, &before)) {
		ret = check_run(check, setting, &row.result, err);
		affinity_restore(&before);
	}
	return ret < 0 || array_append(&test->rows, row) ? ret : error_no_memory(err);
}

static int check_counting_source(struct selftest *test, const struct check_setting *setting,
				 struct pebt_error *err)
{
	bool is_hybrid = test->pmus.core_count > 1;
	int ret = add_row(test, setting, &timer, NULL, err);
	struct selftest_row *first;

	if (ret < 0)
		return ret;
	/* The timer needs no hardware, so every other check would fail for the same reason. */
	first = &test->rows.items[test->rows.count - 1];
	if (first->result.verdict == CHECK_UNAVAILABLE) {
		first->check = "all";
		return 0;
	}
	if (setting->source == SOURCE_PERF)
		ret = add_row(test, setting, &faults, NULL, err);
	for (size_t type = 0; type < (is_hybrid ? test->pmus.core_count : 1); type++)
		for (size_t i = 0; i < COUNT_OF(hardware_checks) && ret == 0; i++)
			ret = add_row(test, setting, &hardware_checks[i],
				      is_hybrid ? &test->pmus.all.items[type] : NULL, err);
	return ret;
}

static int check_sources(struct selftest *test, const char *trace_path, struct pebt_error *err)
{
	struct check_setting setting = { .pmus = &test->pmus,
					 .source = SOURCE_PERF,
					 .trace_path = trace_path,
					 .arena = &test->arena };
	int ret = check_counting_source(test, &setting, err);

	setting.source = SOURCE_DEVICE;
	if (ret == 0)
		ret = check_counting_source(test, &setting, err);
	setting.source = SOURCE_STEP;
	return ret < 0 ? ret : add_row(test, &setting, &software_branches, NULL, err);
}

int selftest_run(struct selftest *test, struct pebt_error *err)
{
	const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : "/tmp";
	char *folder = arena_printf(&test->arena, "%s/pebt-selftest-XXXXXX", parent);
	const char *trace_path;
	int ret;

	description_init(&test->machine);
	if (!folder || !pmus_load(&test->pmus))
		return error_no_memory(err);
	machine_describe(&test->pmus, &test->machine);
	test->is_virtual = cpuid_read(NULL).is_virtual;
	if (!mkdtemp(folder))
		return error_errno(err, "%s: cannot make a folder for the traces (see TMPDIR)",
				   parent);
	trace_path = arena_printf(&test->arena, "%s/loop.pebt", folder);
	ret = trace_path ? check_sources(test, trace_path, err) : error_no_memory(err);
	rmdir(folder);
	return ret;
}

size_t selftest_count(const struct selftest *test, enum check_verdict verdict)
{
	size_t count = 0;

	for (size_t i = 0; i < test->rows.count; i++)
		count += test->rows.items[i].result.verdict == verdict;
	return count;
}

void selftest_free(struct selftest *test)
{
	pmus_free(&test->pmus);
	description_free(&test->machine);
	array_free(&test->rows);
	arena_free(&test->arena);
}
