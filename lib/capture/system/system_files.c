/* SPDX-License-Identifier: MIT */
#include "capture/system/system_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/words.h"

enum {
	READ_SIZE = 1 << 14,
	MAX_CPUS = 1 << 16,
};

static int open_formatted(int flags, const char *path_format, va_list arguments)
{
	char path[PATH_MAX];

	vsnprintf(path, sizeof(path), path_format, arguments);
	return open(path, flags | O_CLOEXEC);
}

int open_system_file(int flags, const char *path_format, ...)
{
	va_list arguments;
	int fd;

	va_start(arguments, path_format);
	fd = open_formatted(flags, path_format, arguments);
	va_end(arguments);
	return fd;
}

static char *read_open_file(struct buffer *storage, size_t limit, int fd)
{
	ssize_t got = -1;
	uint8_t *room;

	buffer_clear(storage);
	while (got && (room = buffer_extend(storage, READ_SIZE))) {
		got = read(fd, room, READ_SIZE - 1);
		storage->size -= READ_SIZE - (got > 0 ? (size_t)got : 0);
		if (got < 0 && errno != EINTR)
			break;
		if (storage->size >= limit)
			got = 0;
	}
	if (got)
		return NULL;
	storage->data[storage->size] = '\0';
	return (char *)storage->data;
}

char *reread_system_start(struct buffer *storage, size_t size, int fd)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? NULL : read_open_file(storage, size, fd);
}

char *reread_system_file(struct buffer *storage, int fd)
{
	return reread_system_start(storage, SIZE_MAX, fd);
}

char *read_system_start(struct buffer *storage, size_t size, int fd)
{
	char *text;

	if (fd < 0)
		return NULL;
	text = read_open_file(storage, size, fd);
	close(fd);
	return text;
}

char *read_system_file(struct buffer *storage, const char *path_format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, path_format);
	text = read_system_start(storage, SIZE_MAX,
				 open_formatted(O_RDONLY, path_format, arguments));
	va_end(arguments);
	return text;
}

bool read_system_number(int64_t *number, const char *path_format, ...)
{
	struct buffer storage = { 0 };
	va_list arguments;
	char *text, *end = NULL;
	bool found;

	va_start(arguments, path_format);
	text = read_system_start(&storage, SIZE_MAX,
				 open_formatted(O_RDONLY, path_format, arguments));
	va_end(arguments);
	*number = text ? strtoll(text, &end, 10) : 0;
	found = end != text;
	buffer_free(&storage);
	return found;
}

char *next_line(char **text)
{
	return *text && **text ? strsep(text, "\n") : NULL;
}

bool parse_cpu_list(const char *text, u32_array *cpus)
{
	for (struct word rest = word_of(text); rest.text;) {
		struct word range = word_trim(word_split(&rest, ','));
		struct word start = word_split(&range, '-');
		uint64_t first, last;

		if (!word_to_number(start, &first) ||
		    !word_to_number(range.text ? range : start, &last) || first > last ||
		    last >= MAX_CPUS)
			return false;
		for (uint64_t cpu = first; cpu <= last; cpu++)
			if (!array_append(cpus, (uint32_t)cpu))
				return false;
	}
	return true;
}

bool cpu_list_holds(const u32_array *cpus, uint32_t cpu)
{
	for (size_t i = 0; i < cpus->count; i++)
		if (cpus->items[i] == cpu)
			return true;
	return false;
}

uint64_t clock_now(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return ns_of(now);
}

int poll_for(struct pollfd *polls, size_t count, uint64_t timeout_ns)
{
	struct timespec timeout = { .tv_sec = (time_t)(timeout_ns / NS_PER_SECOND),
				    .tv_nsec = (long)(timeout_ns % NS_PER_SECOND) };

	return ppoll(polls, count, &timeout, NULL);
}

bool affinity_narrow(const char *list, cpu_set_t *before)
{
	u32_array cpus = { 0 };
	cpu_set_t set;

	CPU_ZERO(&set);
	parse_cpu_list(list, &cpus);
	for (size_t i = 0; i < cpus.count; i++)
		CPU_SET(cpus.items[i], &set);
	array_free(&cpus);
	return sched_getaffinity(0, sizeof(*before), before) == 0 &&
	       sched_setaffinity(0, sizeof(set), &set) == 0;
}

void affinity_restore(const cpu_set_t *before)
{
	sched_setaffinity(0, sizeof(*before), before);
}
