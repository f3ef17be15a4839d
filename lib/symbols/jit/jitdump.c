/* SPDX-License-Identifier: MIT */
/* The jit-PID.dump files, as tools/perf/Documentation/jitdump-specification.txt has them. */
#include "symbols/jit/jit_formats.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/key_table.h"
#include "base/numbers.h"
#include "base/words.h"
#include "model/mappings.h"
#include "symbols/jit/jitdump_lines.h"

enum {
	MAGIC = 0x4a695444,
	HEADER_START_SIZE = 12, /* up to its own size */
	RECORD_HEADER_SIZE = 16,
	READ_AT_ONCE = 1 << 16, /* so that a wrong size takes no more memory than the file has */
	CODE_LOAD = 0,
	CODE_MOVE = 1,
	DEBUG_INFO = 2,
	HAS_CYCLES_FOR_TIMES = 1 << 0,
};

struct reading {
	FILE *file;
	struct jit_code *out;
	struct buffer bytes;
	bool has_times;
	struct key_table indexes; /* that the compiler gave to its pieces of code */
	ARRAY(size_t) loads;      /* by those */
	struct buffer lines;      /* the record of those of the next load */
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

/* It gives fewer at the end of the file. */
static struct cursor read_bytes(struct reading *reading, size_t size)
{
	struct buffer *bytes = &reading->bytes;

	buffer_clear(bytes);
	for (size_t wanted = 0, count = 0; count == wanted && bytes->size < size;) {
		uint8_t *room;

		wanted = min_u64(size - bytes->size, READ_AT_ONCE);
		room = buffer_extend(bytes, wanted);
		if (!room)
			break;
		count = fread(room, 1, wanted, reading->file);
		bytes->size -= wanted - count;
	}
	reading->out->arena.failed |= bytes->failed;
	return cursor_over(bytes->data, bytes->size);
}

/* Those below give false when memory runs out, and pass over a record that makes no sense. */

static bool keep_lines(struct reading *reading, struct cursor body)
{
	buffer_clear(&reading->lines);
	buffer_put(&reading->lines, body.data, body.size);
	return !reading->lines.failed;
}

static bool take_load(struct reading *reading, struct cursor body, uint64_t time)
{
	struct jit_code *out = reading->out;
	struct jit_load load = { .time = time };
	uint64_t index[1];
	uint32_t number;

	cursor_u64(&body, "pid and tid");
	cursor_u64(&body, "virtual address");
	load.span.address = cursor_u64(&body, "address");
	load.span.size = cursor_u64(&body, "size");
	*index = cursor_u64(&body, "index");
	load.name = cursor_string(&body, "name");
	if (!cursor_ok(&body))
		return true;
	load.name = arena_string(&out->arena, load.name);
	if (!load.name ||
	    !jitdump_add_lines(out, &load, cursor_over(reading->lines.data, reading->lines.size)))
		return false;
	buffer_clear(&reading->lines);
	load.bytes = cursor_bytes(&body, load.span.size, "code");
	if (load.bytes)
		load.bytes = arena_copy(&out->arena, load.bytes, (size_t)load.span.size);
	number = key_table_add(&reading->indexes, &index);
	if (number == KEY_NONE || !array_extend(&reading->loads, number + 1))
		return false;
	reading->loads.items[number] = out->loads.count;
	return array_append(&out->loads, load);
}

static bool take_move(struct reading *reading, struct cursor body, uint64_t time)
{
	struct jit_load load;
	uint64_t address, index[1];
	uint32_t number;

	cursor_u64(&body, "pid and tid");
	cursor_u64(&body, "virtual address");
	cursor_u64(&body, "old address");
	address = cursor_u64(&body, "address");
	cursor_u64(&body, "size");
	*index = cursor_u64(&body, "index");
	number = key_table_find(&reading->indexes, &index);
	if (!cursor_ok(&body) || number == KEY_NONE)
		return true;
	load = reading->out->loads.items[reading->loads.items[number]];
	load.span.address = address;
	load.time = time;
	return array_append(&reading->out->loads, load);
}

static bool read_record(struct reading *reading)
{
	struct jit_code *out = reading->out;
	struct cursor header = read_bytes(reading, RECORD_HEADER_SIZE), body;
	uint32_t type = cursor_u32(&header, "type"), size = cursor_u32(&header, "size");
	uint64_t time = reading->has_times ? cursor_u64(&header, "time") : 0;

	out->is_cut = header.size;
	if (header.size < RECORD_HEADER_SIZE || size < RECORD_HEADER_SIZE)
		return false;
	body = read_bytes(reading, size - RECORD_HEADER_SIZE);
	if (body.size < size - RECORD_HEADER_SIZE)
		return false;
	if (!out->first_time)
		out->first_time = time;
	if (type == CODE_LOAD)
		out->arena.failed |= !take_load(reading, body, time);
	else if (type == CODE_MOVE)
		out->arena.failed |= !take_move(reading, body, time);
	else if (type == DEBUG_INFO)
		out->arena.failed |= !keep_lines(reading, body);
	return !out->arena.failed;
}

static void read_dump(struct reading *reading, size_t rest_of_header)
{
	struct cursor header = read_bytes(reading, rest_of_header);

	reading->out->machine = cursor_u32(&header, "machine");
	cursor_u64(&header, "padding and pid");
	cursor_u64(&header, "time"); /* V8 gives it on another clock than that of its records */
	reading->has_times = !(cursor_u64(&header, "flags") & HAS_CYCLES_FOR_TIMES);
	while (read_record(reading))
		continue;
	jitdump_settle_lines(reading->out);
}

bool jitdump_read(FILE *file, struct jit_code *out)
{
	struct reading reading = { .file = file, .out = out };
	struct cursor header = read_bytes(&reading, HEADER_START_SIZE);
	uint32_t magic = cursor_u32(&header, "magic"), size;
	bool is_dump;

	cursor_u32(&header, "version");
	size = cursor_u32(&header, "size");
	is_dump = magic == MAGIC && size >= HEADER_START_SIZE;
	if (is_dump)
		read_dump(&reading, size - HEADER_START_SIZE);
	buffer_free(&reading.bytes);
	key_table_free(&reading.indexes);
	array_free(&reading.loads);
	buffer_free(&reading.lines);
	return is_dump || !header.size;
}
