/* SPDX-License-Identifier: MIT */
/*
 * Buffered reading from a file or a pipe, with look-ahead, by bytes or by lines. It can unpack zstd
 * on the way.
 */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <pebt/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cursor.h"
#include "base/words.h"

struct unpacker {
	struct ZSTD_DCtx_s *zstd;
	uint8_t *packed;
	size_t start, end, capacity; /* the bytes that wait to be unpacked, and the room for them */
	bool is_inside_frame;
	const char *problem; /* why it gives no more; NULL while all is well */
};

struct input {
	char *name; /* for messages */
	int fd;
	bool owns_fd;
	bool seekable; /* a regular file, so `size` is known and input_read_at() works */
	bool ended;
	uint64_t base, size; /* the part of the file that this input covers */
	uint64_t offset;     /* of the next byte to be consumed */
	uint8_t *buffer;
	size_t start, end, capacity;
	struct unpacker unpacker; /* in use if `unpacker.packed` is set */
};

/* "-" is standard input. On failure there is nothing to close. */
int input_open(struct input *input, const char *path, struct pebt_error *err);

/* Takes over `fd`, even on failure. */
int input_adopt(struct input *input, int fd, const char *name, struct pebt_error *err);

/* Opens a part of a regular file. The caller still owns `fd`. */
int input_open_part(struct input *input, int fd, uint64_t base, uint64_t size, const char *name,
		    struct pebt_error *err);

/*
 * If the input starts with zstd's magic, makes all later reads give decompressed bytes. At damage
 * or truncation they end, and `unpacker.problem` says why.
 */
int input_unpack(struct input *input, struct pebt_error *err);

/* For a seekable input. */
void input_seek(struct input *input, uint64_t offset);

/*
 * Gives a cursor over the buffered bytes without consuming them. There are at least `wanted`
 * unless the input ends first. It is valid until the next peek or skip.
 */
int input_peek(struct input *input, size_t wanted, struct cursor *bytes, struct pebt_error *err);

/* Consumes bytes that the last peek showed. */
static inline void input_consume(struct input *input, size_t size)
{
	input->start += size;
	input->offset += size;
}

/* Reads or, if `data` is NULL, passes over `size` bytes. Gives 1, or 0 if the input ends first. */
int input_read(struct input *input, void *data, uint64_t size, struct pebt_error *err);

/* Reads elsewhere in a seekable input. Gives 1, or 0 if the input ends first. */
int input_read_at(const struct input *input, uint64_t offset, void *data, size_t size,
		  struct pebt_error *err);

/* Does nothing to a zeroed or closed input. */
void input_close(struct input *input);

enum {
	MAX_LINE_SIZE = 1 << 20
};

/* Set `input`, and zero the rest. */
struct line_reader {
	struct input *input;
	uint64_t number;  /* of the last line, from 1 */
	uint64_t unended; /* the number of a line that had no end, and may have been cut; or 0 */
};

/*
 * Returns 1, or 0 at the end. The line has no byte-order mark or line end, and lives until the next
 * call. A line longer than MAX_LINE_SIZE gives -PEBT_ELIMIT.
 */
int line_reader_next(struct line_reader *reader, struct word *line, struct pebt_error *err);

#endif
