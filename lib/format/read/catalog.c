/* SPDX-License-Identifier: MIT */
#include "format/read/catalog.h"

#include "base/error.h"
#include "format/container/framing.h"
#include "model/extent.h"
#include "model/mappings.h"

/*
 * Records already read may name any of the old revision's events and regions, so those must stay.
 */
static bool supersedes(const struct stored_recording *new, const struct stored_recording *old)
{
	if (new->recording.event_count != old->recording.event_count)
		return new->recording.event_count > old->recording.event_count;
	if (new->recording.region_count != old->recording.region_count)
		return new->recording.region_count > old->recording.region_count;
	return new->revision > old->revision;
}

static int check_size(const struct catalog *catalog, struct pebt_error *err)
{
	if (catalog->arena.size + catalog->bytes_of_contents <=
	    memory_allowed_for(catalog->bytes_read))
		return 0;
	return error_set(
		err, PEBT_ELIMIT,
		"its recordings and objects would take far more memory than a real trace's");
}

static bool have_same_events(const struct pebt_recording *a, const struct pebt_recording *b)
{
	for (size_t i = 0; i < min_u64(a->event_count, b->event_count); i++)
		if (a->events[i]->type != b->events[i]->type ||
		    a->events[i]->config != b->events[i]->config)
			return false;
	return true;
}

/* Quotes do not protect a space, since perf.data may give a whole command line as one word. */
static const char *without_arguments(const char *command, struct arena *arena)
{
	const char *program = command + (*command == '\'');
	size_t length = strcspn(program, " \t\n");

	if (!program[length])
		return command;
	return arena_printf(arena, "%.*s (arguments left out)", (int)strcspn(program, " \t\n'"),
			    program);
}

static int keep_recording(struct catalog *catalog, struct catalog_recording *entry,
			  struct cursor encoded, struct pebt_error *err)
{
	struct stored_recording *copy = arena_alloc(&catalog->arena, sizeof(*copy));
	int ret =
		copy ? recording_decode(encoded, &catalog->arena, copy, err) : error_no_memory(err);

	if (ret < 0)
		return ret;
	if (catalog->omits_arguments && copy->recording.command)
		copy->recording.command =
			without_arguments(copy->recording.command, &catalog->arena);
	entry->stored = copy;
	catalog->additions++;
	return catalog->arena.failed ? error_no_memory(err) : check_size(catalog, err);
}

static void add_cut(struct catalog_recording *entry, uint32_t trace, struct cut cut)
{
	if (trace == entry->first_trace)
		entry->samples_cut = max_u64(entry->samples_cut, cut.samples);
	if (cut.selection && (!entry->least_selection || cut.selection < entry->least_selection))
		entry->least_selection = cut.selection;
	entry->greatest_selection = max_u64(entry->greatest_selection, cut.selection);
}

/* What was lost from one part of a recording is lost from the whole. */
static int revise_recording(struct catalog *catalog, struct catalog_recording *entry,
			    uint32_t trace, const struct stored_recording *decoded,
			    struct cursor encoded, struct pebt_error *err)
{
	const struct pebt_recording *old = &entry->stored->recording;
	bool is_other_part = trace != entry->first_trace && trace != OWN_TRACE;
	const struct pebt_recording *ended = old->ending ? old : &decoded->recording;
	int ret = 0;

	if (is_other_part && !have_same_events(old, &decoded->recording))
		return error_set(
			err, PEBT_EFORMAT,
			"its recording has the id of an earlier input's, but other events");
	add_cut(entry, trace, recording_cut(&decoded->recording));
	if (supersedes(decoded, entry->stored))
		ret = keep_recording(catalog, entry, encoded, err);
	if (is_other_part) {
		struct pebt_recording *kept = &entry->stored->recording;

		catalog->has_parts = entry->has_parts = true;
		entry->last_trace = trace;
		kept->flags |= (old->flags | decoded->recording.flags) &
			       (PEBT_RECORDING_PARTIAL | PEBT_RECORDING_RECOVERED);
		kept->ending_code = ended->ending_code;
		kept->ending = ended->ending;
	}
	return ret;
}

