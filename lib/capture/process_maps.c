/* SPDX-License-Identifier: MIT */
#include "capture/process_maps.h"

#include "base/error.h"
#include "capture/system_files.h"

#define DELETED " (deleted)"

enum {
	LINUX_MAP_SHARED = 1,
	LINUX_MAP_PRIVATE = 2,
};

/* Lines read like "55d0c000-55d0d000 r-xp 00001000 fd:01 1234   /usr/bin/true". */
static bool is_wanted(const struct process_maps *maps, const char *line)
{
	const char *permissions = strchr(line, ' ');

	return permissions && strnlen(permissions, sizeof(" r-xp")) == sizeof(" r-xp") &&
	       (maps->with_data || permissions[3] == 'x');
}

/* Reads a number, and moves past the character that ends it. */
static uint64_t take_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);

	*text += **text != '\0';
	return number;
}

static struct span span_of(char *line)
{
	uint64_t start = take_number(&line, 16);

	return (struct span){ start, take_number(&line, 16) - start };
}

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

static int report_line(const struct process_maps *maps, char *line, pid_t pid, pid_t tid,
		       uint64_t time, struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_MAP);

	record->has = PEBT_HAS_TIME | PEBT_HAS_THREAD;
	record->time = time;
	record->pid = pid;
	record->tid = tid;
	parse_line(line, &draft);
	return maps->report(maps->context, &draft, err);
}

/* Deleting a file changes its line, but not its mapping. */
static uint64_t hash_line(const char *line)
{
	const char *deleted = strstr(line, DELETED);

	return hash_bytes(0, line, deleted ? (size_t)(deleted - line) : strlen(line));
}

int process_maps_update(struct process_maps *maps, pid_t pid, pid_t tid, uint64_t time,
			struct pebt_error *err)
{
	struct key_table present = { 0 };
	struct buffer storage = { 0 };
	char *text = read_system_file(&storage, "/proc/%d/maps", tid), *line;
	int ret = 0;

	maps->spans.count = 0;
	while (ret == 0 && (line = next_line(&text))) {
		uint64_t key[1];

		if (!is_wanted(maps, line))
			continue;
		key[0] = hash_line(line);
		if (key_table_add(&present, &key) == KEY_NONE ||
		    !array_append(&maps->spans, span_of(line)))
			ret = error_no_memory(err);
		else if (key_table_find(&maps->seen, &key) == KEY_NONE)
			ret = report_line(maps, line, pid, tid, time, err);
	}
	key_table_free(&maps->seen);
	maps->seen = present;
	buffer_free(&storage);
	return ret;
}

bool process_maps_hold(const struct process_maps *maps, uint64_t address)
{
	for (size_t i = 0; i < maps->spans.count; i++)
		if (span_holds(maps->spans.items[i], address))
			return true;
	return false;
}

void process_maps_free(struct process_maps *maps)
{
	key_table_free(&maps->seen);
	array_free(&maps->spans);
}
