/* SPDX-License-Identifier: MIT */
#include "objects.h"

#include <stdio.h>
#include <string.h>

#include "integers.h"
#include "print.h"

enum {
	MOST_BUILD_ID_BYTES = 64,
	MOST_LIST_ROWS = 1 << 22,
	MOST_SCOPE_DEPTH = 127
};
enum list {
	SEGMENTS,
	SYMBOLS,
	LINES,
	CODE_RANGES,
	SCOPES,
	VARIABLES,
	FIELDS,
	LIST_COUNT
};

static const char known_columns[] = "head strs code ggap gsiz goff gexe ygap ysiz ynam "
				    "lgap lsiz lfil llin cgap csiz "
				    "igap isiz idep inam ibeg ifil ilin "
				    "vgap vsiz vnam vstr fgap fsiz fnam foff ";

static const struct {
	const char *keyword, *gap_column, *size_column;
} list_names[LIST_COUNT] = {
	[SEGMENTS] = { "segment", "ggap", "gsiz" }, [SYMBOLS] = { "symbol", "ygap", "ysiz" },
	[LINES] = { "line", "lgap", "lsiz" },       [CODE_RANGES] = { "code", "cgap", "csiz" },
	[SCOPES] = { "scope", "igap", "isiz" },     [VARIABLES] = { "variable", "vgap", "vsiz" },
	[FIELDS] = { "field", "fgap", "fsiz" },
};

struct ranges {
	struct table table;
	uint64_t *starts;
	const uint64_t *sizes;
};

/* What one object chunk adds. */
struct part {
	struct part *next;
	struct columns columns;
	const char **strings;
	size_t string_count;
	struct ranges lists[LIST_COUNT];
	const uint64_t *goff, *gexe, *ynam, *lfil, *llin;
	const uint64_t *idep, *inam, *ibeg, *ifil, *ilin;
	const uint64_t *vnam, *vstr, *fnam, *foff;
	struct bytes *code; /* of each code range */
};

struct object {
	struct object *next;
	struct object_name name;
	uint64_t machine, file_hash;
	struct part *first_part, *last_part;
};

struct bytes build_id_read(struct cursor *cursor)
{
	return cursor_bytes(cursor, cursor_count(cursor, MOST_BUILD_ID_BYTES));
}

static const char *copy_string(struct arena *arena, const char *string)
{
	return string ? arena_copy(arena, string, strlen(string) + 1) : NULL;
}

struct object *objects_add(struct objects *objects, const struct object_name *name)
{
	struct key key = { { name->id } };
	struct object *object = map_get(&objects->by_id, key);

	if (!object) {
		object = arena_array(&objects->arena, 1, sizeof(*object));
		object->name.id = name->id;
		object->name.path = copy_string(&objects->arena, name->path);
		object->name.anchor = copy_string(&objects->arena, name->anchor);
		map_put(&objects->by_id, &objects->arena, key, object);
		if (objects->last)
			objects->last->next = object;
		else
			objects->first = object;
		objects->last = object;
	}
	if (object->name.build_id.size == 0 && name->build_id.size > 0)
		object->name.build_id = bytes_copy(&objects->arena, name->build_id);
	return object;
}

static struct object_name read_name(struct cursor *head)
{
	struct object_name name;

	name.id = cursor_count(head, UINT32_MAX);
	name.path = cursor_string(head);
	name.anchor = cursor_string(head);
	if (name.anchor[0] == '\0')
		name.anchor = NULL;
	name.build_id = build_id_read(head);
	return name;
}

static void read_strings(struct part *part)
{
	struct cursor column = columns_open(&part->columns, "strs");

	for (struct cursor ahead = column; cursor_left(&ahead) > 0; cursor_string(&ahead))
		part->string_count++;
	part->strings = arena_array(part->columns.arena, part->string_count, sizeof(char *));
	for (size_t i = 0; i < part->string_count; i++)
		part->strings[i] = cursor_string(&column);
}

static struct ranges read_ranges(struct table table, enum list list)
{
	const uint64_t *gaps = integers(table, list_names[list].gap_column, NULL);
	struct ranges ranges = {
		.table = table,
		.starts = arena_array(table.columns->arena, table.rows, sizeof(uint64_t)),
		.sizes = integers(table, list_names[list].size_column, NULL),
	};
	uint64_t end = 0;

	for (size_t row = 0; row < table.rows; row++) {
		ranges.starts[row] = end + unzigzag(gaps[row]);
		end = ranges.starts[row] + ranges.sizes[row];
	}
	return ranges;
}

static void read_code(struct part *part)
{
	const struct ranges *ranges = &part->lists[CODE_RANGES];
	struct cursor column = columns_open(&part->columns, "code");

	part->code = arena_array(part->columns.arena, ranges->table.rows, sizeof(*part->code));
	for (size_t row = 0; row < ranges->table.rows; row++)
		part->code[row] = cursor_bytes(&column, ranges->sizes[row]);
	cursor_expect_end(&column);
}

