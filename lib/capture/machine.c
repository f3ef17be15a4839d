/* SPDX-License-Identifier: MIT */
#include "capture/machine.h"

#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/system_files.h"

static void read_cpu_field(struct description *description, const char *name, const char *value)
{
	struct pebt_cpu *cpu = &description->cpu;
	struct pebt_fact number = { 0 };

	if (*value >= '0' && *value <= '9')
		number = fact_read(strtoull(value, NULL, 10));
	if (strcmp(name, "vendor_id") == 0)
		cpu->vendor = arena_string(&description->arena, value);
	else if (strcmp(name, "model name") == 0)
		cpu->brand = arena_string(&description->arena, value);
	else if (strcmp(name, "cpu family") == 0)
		cpu->family = number;
	else if (strcmp(name, "model") == 0)
		cpu->model = number;
	else if (strcmp(name, "stepping") == 0)
		cpu->stepping = number;
}

/* The first CPU's lines read like "model name\t: ...", and end with an empty one. */
static void read_cpu(struct description *description, struct buffer *storage)
{
	char *text = read_system_file(storage, "/proc/cpuinfo"), *line;

	while ((line = next_line(&text)) && *line) {
		const char *value = strstr(line, ": ");

		line[strcspn(line, "\t:")] = '\0';
		if (value)
			read_cpu_field(description, line, value + 2);
	}
}

static struct pebt_fact read_lbr_depth(const char *pmu)
{
	int64_t depth;

	if (!read_system_number(&depth, PMU_DIRECTORY "/%s/caps/branches", pmu))
		return (struct pebt_fact){ 0 };
	return fact_read((uint64_t)depth);
}

static void read_core_types(struct description *description, struct buffer *storage)
{
	static const char *const names[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char *text = read_system_file(storage, PMU_DIRECTORY "/%s/cpus", names[i]);
		const char *cpus = next_line(&text);
		struct pebt_core_type *type =
			cpus && *cpus ? description_core_type(description, names[i]) : NULL;

		if (!type)
			continue;
		type->cpus = arena_string(&description->arena, cpus);
		type->lbr_depth = read_lbr_depth(names[i]);
	}
}

static void make_id(uint8_t *id)
{
	if (getrandom(id, PEBT_RECORDING_ID_SIZE, GRND_NONBLOCK) == PEBT_RECORDING_ID_SIZE)
		return;
	store_le(id, clock_now(CLOCK_REALTIME), sizeof(uint64_t));
	store_le(id + sizeof(uint64_t), clock_now(CLOCK_MONOTONIC) ^ (uint64_t)getpid() << 40,
		 sizeof(uint64_t));
}

void machine_describe(struct description *description)
{
	long online = sysconf(_SC_NPROCESSORS_ONLN);
	struct buffer storage = { 0 };
	struct utsname system;

	make_id(description->recording.id);
	if (uname(&system) == 0) {
		description->recording.host = arena_string(&description->arena, system.nodename);
		description->recording.kernel = arena_string(&description->arena, system.release);
		description->cpu.architecture = arena_string(&description->arena, system.machine);
	}
	if (online > 0)
		description->cpu.count = fact_read((uint64_t)online);
	description->cpu.lbr_depth = read_lbr_depth("cpu");
	read_cpu(description, &storage);
	read_core_types(description, &storage);
	buffer_free(&storage);
}
