/* SPDX-License-Identifier: MIT */
#include "capture/system/pmus.h"

#include <dirent.h>
#include <inttypes.h>

#include "base/error.h"
#include "capture/system/system_files.h"

#define DEVICES "%s/bus/event_source/devices"

const char *sysfs_root(void)
{
	const char *root = getenv("SYSFS_PATH");

	return root && *root ? root : "/sys";
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* It leaves out names with a dot: a file such as "energy.unit" only describes another. */
static bool list_directory(const char *path, name_list *names, struct arena *arena)
{
	DIR *directory = path ? opendir(path) : NULL;
	bool ok = true;

	for (const struct dirent *entry; ok && directory && (entry = readdir(directory));)
		if (!strchr(entry->d_name, '.'))
			ok = array_append(names, arena_string(arena, entry->d_name));
	if (directory)
		closedir(directory);
	if (!ok || arena->failed)
		return false;
	array_sort(names, compare_names);
	return true;
}

static char *read_line(const char *pmu, const char *folder, const char *file,
		       struct buffer *storage)
{
	char *text =
		read_system_file(storage, DEVICES "/%s/%s/%s", sysfs_root(), pmu, folder, file);

	return next_line(&text);
}

static unsigned read_number(const char *pmu, const char *file)
{
	int64_t number;

	read_system_number(&number, DEVICES "/%s/%s", sysfs_root(), pmu, file);
	return (unsigned)number;
}

static struct pmu read_pmu(const char *name, struct arena *arena)
{
	struct buffer storage = { 0 };
	int64_t level;
	struct pmu pmu = {
		.name = name,
		.type = read_number(name, "type"),
		.heeds_precision = read_system_number(&level, DEVICES "/%s/caps/max_precise",
						      sysfs_root(), name),
		.lbr_depth = read_number(name, "caps/branches"),
	};

	pmu.cpus = arena_string(arena, read_line(name, ".", "cpus", &storage));
	pmu.model = arena_string(arena, read_line(name, "caps", "pmu_name", &storage));
	pmu.is_core = (pmu.cpus && *pmu.cpus) || strcmp(name, "cpu") == 0;
	if (!pmu.is_core)
		pmu.cpus = arena_string(arena, read_line(name, ".", "cpumask", &storage));
	buffer_free(&storage);
	return pmu;
}

static int compare_pmus(const void *first, const void *second)
{
	const struct pmu *a = first, *b = second;

	if (a->is_core != b->is_core)
		return b->is_core - a->is_core;
	return a->is_core ? (a->type > b->type) - (a->type < b->type) : strcmp(a->name, b->name);
}

bool pmus_load(struct pmus *pmus)
{
	name_list names = { 0 };
	bool ok = list_directory(arena_printf(&pmus->arena, DEVICES, sysfs_root()), &names,
				 &pmus->arena);

	for (size_t i = 0; ok && i < names.count; i++) {
		struct pmu pmu = read_pmu(names.items[i], &pmus->arena);

		pmus->core_count += pmu.is_core;
		ok = array_append(&pmus->all, pmu);
	}
	array_sort(&pmus->all, compare_pmus);
	array_free(&names);
	return ok && !pmus->arena.failed;
}

const struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
	for (size_t i = 0; i < pmus->all.count; i++)
		if (strcmp(pmus->all.items[i].name, name) == 0)
			return &pmus->all.items[i];
	return NULL;
}

char *pmu_alias(const struct pmu *pmu, const char *name, struct buffer *storage)
{
	return strpbrk(name, "./") ? NULL : read_line(pmu->name, "events", name, storage);
}

bool pmu_list_aliases(const struct pmu *pmu, name_list *names, struct arena *arena)
{
	return list_directory(arena_printf(arena, DEVICES "/%s/events", sysfs_root(), pmu->name),
			      names, arena);
}

bool pmu_has_term(const struct pmu *pmu, const char *term)
{
	struct buffer storage = { 0 };
	bool has_term = read_line(pmu->name, "format", term, &storage);

	buffer_free(&storage);
	return has_term;
}

/* Gives 0 for "config", 1 for "config1" and 2 for "config2", if `end` follows it; else -1. */
static int config_word(const char *text, char end)
{
	size_t length = strlen("config");

	if (strncmp(text, "config", length) != 0)
		return -1;
	if (text[length] == end)
		return 0;
	return (text[length] == '1' || text[length] == '2') && text[length + 1] == end
		       ? text[length] - '0'
		       : -1;
}

/* Spreads a value over the bits of a list such as "0-7,32-35". Gives the part that did not fit. */
static uint64_t deposit(const char *bits, uint64_t value, uint64_t *word)
{
	u32_array places = { 0 };

	parse_cpu_list(bits, &places);
	for (size_t i = 0; i < places.count && places.items[i] < 64; i++, value >>= 1)
		*word = (*word & ~(UINT64_C(1) << places.items[i])) | (value & 1)
									      << places.items[i];
	array_free(&places);
	return value;
}

int pmu_set_term(const struct pmu *pmu, const char *term, uint64_t value,
		 struct event_encoding *encoding, struct pebt_error *err)
{
	struct buffer storage = { 0 };
	const char *format = pmu ? read_line(pmu->name, "format", term, &storage) : NULL;
	int word = format ? config_word(format, ':') : config_word(term, '\0'), ret = 0;

	if (word < 0)
		ret = error_set(err, PEBT_EINVAL, "%s has no event or term '%s'",
				pmu ? pmu->name : "this machine", term);
	else if (!format)
		encoding->config[word] = value;
	else if (deposit(strchr(format, ':') + 1, value, &encoding->config[word]))
		ret = error_set(err, PEBT_EINVAL, "%" PRIu64 " does not fit in %s, which is %s",
				value, term, format);
	buffer_free(&storage);
	return ret;
}

void pmus_free(struct pmus *pmus)
{
	array_free(&pmus->all);
	arena_free(&pmus->arena);
}
