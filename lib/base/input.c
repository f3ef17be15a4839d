/* SPDX-License-Identifier: MIT */
#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/array.h"
#include "base/error.h"

/* Small enough that the bytes are still in the cache when they are parsed. */
enum {
	READ_SIZE = 128 * 1024
};

static bool looks_like_zstd(struct cursor start)
{
	uint32_t magic = cursor_u32(&start, "magic");

	return magic == ZSTD_MAGICNUMBER || (magic & ~0xfU) == ZSTD_MAGIC_SKIPPABLE_START;
}

/* Gives the number of bytes made. 0 means that it needs more input, or has a `problem`. */
static size_t unpacker_run(struct unpacker *unpacker, uint8_t *out, size_t room)
{
	ZSTD_inBuffer from = { .src = unpacker->packed,
			       .size = unpacker->end,
			       .pos = unpacker->start };
	ZSTD_outBuffer to = { .size = room };

	to.dst = out;
	if (!unpacker->zstd && !(unpacker->zstd = ZSTD_createDCtx()))
		unpacker->problem = "out of memory";
	while (!unpacker->problem && !to.pos &&
	       (unpacker->is_inside_frame || from.pos < from.size)) {
		size_t result = ZSTD_decompressStream(unpacker->zstd, &to, &from);

		if (ZSTD_isError(result))
			unpacker->problem = ZSTD_getErrorName(result);
		unpacker->is_inside_frame = result;
		if (from.pos == from.size)
			break;
	}
	unpacker->start = from.pos;
	return to.pos;
}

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

int input_open_part(struct input *input, int fd, uint64_t base, uint64_t size, const char *name,
		    struct pebt_error *err)
{
	int ret = start(input, fd, false, name, err);

	input->seekable = true;
	input->base = base;
	input->size = size;
	return ret;
}

/* A file that the input opened itself may still be growing, so only a part has a fixed end. */
static ssize_t read_file(const struct input *input, uint8_t *to, size_t room)
{
	uint64_t offset = input->offset + (input->end - input->start);

	if (!input->seekable)
		return read(input->fd, to, room);
	if (!input->owns_fd)
		room = min_u64(room, input->size - min_u64(offset, input->size));
	return pread(input->fd, to, room, (off_t)(input->base + offset));
}

static ssize_t read_unpacked(struct input *input, uint8_t *to, size_t room)
{
	struct unpacker *unpacker = &input->unpacker;

	for (;;) {
		size_t made = unpacker_run(unpacker, to, room);
		ssize_t got;

		if (made || unpacker->problem)
			return (ssize_t)made;
		got = read(input->fd, unpacker->packed, unpacker->capacity);
		if (got == 0 && unpacker->is_inside_frame)
			unpacker->problem = "it is cut short";
		if (got <= 0)
			return got;
		unpacker->start = 0;
		unpacker->end = (size_t)got;
	}
}

static int refill(struct input *input, size_t wanted, struct pebt_error *err)
{
	if (input->buffer && input->start)
		memmove(input->buffer, input->buffer + input->start, input->end - input->start);
	input->end -= input->start;
	input->start = 0;
	do {
		/* Grow with the bytes that really arrive, not with a size that the file claims. */
		size_t room = max_u64(min_u64(wanted, 2 * input->end), READ_SIZE);
		ssize_t got;

		if (!array_grow(&input->buffer, &input->capacity, room, 1))
			return error_no_memory(err);
		got = (input->unpacker.packed ? read_unpacked(input, input->buffer + input->end,
							      input->capacity - input->end)
					      : read_file(input, input->buffer + input->end,
							  input->capacity - input->end));
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return error_errno(err, "%s: cannot read", input->name);
		input->end += (size_t)got;
		input->ended = got == 0;
	} while (input->end < wanted && !input->ended);
	return 0;
}

int input_unpack(struct input *input, struct pebt_error *err)
{
	struct cursor bytes;
	int ret = input_peek(input, sizeof(uint32_t), &bytes, err);

	if (ret < 0 || !looks_like_zstd(bytes))
		return ret;
	if (input->seekable && lseek(input->fd, (off_t)input->end, SEEK_SET) < 0)
		return error_errno(err, "%s: cannot read", input->name);
	input->unpacker = (struct unpacker){ .packed = input->buffer,
					     .end = input->end,
					     .capacity = input->capacity };
	input->buffer = NULL;
	input->end = input->capacity = input->size = 0;
	input->seekable = input->ended = false;
	return 0;
}

void input_seek(struct input *input, uint64_t offset)
{
	input->offset = offset;
	input->start = input->end = 0;
	input->ended = false;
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
				    (off_t)(input->base + offset + done));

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
	ZSTD_freeDCtx(input->unpacker.zstd);
	free(input->unpacker.packed);
	*input = (struct input){ 0 };
}

int line_reader_next(struct line_reader *reader, struct word *line, struct pebt_error *err)
{
	struct input *input = reader->input;
	struct cursor bytes = { 0 };
	const uint8_t *feed = NULL;
	size_t size;

	for (size_t wanted = 1; !feed && wanted && bytes.size <= MAX_LINE_SIZE;
	     wanted = input->ended ? 0 : 2 * bytes.size) {
		int ret = input_peek(input, wanted, &bytes, err);

		if (ret < 0)
			return ret;
		feed = bytes.size ? memchr(bytes.data, '\n', bytes.size) : NULL;
	}
	*line = (struct word){ .text = (const char *)bytes.data,
			       .size = feed ? (size_t)(feed - bytes.data) : bytes.size };
	reader->number++;
	size = line->size;
	if (line->size && !feed)
		reader->unended = reader->number;
	input_consume(input, line->size + (feed != NULL));
	word_take_prefix(line, BYTE_ORDER_MARK);
	while (word_take_suffix(line, "\r"))
		continue;
	if (line->size && memchr(line->text, '\r', line->size))
		return error_set(err, PEBT_EFORMAT,
				 "%s: line %" PRIu64
				 " has a carriage return in it; lines must end in LF or CRLF",
				 input->name, reader->number);
	if (size > MAX_LINE_SIZE)
		return error_set(err, PEBT_ELIMIT, "%s: line %" PRIu64 " is longer than %d bytes",
				 input->name, reader->number, MAX_LINE_SIZE);
	return bytes.size > 0;
}
