/* SPDX-License-Identifier: MIT */
/* The jit-PID.dump files, as tools/perf/Documentation/jitdump-specification.txt has them. */
#include "symbols/jit/jit_formats.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/key_table.h"
#include "base/numbers.h"
#include "base/words.h"
#include "model/mappings.h"

enum {
	MAGIC = 0x4a695444,
	HEADER_START_SIZE = 12, /* up to its own size */
	RECORD_HEADER_SIZE = 16,
	MOST_OF_RECORD = 1 << 14, /* enough for a name; the code that follows is not used */
	CODE_LOAD = 0,
	CODE_MOVE = 1,
};

struct reading {
	FILE *file;
	struct contents *out;
	struct key_table indexes; /* that the compiler gave to its pieces of code */
	ARRAY(const char *) names;
	uint8_t bytes[MOST_OF_RECORD];
};

int32_t jitdump_pid(const char *path)
{
	struct word name = word_of(path_file_name(path));
	uint64_t pid;

	return word_take_prefix(&name, "jit-") && word_take_suffix(&name, ".dump") &&
			       word_to_number(name, &pid) && pid <= INT32_MAX
		       ? (int32_t)pid
		       : 0;
}

/* Moves past `size` bytes, and gives the first of them. */
static struct cursor read_bytes(struct reading *reading, size_t size)
{
	size_t count =
		fread(reading->bytes, 1, min_u64(size, sizeof(reading->bytes)), reading->file);

	if (count < size)
		fseeko(reading->file, (off_t)(size - count), SEEK_CUR);
	return cursor_over(reading->bytes, count);
}

static bool take_code(struct reading *reading, struct cursor body, bool is_move)
{
	struct symbol symbol = { 0 };
	uint64_t index[1];
	uint32_t number;

	cursor_u64(&body, "pid and tid");
	cursor_bytes(&body, (is_move ? 2 : 1) * sizeof(uint64_t), "other addresses");
	symbol.span.address = cursor_u64(&body, "address");
	symbol.span.size = cursor_u64(&body, "size");
	*index = cursor_u64(&body, "index");
	if (!is_move)
		symbol.name = arena_string(&reading->out->arena, cursor_string(&body, "name"));
	if (!cursor_ok(&body))
		return true;
	number = key_table_add(&reading->indexes, &index);
	if (number == KEY_NONE || !array_extend(&reading->names, number + 1))
		return false;
	if (is_move)
		symbol.name = reading->names.items[number];
	reading->names.items[number] = symbol.name;
	return !symbol.name || array_append(&reading->out->symbols, symbol);
}

static bool read_record(struct reading *reading)
{
	struct cursor header = read_bytes(reading, RECORD_HEADER_SIZE), body;
	uint32_t type = cursor_u32(&header, "type"), size = cursor_u32(&header, "size");

	if (size < RECORD_HEADER_SIZE)
		return false;
	body = read_bytes(reading, size - RECORD_HEADER_SIZE);
	if (type == CODE_LOAD || type == CODE_MOVE)
		reading->out->arena.failed |= !take_code(reading, body, type == CODE_MOVE);
	return !reading->out->arena.failed;
}

bool jitdump_read(FILE *file, struct contents *out)
{
	struct reading reading = { .file = file, .out = out };
	struct cursor header = read_bytes(&reading, HEADER_START_SIZE);
	uint32_t magic = cursor_u32(&header, "magic"), size;

	cursor_u32(&header, "version");
	size = cursor_u32(&header, "size");
	if (magic != MAGIC || size < HEADER_START_SIZE)
		return !header.size;
	read_bytes(&reading, size - HEADER_START_SIZE);
	while (read_record(&reading))
		continue;
	key_table_free(&reading.indexes);
	array_free(&reading.names);
	return true;
}
