/* SPDX-License-Identifier: MIT */
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/compiler.h"
#include "kernel.h"

static char root[PATH_MAX / 2];

PRINTF_LIKE(3) static void write_file(const char *folder, const char *name, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s/%s", root, folder, name);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, S_IRWXU);
	}
	file = fopen(path, "w");
	if (!file)
		abort();
	va_start(arguments, format);
	vfprintf(file, format, arguments);
	va_end(arguments);
	if (fputc('\n', file) < 0 || fclose(file))
		abort();
}

static void write_pmu(const struct played_pmu *pmu, enum played_linux linux_version)
{
	char folder[NAME_MAX];

	snprintf(folder, sizeof(folder), "bus/event_source/devices/%s", pmu->name);
	write_file(folder, "type", "%u", pmu->type);
	if (pmu->cpu_count)
		write_file(folder, "cpus", "%u-%u", pmu->first_cpu,
			   pmu->first_cpu + pmu->cpu_count - 1);
	if (pmu->lbr_depth)
		write_file(folder, "caps/branches", "%u", pmu->lbr_depth);
	for (const char *const *file = pmu->files; *file; file += 2)
		write_file(folder, file[0], "%s", file[1]);
	/* perf_ibs_op_init() */
	if (strcmp(pmu->name, "ibs_op") == 0 && linux_version >= LINUX_7_3)
		write_file(folder, "format/swfilt", "config2:0");
}

void played_sysfs_create(const struct played_machine *machine)
{
	snprintf(root, sizeof(root), "%s/sysfs-XXXXXX",
		 getenv("BUILD_DIR") ? getenv("BUILD_DIR") : ".");
	if (!mkdtemp(root))
		abort();
	setenv("SYSFS_PATH", root, 1);
	write_file("devices/system/cpu", "online", "0-%u", machine->cpu_count - 1);
	write_file("devices/system/cpu", "present", "0-%u", machine->cpu_count - 1);
	for (size_t i = 0; i < MAX_PLAYED_PMUS && machine->pmus[i]; i++)
		write_pmu(machine->pmus[i], machine->linux_version);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

void played_sysfs_remove(void)
{
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
