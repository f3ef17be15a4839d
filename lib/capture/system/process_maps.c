/* SPDX-License-Identifier: MIT */
#include "capture/system/process_maps.h"

#include "capture/system/system_files.h"

#define DELETED " (deleted)"

enum {
	LINUX_MAP_SHARED = 1,
	LINUX_MAP_PRIVATE = 2,
};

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
	draft->object.path = *line ? line : "//anon";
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

size_t process_maps_path_length(const char *path)
{
	const char *deleted = strstr(path, DELETED);

	return deleted ? (size_t)(deleted - path) : strlen(path);
}
