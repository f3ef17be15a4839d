/* SPDX-License-Identifier: MIT */
#include "format/columns/object_codec.h"

#include "base/error.h"
#include "base/string_table.h"

#define HEAD_COLUMN "head"
#define STRINGS_COLUMN "strs"
#define CODE_COLUMN "code"

enum {
	MAX_ROWS = 1 << 22
};

enum list {
	SEGMENTS,
	SYMBOLS,
	LINES,
	CODE_RANGES,
	SCOPES,
	VARIABLES,
	FIELDS,
	LIST_COUNT,
	FIRST_OPTIONAL_LIST = SCOPES
};

/* The columns of a list. Some lists have only the first few. */
enum part {
	GAP, /* from the end of the row before */
	SIZE,
	FIRST_DETAIL,
	SECOND_DETAIL,
	CALL_LINE,
	START_LINE,
	DEPTH,
	PART_COUNT
};

static const char *const column_names[LIST_COUNT][PART_COUNT] = {
	[SEGMENTS] = { "ggap", "gsiz", "goff", "gexe" },
	[SYMBOLS] = { "ygap", "ysiz", "ynam" },
	[LINES] = { "lgap", "lsiz", "lfil", "llin" },
	[CODE_RANGES] = { "cgap", "csiz" },
	[SCOPES] = { "igap", "isiz", "inam", "ifil", "ilin", "ibeg", "idep" },
	[VARIABLES] = { "vgap", "vsiz", "vnam", "vstr" },
	[FIELDS] = { "fgap", "fsiz", "fnam", "foff" },
};

struct list_columns {
	u64_array parts[PART_COUNT];
	uint64_t end;
};

struct encoding {
	struct list_columns lists[LIST_COUNT];
	struct string_table strings;
	struct buffer bytes;
	bool failed;
};

struct row {
	uint64_t parts[PART_COUNT];
};

#define DETAILS(...) ((struct row){ .parts = { [FIRST_DETAIL] = __VA_ARGS__ } })

static void add_row(struct encoding *encoding, enum list list, struct span span, struct row row)
{
	struct list_columns *columns = &encoding->lists[list];

	row.parts[GAP] = zigzag(span.address - columns->end);
	row.parts[SIZE] = span.size;
	for (int part = 0; part < PART_COUNT && column_names[list][part]; part++)
		encoding->failed |= !array_append(&columns->parts[part], row.parts[part]);
	columns->end = span.address + span.size;
}

static uint32_t add_string(struct encoding *encoding, const char *text)
{
	uint32_t row = string_table_add(&encoding->strings, text);

	encoding->failed |= row == KEY_NONE;
	return row;
}

static void add_rows(struct encoding *encoding, const struct contents *contents)
{
	array_each (segment, &contents->segments) {
		add_row(encoding, SEGMENTS, segment->span,
			DETAILS(segment->offset, segment->executable));
	}
	array_each (symbol, &contents->symbols) {
		add_row(encoding, SYMBOLS, symbol->span,
			DETAILS(add_string(encoding, symbol->name)));
	}
	array_each (line, &contents->lines) {
		add_row(encoding, LINES, line->span,
			DETAILS(add_string(encoding, line->file), line->line));
	}
	for (size_t i = 0; i < contents->code.count; i++)
		add_row(encoding, CODE_RANGES, contents->code.items[i].span, DETAILS(0));
	array_each (scope, &contents->scopes) {
		uint32_t name = add_string(encoding, scope->name);

		add_row(encoding, SCOPES, scope->span,
			DETAILS(name, add_string(encoding, scope->call_file), scope->call_line,
				scope->start_line, scope->depth));
	}
	array_each (variable, &contents->variables)
		add_row(encoding, VARIABLES, variable->span,
			DETAILS(add_string(encoding, variable->name), variable->stride));
	array_each (field, &contents->fields)
		add_row(encoding, FIELDS, field->span,
			DETAILS(add_string(encoding, field->name), field->offset));
}

static void write_bytes(struct column_writer *out, const char *name, struct buffer *bytes)
{
	column_write_bytes(out, name, bytes, TEXTURE_TEXT);
	buffer_clear(bytes);
}

