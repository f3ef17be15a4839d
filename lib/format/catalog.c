/* SPDX-License-Identifier: MIT */
#include "format/catalog.h"

#include "base/error.h"
#include "model/object_list.h"

/* Records already read may name any of the old revision's events, so those must stay. */
static bool supersedes(const struct stored_recording *new, const struct stored_recording *old)
{
	if (new->recording.event_count != old->recording.event_count)
		return new->recording.event_count > old->recording.event_count;
	return new->revision > old->revision;
}

int catalog_add_recording(struct catalog *catalog, const struct stored_recording *decoded,
			  struct cursor encoded, struct pebt_error *err)
{
	uint64_t key[PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)];
	struct stored_recording *copy;
	uint32_t number;
	int ret;

	memcpy(key, decoded->recording.id, sizeof(key));
	number = key_table_find(&catalog->recording_ids, &key);
	if (number != KEY_NONE && !supersedes(decoded, catalog->recordings.items[number]))
		return (int)number;
	copy = arena_alloc(&catalog->arena, sizeof(*copy));
	ret = copy ? recording_decode(encoded, &catalog->arena, copy, err) : error_no_memory(err);
	if (ret < 0)
		return ret;
	number = key_table_add(&catalog->recording_ids, &key);
	if (number == KEY_NONE || !array_extend(&catalog->recordings, number + 1))
		return error_no_memory(err);
	catalog->recordings.items[number] = copy;
	return (int)number;
}

uint32_t catalog_add_object(struct catalog *catalog, uint32_t trace, uint32_t id,
			    const struct pebt_object *object)
{
	uint64_t key[1] = { pack_pair(trace, id) };
	uint32_t row = key_table_add(&catalog->object_ids, &key);
	struct catalog_object *entry;

	if (row == KEY_NONE)
		return 0;
	if (row == catalog->objects.count) {
		entry = arena_alloc(&catalog->arena, sizeof(*entry));
		if (!entry || !array_append(&catalog->objects, entry))
			return 0;
	}
	entry = catalog->objects.items[row];
	if (!entry->object.path || (object->build_id.size && !entry->object.build_id.size))
		entry->object = object_copy(object, &catalog->arena);
	return catalog->arena.failed ? 0 : row + 1;
}

void catalog_free(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->objects.count; i++)
		contents_free(&catalog->objects.items[i]->embedded);
	array_free(&catalog->recordings);
	key_table_free(&catalog->recording_ids);
	array_free(&catalog->objects);
	key_table_free(&catalog->object_ids);
	arena_free(&catalog->arena);
}
