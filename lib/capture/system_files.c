/* SPDX-License-Identifier: MIT */
#include "capture/system_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/numbers.h"

enum {
	READ_SIZE = 1 << 14,
	MAX_CPUS = 1 << 16,
};

static char *read_whole(struct buffer *storage, const char *path_format, va_list arguments)
{
	char path[PATH_MAX];
	ssize_t got = -1;
	uint8_t *room;
	int fd;

	vsnprintf(path, sizeof(path), path_format, arguments);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	buffer_clear(storage);
	while (got && (room = buffer_extend(storage, READ_SIZE))) {
		got = read(fd, room, READ_SIZE);
		storage->size -= READ_SIZE - (got > 0 ? (size_t)got : 0);
		if (got < 0 && errno != EINTR)
			break;
	}
	close(fd);
	if (got)
		return NULL;
	storage->data[storage->size] = '\0';
	return (char *)storage->data;
}

char *read_system_file(struct buffer *storage, const char *path_format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, path_format);
	text = read_whole(storage, path_format, arguments);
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
	text = read_whole(&storage, path_format, arguments);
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
	while (*text >= '0' && *text <= '9') {
		char *end;
		unsigned long first = strtoul(text, &end, 10), last = first;

		if (*end == '-')
			last = strtoul(end + 1, &end, 10);
		for (unsigned long cpu = first; cpu <= last && cpu < MAX_CPUS; cpu++)
			if (!array_append(cpus, (uint32_t)cpu))
				return false;
		text = end + (*end == ',');
	}
	return true;
}

uint64_t clock_now(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}