void object_encode(struct column_writer *out, uint32_t id, const struct pebt_object *object,
		   const struct contents *contents)
{
	struct encoding encoding = { 0 };
	struct buffer *bytes = &encoding.bytes;
	int lists = LIST_COUNT;

	add_rows(&encoding, contents);
	while (lists > FIRST_OPTIONAL_LIST && !encoding.lists[lists - 1].parts[GAP].count)
		lists--;
	buffer_put_varint(bytes, id);
	buffer_put_string(bytes, object->path);
	buffer_put_string(bytes, object->anchor);
	buffer_put_sized(bytes, object->build_id.data, object->build_id.size);
	buffer_put_varint(bytes, contents->machine);
	buffer_put_varint(bytes, contents->file_hash);
	for (int list = 0; list < lists; list++) {
		buffer_put_varint(bytes, encoding.lists[list].parts[GAP].count);
		encoding.failed |= encoding.lists[list].parts[GAP].count > MAX_ROWS;
	}
	write_bytes(out, HEAD_COLUMN, bytes);

	for (size_t i = 0; i < encoding.strings.strings.count; i++)
		buffer_put_string(bytes, encoding.strings.strings.items[i]);
	write_bytes(out, STRINGS_COLUMN, bytes);
	for (size_t i = 0; i < contents->code.count; i++)
		buffer_put(bytes, contents->code.items[i].bytes, contents->code.items[i].span.size);
	write_bytes(out, CODE_COLUMN, bytes);

	for (int list = 0; list < LIST_COUNT; list++) {
		out->next_are_optional = list >= FIRST_OPTIONAL_LIST;
		for (int part = 0; part < PART_COUNT; part++) {
			u64_array *values = &encoding.lists[list].parts[part];

			if (column_names[list][part])
				column_write_integers(out, column_names[list][part], values,
						      values->count,
						      part >= FIRST_DETAIL ? INTEGERS_QUANTITIES
									   : INTEGERS_LABELS,
						      (struct lanes){ 0 }, TEXTURE_NUMBERS);
			array_free(values);
		}
	}
	out->failed |= encoding.failed;
	string_table_free(&encoding.strings);
	buffer_free(bytes);
}

struct decoding {
	struct contents *contents;
	uint32_t rows[LIST_COUNT];
	ARRAY(const char *) strings;
	struct cursor code;
	u64_array parts[PART_COUNT];
};

/* The bytes are copied, since the contents outlive the payload. */
static int read_lasting(struct column_reader *columns, const char *name, struct arena *arena,
			struct cursor *bytes, struct pebt_error *err)
{
	int ret = column_read_bytes(columns, name, NULL, bytes, err);

	if (ret < 0)
		return ret;
	bytes->data = arena_copy(arena, bytes->data, bytes->size);
	return bytes->data ? 0 : error_no_memory(err);
}

static int read_head(struct column_reader *columns, struct object_chunk *chunk, uint32_t *rows,
		     struct pebt_error *err)
{
	struct pebt_object *object = &chunk->object;
	struct cursor head, build_id;
	uint64_t all_rows = 0;
	int ret = read_lasting(columns, HEAD_COLUMN, &chunk->contents.arena, &head, err);

	if (ret < 0)
		return ret;
	chunk->id = cursor_count(&head, UINT32_MAX, "object id");
	object->size = sizeof(*object);
	object->path = cursor_string(&head, "path");
	object->anchor = cursor_string(&head, "anchor");
	if (!*object->anchor)
		object->anchor = NULL;
	build_id = cursor_slice(&head, cursor_count(&head, PEBT_MAX_BUILD_ID, "build-id size"),
				"build-id");
	object->build_id = (struct pebt_bytes){ .data = build_id.data, .size = build_id.size };
	chunk->contents.machine = cursor_count(&head, UINT16_MAX, "machine");
	chunk->contents.file_hash = cursor_varint(&head, "file hash");
	for (int list = 0; list < LIST_COUNT && (list < FIRST_OPTIONAL_LIST || cursor_left(&head));
	     list++) {
		rows[list] = cursor_count(&head, MAX_ROWS, "row count");
		all_rows += rows[list];
	}
	/* Later versions may append fields. */
	cursor_bytes(&head, cursor_left(&head), "later fields");
	ret = column_finish(&head, HEAD_COLUMN, err);
	return ret < 0 ? ret : column_reader_check_rows(columns, all_rows, err);
}

static int read_strings(struct column_reader *columns, struct decoding *decoding,
			struct pebt_error *err)
{
	struct cursor bytes;
	int ret = read_lasting(columns, STRINGS_COLUMN, &decoding->contents->arena, &bytes, err);

	if (ret < 0)
		return ret;
	while (cursor_left(&bytes) && decoding->strings.count < MAX_ROWS)
		if (!array_append(&decoding->strings, cursor_string(&bytes, "string")))
			return error_no_memory(err);
	return column_finish(&bytes, STRINGS_COLUMN, err);
}