static void read_scopes(struct part *part)
{
	struct table table = part->lists[SCOPES].table;

	part->idep = integers_below(table, "idep", NULL, MOST_SCOPE_DEPTH + 1);
	part->inam = integers_below(table, "inam", NULL, part->string_count);
	part->ibeg = integers(table, "ibeg", NULL);
	part->ifil = integers_below(table, "ifil", NULL, part->string_count);
	part->ilin = integers(table, "ilin", NULL);
}

static void read_variables(struct part *part)
{
	struct table table = part->lists[VARIABLES].table;

	part->vnam = integers_below(table, "vnam", NULL, part->string_count);
	part->vstr = integers(table, "vstr", NULL);
}

static void read_fields(struct part *part)
{
	struct table table = part->lists[FIELDS].table;

	part->fnam = integers_below(table, "fnam", NULL, part->string_count);
	part->foff = integers(table, "foff", NULL);
}

static size_t read_row_count(struct cursor *head, enum list list)
{
	/* A head may end before the number of scopes, of variables or of fields. */
	if (list >= SCOPES && cursor_left(head) == 0)
		return 0;
	return cursor_count(head, MOST_LIST_ROWS);
}

/* @head is at the lengths of the lists. */
static void read_lists(struct part *part, struct cursor *head)
{
	for (enum list list = SEGMENTS; list < LIST_COUNT; list++) {
		struct table table = { &part->columns, read_row_count(head, list) };

		part->lists[list] = read_ranges(table, list);
	}
	read_strings(part);
	part->goff = integers(part->lists[SEGMENTS].table, "goff", NULL);
	part->gexe = integers(part->lists[SEGMENTS].table, "gexe", NULL);
	part->ynam = integers_below(part->lists[SYMBOLS].table, "ynam", NULL, part->string_count);
	part->lfil = integers_below(part->lists[LINES].table, "lfil", NULL, part->string_count);
	part->llin = integers(part->lists[LINES].table, "llin", NULL);
	read_code(part);
	read_scopes(part);
	read_variables(part);
	read_fields(part);
}

void objects_read_chunk(struct objects *objects, const struct chunk *chunk)
{
	struct part *part = arena_array(&objects->arena, 1, sizeof(*part));

	part->columns = columns_read(&objects->arena, chunk, known_columns);

	struct cursor head = columns_open(&part->columns, "head");
	struct object_name name = read_name(&head);
	uint64_t machine = cursor_varint(&head);
	uint64_t file_hash = cursor_varint(&head);

	read_lists(part, &head);

	struct object *object = objects_add(objects, &name);

	if (object->machine == 0)
		object->machine = machine;
	if (object->file_hash == 0)
		object->file_hash = file_hash;
	if (object->last_part)
		object->last_part->next = part;
	else
		object->first_part = part;
	object->last_part = part;
}

/* Only the low 32 bits count, so a wider number is no damage. */
static void print_line_number(uint64_t line)
{
	print_number(line & UINT32_MAX);
}

static void print_row(const struct part *part, enum list list, size_t row)
{
	printf("%s", list_names[list].keyword);
	print_number(part->lists[list].starts[row]);
	print_number(part->lists[list].sizes[row]);
	if (list == SEGMENTS) {
		print_number(part->goff[row]);
		print_number(has_bit(part->gexe[row], 0));
	} else if (list == SYMBOLS) {
		print_text(part->strings[part->ynam[row]]);
	} else if (list == LINES) {
		print_text(part->strings[part->lfil[row]]);
		print_line_number(part->llin[row]);
	} else if (list == CODE_RANGES) {
		print_bytes(part->code[row]);
	} else if (list == SCOPES) {
		print_number(part->idep[row]);
		print_text(part->strings[part->inam[row]]);
		print_line_number(part->ibeg[row]);
		print_text(part->strings[part->ifil[row]]);
		print_line_number(part->ilin[row]);
	} else if (list == VARIABLES) {
		print_text(part->strings[part->vnam[row]]);
		print_number(part->vstr[row]);
	} else {
		print_text(part->strings[part->fnam[row]]);
		print_number(part->foff[row]);
	}
	putchar('\n');
}

static void print_object(const struct object *object)
{
	printf("object");
	print_text(object->name.path);
	print_text(object->name.anchor);
	print_bytes(object->name.build_id);
	print_number(object->machine);
	print_number(object->file_hash);
	putchar('\n');
	for (enum list list = SEGMENTS; list < LIST_COUNT; list++)
		for (const struct part *part = object->first_part; part; part = part->next)
			for (size_t row = 0; row < part->lists[list].table.rows; row++)
				print_row(part, list, row);
}

void objects_print(const struct objects *objects)
{
	for (const struct object *object = objects->first; object; object = object->next)
		print_object(object);
}