int catalog_add_recording(struct catalog *catalog, uint32_t trace,
			  const struct stored_recording *decoded, struct cursor encoded,
			  struct pebt_error *err)
{
	uint64_t key[PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)];
	struct catalog_recording entry = { .first_trace = trace,
					   .file_time = catalog->file_time,
					   .is_imported = catalog->is_importing };
	uint32_t number;
	int ret;

	memcpy(key, decoded->recording.id, sizeof(key));
	catalog->flags_met |= decoded->recording.flags;
	catalog->has_unredacted |= !(decoded->recording.flags & PEBT_RECORDING_REDACTED);
	number = key_table_find(&catalog->recording_ids, &key);
	if (number != KEY_NONE) {
		ret = revise_recording(catalog, &catalog->recordings.items[number], trace, decoded,
				       encoded, err);
		return ret < 0 ? ret : (int)number;
	}
	add_cut(&entry, trace, recording_cut(&decoded->recording));
	ret = keep_recording(catalog, &entry, encoded, err);
	if (ret < 0)
		return ret;
	return array_append(&catalog->recordings, entry) &&
			       key_table_add(&catalog->recording_ids, &key) != KEY_NONE
		       ? (int)catalog->recordings.count - 1
		       : error_no_memory(err);
}

static struct catalog_recording *find_recording(const struct catalog *catalog, const uint8_t *id)
{
	uint64_t key[PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)];
	uint32_t number;

	memcpy(key, id, sizeof(key));
	number = key_table_find(&catalog->recording_ids, &key);
	return number == KEY_NONE ? NULL : &catalog->recordings.items[number];
}

const struct pebt_recording *catalog_find_recording(const struct catalog *catalog,
						    const uint8_t *id)
{
	const struct catalog_recording *entry = find_recording(catalog, id);

	return entry ? &entry->stored->recording : NULL;
}

void catalog_add_summary(struct catalog *catalog, uint32_t trace, const struct summary *summary)
{
	struct catalog_recording *entry = find_recording(catalog, summary->recording_id);

	if (!entry)
		return;
	entry->last_time = max_u64(entry->last_time, summary->last_time);
	if (trace == entry->first_trace)
		entry->samples_read = saturating_add(entry->samples_read, summary->samples);
}

struct provenance catalog_provenance(const struct catalog *catalog)
{
	struct provenance provenance = { 0 };

	array_each (entry, &catalog->recordings) {
		const struct pebt_recording *recording = &entry->stored->recording;

		provenance_add(&provenance, recording, entry->last_time, entry->file_time);
		if (!recording->host && !entry->is_imported)
			provenance_widen_origin(&provenance, ORIGIN_UNKNOWN);
	}
	return provenance;
}

uint32_t catalog_find_object(const struct catalog *catalog, uint32_t trace, uint32_t id)
{
	uint64_t key[1] = { pack_pair(trace, id) };
	uint32_t row = key_table_find(&catalog->object_ids, &key);

	if (trace == OWN_TRACE)
		return id <= catalog->objects.count ? id : 0;
	return row == KEY_NONE ? 0 : catalog->id_numbers.items[row];
}

/* These give the object's number, or 0 when memory runs out. */
static uint32_t add_new_object(struct catalog *catalog, const struct pebt_object *object)
{
	struct catalog_object *entry = arena_alloc(&catalog->arena, sizeof(*entry));

	if (!entry || !array_append(&catalog->objects, entry))
		return 0;
	entry->object = object_copy(object, &catalog->arena);
	catalog->additions++;
	return catalog->arena.failed ? 0 : (uint32_t)catalog->objects.count;
}

static uint32_t add_shared_object(struct catalog *catalog, const struct pebt_object *object)
{
	uint32_t row = object_list_add(&catalog->shared, object, 0);

	if (!row || !array_extend(&catalog->shared_numbers, row + 1))
		return 0;
	if (!catalog->shared_numbers.items[row])
		catalog->shared_numbers.items[row] = add_new_object(catalog, object);
	return catalog->shared_numbers.items[row];
}

