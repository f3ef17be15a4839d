/* SPDX-License-Identifier: MIT */
/* Holds on to the files in which a running process names its generated code. */
#include "capture/system/live_objects.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "capture/system/system_files.h"
#include "symbols/jit/jit_formats.h"
#include <inttypes.h>

/* The last number on its NSpid line, which is what getpid() gives it. */
static uint64_t pid_in_container(int32_t pid)
{
	struct buffer storage = { 0 };
	char *text = read_system_file(&storage, "/proc/%d/status", pid);
	uint64_t own = (uint32_t)pid;

	for (const char *line; (line = next_line(&text));) {
		struct word rest = word_of(line);

		if (word_take_prefix(&rest, "NSpid:"))
			word_to_number(word_split_last(&rest, '\t'), &own);
	}
	buffer_free(&storage);
	return own;
}

static bool is_our_tmp(int fd)
{
	struct stat ours, theirs;

	return stat("/tmp", &ours) == 0 && fstat(fd, &theirs) == 0 &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static const char *hold_map(struct jit_registry *registry, int32_t pid)
{
	uint64_t own = pid_in_container(pid);
	int folder = open_system_file(O_PATH | O_DIRECTORY | O_NOFOLLOW, "/proc/%d/root/tmp", pid);
	char name[sizeof("/perf-18446744073709551615.map")];

	if (folder >= 0 && own == (uint32_t)pid && is_our_tmp(folder)) {
		close(folder);
		return NULL;
	}
	snprintf(name, sizeof(name), "/perf-%" PRIu64 ".map", own);
	return jit_registry_hold(registry, folder, name);
}

void live_hold_jit_files(const struct sideband_draft *map, struct jit_registry *registry)
{
	int32_t pid = map->record.pid;
	struct jit_files *files = jit_registry_entry(registry, pid);
	const char *held;

	if (files && jitdump_pid(map->object.path)) {
		held = jit_registry_hold(registry,
					 open_system_file(O_PATH | O_NOFOLLOW, "/proc/%d/root%s",
							  pid, map->object.path),
					 "");
		files->dump = held ? held : files->dump;
	} else if (files && !files->was_asked) {
		files->was_asked = true;
		files->contained_map = hold_map(registry, pid);
	}
}
