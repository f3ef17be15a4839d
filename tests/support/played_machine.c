/* SPDX-License-Identifier: MIT */
#include "played_machine.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "decode/perf_abi.h"

#define LOADS "event=0xcd,umask=0x1,ldlat=3"

enum {
	MSR_TYPE = 12,
	LOAD_LATENCY_EVENT = 0x01cd,
	AUXILIARY_EVENT = 0x8203,
	EVENT_WITHOUT_PEBS = 0x412e,
	LEAST_PERIOD = 32,
};

const struct played_machine no_pmu = { 0 };
const struct played_machine nehalem = { { { "cpu", NULL, 4, 2, 16, 4,
					    "event=0x0b,umask=0x10,ldlat=3" } },
					.has_bts = true,
					.is_old = true };
const struct played_machine haswell = {
	{ { "cpu", NULL, 4, 2, 16, 4, LOADS, "event=0xd0,umask=0x82" } }, .has_bts = true
};
const struct played_machine skylake = {
	{ { "cpu", NULL, 4, 3, 32, 4, LOADS, "event=0xd0,umask=0x82" } }, .has_bts = true
};
const struct played_machine sapphire_rapids = { { { "cpu", NULL, 4, 3, 32, 8, LOADS,
						    "event=0xcd,umask=0x2", true } } };
const struct played_machine alder_lake = {
	{ { "cpu_core", "0-3", 4, 3, 32, 8, LOADS, "event=0xcd,umask=0x2", true },
	  { "cpu_atom", "4-11", 10, 2, 32, 6, "event=0xd0,umask=0x5,ldlat=3",
	    "event=0xd0,umask=0x6" } }
};

static char root[PATH_MAX / 2];

static void write_file(const char *pmu, const char *name, const char *text)
{
	char path[PATH_MAX];
	FILE *file;

	if (!text)
		return;
	snprintf(path, sizeof(path), "%s/bus/event_source/devices/%s/%s", root, pmu, name);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, S_IRWXU);
	}
	file = fopen(path, "w");
	if (!file || fprintf(file, "%s\n", text) < 0 || fclose(file))
		abort();
}

static void write_number(const char *pmu, const char *name, unsigned number)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", number);
	write_file(pmu, name, text);
}

static void write_core(const struct played_core *core)
{
	write_number(core->name, "type", core->type);
	write_number(core->name, "caps/branches", core->lbr_depth);
	write_file(core->name, "cpus", core->cpus);
	write_file(core->name, "format/event", "config:0-7");
	write_file(core->name, "format/umask", "config:8-15");
	write_file(core->name, "format/inv", "config:23");
	write_file(core->name, "format/cmask", "config:24-31");
	write_file(core->name, "format/ldlat", "config1:0-15");
	write_file(core->name, "events/mem-loads", core->loads);
	write_file(core->name, "events/mem-stores", core->stores);
	write_file(core->name, "events/mem-loads-aux",
		   core->needs_auxiliary ? "event=0x03,umask=0x82" : NULL);
}

void played_machine_set_up(const struct played_machine *machine)
{
	snprintf(root, sizeof(root), "%s/sysfs-XXXXXX",
		 getenv("BUILD_DIR") ? getenv("BUILD_DIR") : ".");
	if (!mkdtemp(root))
		abort();
	setenv("SYSFS_PATH", root, 1);
	for (size_t i = 0; i < COUNT_OF(machine->cores) && machine->cores[i].name; i++)
		write_core(&machine->cores[i]);
	write_number("msr", "type", MSR_TYPE);
	write_file("msr", "format/event", "config:0-63");
	write_file("msr", "events/aperf", "event=0x01");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

void played_machine_tear_down(void)
{
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static bool is_for_cores(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE && attr->type != MSR_TYPE;
}

static int check_generally(const struct played_machine *machine, const struct perf_event_attr *attr)
{
	if (machine->is_old &&
	    (attr->read_format & READ_LOST || attr->sample_type & SAMPLE_WEIGHT_STRUCT ||
	     (attr->inherit && attr->sample_type & SAMPLE_READ)))
		return EINVAL;
	if (machine->is_paranoid && !attr->exclude_kernel)
		return EACCES;
	if (attr->type == MSR_TYPE && (attr->sample_period || attr->exclude_kernel))
		return EINVAL;
	return !is_for_cores(attr) && attr->branch_sample_type ? EOPNOTSUPP : 0;
}

static int check_on_core(const struct played_machine *machine, const struct played_core *core,
			 const struct perf_event_attr *attr, bool follows_auxiliary)
{
	bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	uint64_t type = is_generic ? attr->config >> 32 : attr->type;

	if (!core->name || (type && type != core->type))
		return ENOENT;
	if (attr->precise_ip > core->max_precision ||
	    (attr->branch_sample_type && !core->lbr_depth))
		return EOPNOTSUPP;
	if (is_generic && (uint32_t)attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
	    attr->sample_period == 1)
		return machine->has_bts && attr->exclude_kernel && !attr->precise_ip ? 0
										     : EOPNOTSUPP;
	if ((attr->precise_ip && attr->config == EVENT_WITHOUT_PEBS) ||
	    (attr->sample_period && !attr->freq && attr->sample_period < LEAST_PERIOD))
		return EINVAL;
	return core->needs_auxiliary && attr->config == LOAD_LATENCY_EVENT &&
			       attr->sample_type & SAMPLE_DATA_SRC && !follows_auxiliary
		       ? ENODATA
		       : 0;
}

int played_machine_try(const struct perf_event_attr *attrs, size_t count, uint32_t cpu,
		       void *context)
{
	const struct played_machine *machine = context;
	const struct played_core *core = &machine->cores[machine->cores[1].name && cpu >= 4];
	bool follows_auxiliary = false;
	unsigned used = 0;
	int failure = 0;

	for (const struct perf_event_attr *attr = attrs; attr < attrs + count && !failure; attr++) {
		failure = attr->inherit != attrs->inherit ? EINVAL : check_generally(machine, attr);
		if (!failure && is_for_cores(attr))
			failure = check_on_core(machine, core, attr, follows_auxiliary);
		if (!failure && is_for_cores(attr) && ++used > core->counters)
			failure = EINVAL;
		follows_auxiliary |= attr->config == AUXILIARY_EVENT;
	}
	return failure;
}