static uint32_t add_object(struct catalog *catalog, uint32_t trace, uint32_t id,
			   const struct pebt_object *object)
{
	uint32_t number = catalog_find_object(catalog, trace, id);
	uint64_t key[1] = { pack_pair(trace, id) };

	if (number && object->build_id.size && !catalog_object(catalog, number)->build_id.size)
		catalog->objects.items[number - 1]->object = object_copy(object, &catalog->arena);
	if (number)
		return catalog->arena.failed ? 0 : number;
	number = object->build_id.size || path_is_system_calls(object->path)
			 ? add_shared_object(catalog, object)
			 : add_new_object(catalog, object);
	return number && array_append(&catalog->id_numbers, number) &&
			       key_table_add(&catalog->object_ids, &key) != KEY_NONE
		       ? number
		       : 0;
}

int catalog_add_batch(struct catalog *catalog, uint32_t trace, struct batch *batch,
		      struct pebt_error *err)
{
	int ret = catalog_add_recording(catalog, trace, &batch->stored, batch->encoded_recording,
					err);

	if (ret < 0)
		return ret;
	batch->recording = (uint32_t)ret;
	ret = array_resize(&batch->object_numbers, batch->objects.count) ? 0 : error_no_memory(err);
	for (size_t row = 0; row < batch->objects.count && ret == 0; row++) {
		uint32_t id = (uint32_t)batch_get(batch, COLUMN_OBJECT_ID, row);

		batch->object_numbers.items[row] =
			add_object(catalog, trace, id, &batch->objects.items[row]);
		ret = batch->object_numbers.items[row] ? check_size(catalog, err)
						       : error_no_memory(err);
	}
	return ret;
}

int catalog_add_contents(struct catalog *catalog, uint32_t trace, struct object_chunk *chunk,
			 struct pebt_error *err)
{
	uint32_t number = add_object(catalog, trace, chunk->id, &chunk->object);
	struct catalog_object *entry = number ? catalog->objects.items[number - 1] : NULL;

	if (!entry)
		return error_no_memory(err);
	entry->has_repeats |= entry->trace != trace && !contents_is_empty(&entry->embedded);
	entry->trace = trace;
	catalog->bytes_of_contents += contents_size(&chunk->contents);
	return contents_absorb(&entry->embedded, &chunk->contents) ? check_size(catalog, err)
								   : error_no_memory(err);
}

bool catalog_move_contents(struct catalog *catalog, uint32_t from, uint32_t to)
{
	catalog->objects.items[to - 1]->has_repeats = true;
	return contents_absorb(catalog_contents(catalog, to), catalog_contents(catalog, from));
}

bool catalog_pool_contents(struct catalog *catalog)
{
	while (catalog->pooled < catalog->objects.count) {
		struct catalog_object *entry = catalog->objects.items[catalog->pooled++];
		uint64_t hash = entry->embedded.file_hash;
		uint32_t row;

		if (!hash || entry->object.build_id.size || object_is_anonymous(&entry->object))
			continue;
		row = object_list_add(&catalog->shared, &entry->object, hash);
		if (!row || !array_extend(&catalog->shared_numbers, row + 1))
			return false;
		entry->twin = catalog->shared_numbers.items[row];
		if (!entry->twin)
			catalog->shared_numbers.items[row] = catalog->pooled;
		else if (!catalog_move_contents(catalog, catalog->pooled, entry->twin))
			return false;
		entry->embedded.file_hash = hash;
	}
	return true;
}

bool catalog_drop_repeats(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->objects.count; i++) {
		struct catalog_object *entry = catalog->objects.items[i];
		struct contents distinct = { 0 };

		if (!entry->has_repeats)
			continue;
		entry->has_repeats = false;
		if (!contents_sort(&entry->embedded) ||
		    !contents_copy(&distinct, &entry->embedded)) {
			contents_free(&distinct);
			return false;
		}
		contents_free(&entry->embedded);
		entry->embedded = distinct;
	}
	return true;
}

void catalog_free(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->objects.count; i++)
		contents_free(&catalog->objects.items[i]->embedded);
	array_free(&catalog->recordings);
	key_table_free(&catalog->recording_ids);
	array_free(&catalog->objects);
	key_table_free(&catalog->object_ids);
	array_free(&catalog->id_numbers);
	object_list_free(&catalog->shared);
	array_free(&catalog->shared_numbers);
	arena_free(&catalog->arena);
}
