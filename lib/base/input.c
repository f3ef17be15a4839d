/* SPDX-License-Identifier: MIT */
#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"

/* Small enough that the bytes are still in the cache when they are parsed. */
enum {
	READ_SIZE = 128 * 1024
};

static int start(struct input *input, int fd, bool owns_fd, const char *name,
		 struct pebt_error *err)
{
	struct stat status;

	*input = (struct input){ .name = strdup(name), .fd = fd, .owns_fd = owns_fd };
	if (!input->name) {
		input_close(input);
		return error_no_memory(err);
	}
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0) {
		input->seekable = true;
		input->size = (uint64_t)status.st_size;
	}
	return 0;
}

int input_adopt(struct input *input, int fd, const char *name, struct pebt_error *err)
{
	return start(input, fd, true, name, err);
}

int input_open(struct input *input, const char *path, struct pebt_error *err)
{
	int fd;

	*input = (struct input){ 0 };
	if (strcmp(path, "-") == 0)
		return start(input, STDIN_FILENO, false, "standard input", err);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_errno(err, "%s: cannot open", path);
	return start(input, fd, true, path, err);
}

static int refill(struct input *input, size_t wanted, struct pebt_error *err)
{
	if (!array_grow(&input->buffer, &input->capacity, max_u64(wanted, READ_SIZE), 1))
		return error_no_memory(err);
	memmove(input->buffer, input->buffer + input->start, input->end - input->start);
	input->end -= input->start;
	input->start = 0;
	while (input->end < wanted && !input->ended) {
		ssize_t got =
			read(input->fd, input->buffer + input->end, input->capacity - input->end);

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return error_errno(err, "%s: cannot read", input->name);
		input->end += (size_t)got;
		input->ended = got == 0;
	}
	return 0;
}

int input_peek(struct input *input, size_t wanted, struct cursor *bytes, struct pebt_error *err)
{
	if (!input->buffer || (input->end - input->start < wanted && !input->ended)) {
		int ret = refill(input, wanted, err);

		if (ret < 0)
			return ret;
	}
	*bytes = cursor_over(input->buffer + input->start, input->end - input->start);
	return 0;
}

int input_read(struct input *input, void *data, uint64_t size, struct pebt_error *err)
{
	for (uint64_t done = 0; done < size;) {
		struct cursor bytes;
		size_t part;
		int ret = input_peek(input, 1, &bytes, err);

		if (ret < 0)
			return ret;
		if (!bytes.size)
			return 0;
		part = (size_t)min_u64(bytes.size, size - done);
		if (data)
			memcpy((uint8_t *)data + done, bytes.data, part);
		input_consume(input, part);
		done += part;
	}
	return 1;
}

int input_read_at(const struct input *input, uint64_t offset, void *data, size_t size,
		  struct pebt_error *err)
{
	if (offset > input->size || size > input->size - offset)
		return 0;
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(input->fd, (uint8_t *)data + done, size - done,
				    (off_t)(offset + done));

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return error_errno(err, "%s: cannot read", input->name);
		if (got == 0)
			return 0;
		done += (size_t)got;
	}
	return 1;
}

void input_close(struct input *input)
{
	if (input->owns_fd)
		close(input->fd);
	free(input->name);
	free(input->buffer);
	*input = (struct input){ 0 };
}