static int add_scope(struct decoding *decoding, size_t row, struct scope scope,
		     struct pebt_error *err)
{
	uint64_t file = column_value(&decoding->parts[SECOND_DETAIL], row);
	uint64_t depth = column_value(&decoding->parts[DEPTH], row);

	if (file >= decoding->strings.count)
		return column_reject(column_names[SCOPES][SECOND_DETAIL], row, "names no string",
				     err);
	if (depth > MAX_SCOPE_DEPTH)
		return column_reject(column_names[SCOPES][DEPTH], row, "is too deep", err);
	scope.call_file = decoding->strings.items[file];
	scope.call_line = (uint32_t)column_value(&decoding->parts[CALL_LINE], row);
	scope.start_line = (uint32_t)column_value(&decoding->parts[START_LINE], row);
	scope.depth = (uint32_t)depth;
	return array_append(&decoding->contents->scopes, scope) ? 0 : error_no_memory(err);
}

static int add_item(struct decoding *decoding, enum list list, size_t row, struct span span,
		    struct pebt_error *err)
{
	struct contents *contents = decoding->contents;
	uint64_t first = column_value(&decoding->parts[FIRST_DETAIL], row);
	uint64_t second = column_value(&decoding->parts[SECOND_DETAIL], row);
	const char *text = first < decoding->strings.count ? decoding->strings.items[first] : NULL;
	bool added;

	if (!text && list != SEGMENTS && list != CODE_RANGES)
		return column_reject(column_names[list][FIRST_DETAIL], row, "names no string", err);
	if (list == SCOPES)
		return add_scope(decoding, row, (struct scope){ .span = span, .name = text }, err);
	if (list == SEGMENTS)
		added = array_append(&contents->segments,
				     ((struct segment){ .span = span,
							.offset = first,
							.executable = second & 1 }));
	else if (list == SYMBOLS)
		added = array_append(&contents->symbols,
				     ((struct symbol){ .span = span, .name = text }));
	else if (list == LINES)
		added = array_append(&contents->lines,
				     ((struct source_line){ .span = span,
							    .file = text,
							    .line = (uint32_t)second }));
	else if (list == VARIABLES)
		added = array_append(
			&contents->variables,
			((struct variable){ .span = span, .name = text, .stride = second }));
	else if (list == FIELDS)
		added = array_append(
			&contents->fields,
			((struct field){ .span = span, .name = text, .offset = second }));
	else
		added = array_append(
			&contents->code,
			((struct code_range){
				.span = span,
				.bytes = cursor_bytes(&decoding->code, span.size, "code") }));
	return added ? 0 : error_no_memory(err);
}

static int read_list(struct column_reader *columns, struct decoding *decoding, enum list list,
		     struct pebt_error *err)
{
	struct span span = { 0 };
	int ret = 0;

	for (int part = 0; part < PART_COUNT && column_names[list][part] && ret == 0; part++)
		ret = column_read_integers(columns, column_names[list][part], decoding->rows[list],
					   (struct lanes){ 0 }, &decoding->parts[part], err);
	for (size_t row = 0; row < decoding->rows[list] && ret == 0; row++) {
		span.address += span.size + unzigzag(column_value(&decoding->parts[GAP], row));
		span.size = column_value(&decoding->parts[SIZE], row);
		ret = add_item(decoding, list, row, span, err);
	}
	return ret;
}

static int check_known(struct column_reader *columns, struct pebt_error *err)
{
	column_reader_expect(columns, HEAD_COLUMN);
	column_reader_expect(columns, STRINGS_COLUMN);
	column_reader_expect(columns, CODE_COLUMN);
	for (int list = 0; list < LIST_COUNT; list++)
		for (int part = 0; part < PART_COUNT && column_names[list][part]; part++)
			column_reader_expect(columns, column_names[list][part]);
	return column_reader_check_known(columns, err);
}

int object_decode(struct column_reader *columns, struct object_chunk *chunk, struct pebt_error *err)
{
	struct decoding decoding = { .contents = &chunk->contents };
	int ret = check_known(columns, err);

	if (ret == 0)
		ret = read_head(columns, chunk, decoding.rows, err);
	if (ret == 0)
		ret = read_strings(columns, &decoding, err);
	if (ret == 0)
		ret = read_lasting(columns, CODE_COLUMN, &chunk->contents.arena, &decoding.code,
				   err);
	for (enum list list = 0; list < LIST_COUNT && ret == 0; list++)
		ret = read_list(columns, &decoding, list, err);
	if (ret == 0)
		ret = column_finish(&decoding.code, CODE_COLUMN, err);
	for (int part = 0; part < PART_COUNT; part++)
		array_free(&decoding.parts[part]);
	array_free(&decoding.strings);
	return ret;
}
