/* SPDX-License-Identifier: MIT */
#include "capture/system/process_maps.h"

#include <limits.h>
#include <sys/ioctl.h>

#include "capture/system/system_files.h"

#define DELETED " (deleted)"
#define ANONYMOUS "//anon"

enum {
	LINUX_MAP_SHARED = 1,
	LINUX_MAP_PRIVATE = 2,

	FIRST_READING = 1 << 12,
};

/* Linux's struct procmap_query, which headers before 6.11 lack. */
struct map_query {
	uint64_t size, flags, address;
	uint64_t start, end, permissions, page_size, offset, inode;
	uint32_t device_major, device_minor, path_size, build_id_size;
	uint64_t path, build_id;
};

#define QUERY_MAP _IOWR('f', 17, struct map_query)

/* The other permissions have the bits of PROTECTION_. */
#define QUERIED_SHARED 8

/* Reads a number, and moves past the character that ends it. */
static uint64_t take_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);

	*text += **text != '\0';
	return number;
}

/* Lines read like "55d0c000-55d0d000 r-xp 00001000 fd:01 1234   /usr/bin/true". */
static void parse_line(char *line, struct sideband_draft *draft)
{
	struct pebt_sideband *record = &draft->record;
	const char *permissions;

	record->start = take_number(&line, 16);
	record->length = take_number(&line, 16) - record->start;
	permissions = line;
	record->protection = (permissions[0] == 'r' ? PROTECTION_READ : 0) |
			     (permissions[1] == 'w' ? PROTECTION_WRITE : 0) |
			     (permissions[2] == 'x' ? PROTECTION_EXECUTE : 0);
	record->map_flags = permissions[3] == 's' ? LINUX_MAP_SHARED : LINUX_MAP_PRIVATE;
	line += strlen("r-xp");
	record->offset = take_number(&line, 16);
	record->device_major = (uint32_t)take_number(&line, 16);
	record->device_minor = (uint32_t)take_number(&line, 16);
	record->inode = take_number(&line, 10);
	line += strspn(line, " ");
	draft->object.path = *line ? line : ANONYMOUS;
}

bool process_maps_next(char **text, struct sideband_draft *map)
{
	char *line = next_line(text);
	const char *permissions = line ? strchr(line, ' ') : NULL;

	if (!permissions || strnlen(permissions, sizeof(" r-xp")) < sizeof(" r-xp"))
		return false;
	sideband_draft_start(map, PEBT_MAP);
	parse_line(line, map);
	return true;
}

static bool query(int maps, uint64_t address, struct buffer *storage, struct sideband_draft *map)
{
	char *path = (char *)buffer_extend(storage, PATH_MAX);
	struct map_query answer = { .size = sizeof(answer),
				    .address = address,
				    .path = (uintptr_t)path,
				    .path_size = PATH_MAX };
	struct pebt_sideband *record = sideband_draft_start(map, PEBT_MAP);

	if (!path)
		return false;
	*path = '\0';
	if (ioctl(maps, QUERY_MAP, &answer) < 0)
		return false;
	record->start = answer.start;
	record->length = answer.end - answer.start;
	record->protection =
		answer.permissions & (PROTECTION_READ | PROTECTION_WRITE | PROTECTION_EXECUTE);
	record->map_flags =
		answer.permissions & QUERIED_SHARED ? LINUX_MAP_SHARED : LINUX_MAP_PRIVATE;
	record->offset = answer.offset;
	record->device_major = answer.device_major;
	record->device_minor = answer.device_minor;
	record->inode = answer.inode;
	map->object.path = *path ? path : ANONYMOUS;
	return true;
}

/* The text cannot be entered at an address. But new mappings mostly lie low, and so come early. */
bool process_maps_find(int maps, uint64_t address, struct buffer *storage,
		       struct sideband_draft *map)
{
	bool is_cut = true;

	if (query(maps, address, storage, map))
		return true;
	for (size_t size = FIRST_READING; is_cut; size *= 8) {
		char *text = reread_system_start(storage, size, maps), *last_line;

		if (!text)
			return false;
		is_cut = storage->size >= size;
		last_line = strrchr(text, '\n');
		if (is_cut)
			*(last_line ? last_line : text) = '\0';
		while (process_maps_next(&text, map)) {
			if (address - map->record.start < map->record.length)
				return true;
			is_cut &= map->record.start < address;
		}
	}
	sideband_draft_start(map, PEBT_MAP);
	return true;
}

size_t process_maps_path_length(const char *path)
{
	const char *deleted = strstr(path, DELETED);

	return deleted ? (size_t)(deleted - path) : strlen(path);
}
