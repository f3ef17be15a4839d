/* SPDX-License-Identifier: MIT */
#include "columns.h"

#include <string.h>
#include <zstd.h>

#include "fail.h"

enum {
	MOST_COLUMNS = 1024
};
enum {
	FLAG_REQUIRED = 1,
	FLAG_COMPRESSED = 2
};

struct column {
	struct tag name;
	uint8_t flags;
	size_t raw_size;
	struct bytes stored;
	struct bytes raw;
};

static struct key name_key(const char *name)
{
	struct key key = { { 0 } };

	memcpy(key.words, name, 4);
	return key;
}

static bool is_known(struct tag name, const char *known)
{
	for (; *known; known += strlen("name "))
		if (tag_is(name, known))
			return true;
	return false;
}

static void read_column(struct cursor *payload, struct column *column)
{
	column->name = cursor_tag(payload);
	column->flags = cursor_u8(payload);
	if (column->flags & FLAG_COMPRESSED) {
		column->raw_size = cursor_count(payload, MOST_CHUNK_BYTES);
		column->stored = cursor_sized(payload);
	} else {
		column->stored = cursor_sized(payload);
		column->raw_size = column->stored.size;
	}
}

static struct bytes raw_bytes(struct arena *arena, const struct column *column)
{
	const char *name = column->name.text;

	if (column->flags & ~(FLAG_REQUIRED | FLAG_COMPRESSED))
		fail("column %s has flags that this reader does not know", name);
	if (!(column->flags & FLAG_COMPRESSED))
		return column->stored;
	if (column->stored.size == 0)
		fail("column %s is compressed, but has no zstd frame", name);

	uint8_t *raw = arena_array(arena, column->raw_size, 1);
	size_t size =
		ZSTD_decompress(raw, column->raw_size, column->stored.data, column->stored.size);

	if (ZSTD_isError(size))
		fail("column %s: zstd: %s", name, ZSTD_getErrorName(size));
	if (size != column->raw_size)
		fail("column %s has %zu raw bytes, not %zu", name, size, column->raw_size);
	return (struct bytes){ raw, size };
}

struct columns columns_read(struct arena *arena, const struct chunk *chunk, const char *known)
{
	struct columns columns = { .arena = arena };
	struct cursor payload = cursor_over("payload", chunk->payload);
	size_t raw_left = chunk->raw_size;

	for (size_t count = 0; cursor_left(&payload) > 0; count++) {
		struct column *column = arena_array(arena, 1, sizeof(*column));

		if (count == MOST_COLUMNS)
			fail("the chunk has more than %d columns", MOST_COLUMNS);
		read_column(&payload, column);

		struct key key = name_key(column->name.text);
		struct tag shown = tag_printable(column->name);

		if (map_get(&columns.by_name, key))
			fail("two columns are named %s", shown.text);
		map_put(&columns.by_name, arena, key, column);
		if (column->raw_size > raw_left)
			fail("the columns exceed the chunk's raw size");
		raw_left -= column->raw_size;
		if (is_known(column->name, known))
			column->raw = raw_bytes(arena, column);
		else if (column->flags & FLAG_REQUIRED)
			fail("column %s is required, but this reader does not know it", shown.text);
	}
	if (raw_left > 0)
		fail("the columns fall short of the chunk's raw size");
	return columns;
}

struct cursor columns_open(const struct columns *columns, const char *name)
{
	const struct column *column = map_get(&columns->by_name, name_key(name));

	return cursor_over(name, column ? column->raw : (struct bytes){ NULL, 0 });
}
