/* SPDX-License-Identifier: MIT */
#include "model/object_list.h"

#include "base/numbers.h"

struct build_id_text build_id_text(struct pebt_bytes build_id)
{
	static const char digits[] = "0123456789abcdef";
	struct build_id_text result = { .text = "" };

	for (size_t i = 0; i < min_u64(build_id.size, PEBT_MAX_BUILD_ID); i++) {
		result.text[2 * i] = digits[build_id.data[i] >> 4];
		result.text[2 * i + 1] = digits[build_id.data[i] & 0xf];
	}
	return result;
}

bool build_ids_match(struct pebt_bytes a, struct pebt_bytes b)
{
	for (size_t i = 0; i < a.size || i < b.size; i++)
		if ((i < a.size ? a.data[i] : 0) != (i < b.size ? b.data[i] : 0))
			return false;
	return a.size && b.size;
}

struct pebt_object object_copy(const struct pebt_object *object, struct arena *arena)
{
	struct pebt_object copy = { .size = sizeof(copy) };

	copy.path = arena_string(arena, object->path);
	copy.anchor = arena_string(arena, object->anchor);
	if (object->build_id.size)
		copy.build_id =
			(struct pebt_bytes){ .data = arena_copy(arena, object->build_id.data,
								object->build_id.size),
					     .size = object->build_id.size };
	return copy;
}

static void put_text(struct buffer *out, const char *text)
{
	/* The length, which has no zero byte, keeps the parts apart. */
	buffer_put_varint(out, strlen(text) + 1);
	buffer_put(out, text, strlen(text));
}

uint32_t object_list_add(struct object_list *list, const struct pebt_object *object,
			 uint64_t variant)
{
	struct buffer *identity = &list->scratch;
	uint32_t row;

	buffer_clear(identity);
	buffer_put_varint(identity, variant == UINT64_MAX ? variant : variant + 1);
	put_text(identity, build_id_text(object->build_id).text);
	put_text(identity, object->anchor ? object->anchor : "");
	buffer_put_string(identity, object->path);
	if (identity->failed || !array_reserve(&list->objects, list->objects.count + 1))
		return 0;
	row = string_table_add(&list->identities, (const char *)identity->data);
	if (row == list->objects.count)
		list->objects.items[list->objects.count++] = object_copy(object, &list->arena);
	return row == KEY_NONE || list->arena.failed ? 0 : row + 1;
}

void object_list_free(struct object_list *list)
{
	array_free(&list->objects);
	string_table_free(&list->identities);
	buffer_free(&list->scratch);
	arena_free(&list->arena);
}
