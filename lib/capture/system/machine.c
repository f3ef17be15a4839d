/* SPDX-License-Identifier: MIT */
#include "capture/system/machine.h"

#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/system/system_files.h"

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

static struct pebt_fact lbr_depth_of(const struct pmu *pmu)
{
	return pmu->lbr_depth ? fact_read(pmu->lbr_depth) : (struct pebt_fact){ 0 };
}

static void describe_cores(const struct pmus *pmus, struct description *description)
{
	if (pmus->core_count == 1)
		description->cpu.lbr_depth = lbr_depth_of(pmus->all.items);
	for (size_t i = 0; pmus->core_count > 1 && i < pmus->core_count; i++) {
		const struct pmu *pmu = &pmus->all.items[i];
		struct pebt_core_type *type = description_core_type(description, pmu->name);

		if (!type)
			continue;
		type->cpus = arena_string(&description->arena, pmu->cpus);
		type->lbr_depth = lbr_depth_of(pmu);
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

void machine_describe(const struct pmus *pmus, struct description *description)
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
	read_cpu(description, &storage);
	describe_cores(pmus, description);
	buffer_free(&storage);
}

bool machine_is_container(void)
{
	return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0 ||
	       getenv("KUBERNETES_SERVICE_HOST") || getenv("container");
}
