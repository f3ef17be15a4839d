/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/code_mappings.h"

#include <sys/mman.h>

#include "capture/system/live_objects.h"
#include "capture/system/process_maps.h"
#include "capture/system/system_files.h"
#include "model/mappings.h"
#include "symbols/jit/jit_formats.h"

/* How far above the cache some code may lie, for that to address its data relative to RIP. */
#define REACH (UINT64_C(3) << 29)

/* In bytes of a process's list of mappings: what the search for a jitdump may read at first, and
 * then for each new one. */
enum {
	FIRST_SEARCH_ALLOWANCE = 2 << 20,
	SEARCH_ALLOWANCE = 1 << 10,
};

static uint64_t file_of(const struct sideband_draft *map)
{
	const uint64_t file[] = { map->record.device_major, map->record.device_minor,
				  map->record.inode };

	return hash_bytes(hash_words(0, file, COUNT_OF(file)), map->object.path,
			  process_maps_path_length(map->object.path));
}

/* A low address is a fixed one, and allows shorter code. */
static void decide_on_sharing(struct known_mapping *mapping)
{
	bool is_low = mapping->span.address <= INT32_MAX;
	const uint64_t code[] = { mapping->offset, mapping->span.size, mapping->is_near,
				  is_low ? mapping->span.address : 0 };

	mapping->is_movable = !is_low;
	mapping->code = hash_words(mapping->version, code, COUNT_OF(code)) | 1;
}

static struct known_mapping describe(const struct sideband_draft *map, const struct elf_file *file,
				     int32_t pid, uint64_t annex)
{
	const struct pebt_sideband *record = &map->record;
	struct known_mapping mapping = { .span = { .address = record->start,
						   .size = record->length },
					 .offset = record->offset,
					 .stamp = file->stamp,
					 .version = hash_word(file_of(map), file->stamp) };

	mapping.is_anonymous = path_is_anonymous(map->object.path);
	mapping.is_readable = record->protection & (PROTECTION_READ | PROTECTION_WRITE);
	mapping.is_of_uprobes = strncmp(map->object.path, "[uprobes", strlen("[uprobes")) == 0;
	mapping.may_change =
		record->protection & PROTECTION_WRITE || record->map_flags & MAP_SHARED;
	/* Each process has its own object for anonymous code. */
	mapping.source = mapping.is_anonymous
				 ? (uint64_t)pid
				 : hash_word(file_of(map), record->start - record->offset);
	mapping.identity = hash_words(mapping.source,
				      (const uint64_t[]){ record->start, record->length,
							  mapping.may_change, mapping.is_readable },
				      4);
	mapping.source = hash_word(mapping.source, file->stamp);
	mapping.is_near =
		record->start > annex && span_end(mapping.span) - (annex + CODE_PLACE) < REACH;
	if (file->elf && !mapping.may_change)
		decide_on_sharing(&mapping);
	return mapping;
}

/* Gives the number of an identical known mapping, or 0. */
static uint32_t find_current(const struct family *family, const struct member *member,
			     const struct known_mapping *mapping)
{
	const struct current_mapping *current =
		spans_find(&member->mappings, mapping->span.address);
	const struct known_mapping *old =
		current ? &family->mappings.items[current->number - 1] : NULL;

	/* A file that was written again may keep its inode. One that was deleted has no stamp. */
	return old && old->identity == mapping->identity &&
			       (!mapping->stamp || old->stamp == mapping->stamp)
		       ? current->number
		       : 0;
}

/* It takes the place of those that it overlaps. */
static bool make_current(struct member *member, struct current_mapping current)
{
	struct index_range old = spans_overlapping(&member->mappings, current.span);
	size_t later = member->mappings.count - old.end;

	if (!array_reserve(&member->mappings, member->mappings.count + 1))
		return false;
	memmove(&member->mappings.items[old.first + 1], &member->mappings.items[old.end],
		later * sizeof(current));
	member->mappings.items[old.first] = current;
	member->mappings.count = old.first + 1 + later;
	return true;
}

static uint32_t add_with_file(struct family *family, struct member *member,
			      struct sideband_draft *map, struct elf_file *file)
{
	struct known_mapping mapping = describe(map, file, member->leader.pid, family->annex);
	uint32_t number = find_current(family, member, &mapping);

	if (number)
		return number;
	mapping.number = atomic_fetch_add(family->mapping_count, 1) + 1;
	outbox_put_sideband(&family->outbox,
			    (struct message){ .thread = member->leader,
					      .time = clock_now(CLOCK_MONOTONIC),
					      .value = mapping.number },
			    map);
	/* Send at once, so that the recorder can open the file before it is deleted. */
	outbox_send(&family->outbox);
	number = (uint32_t)family->mappings.count + 1;
	if (family->records.follows_calls && !mapping.is_anonymous &&
	    map->record.protection & PROTECTION_EXECUTE &&
	    !(mapping.functions = function_maps_read(family->function_maps, map->object, file,
						     mapping.version)))
		return 0;
	return array_append(&family->mappings, mapping) &&
			       make_current(member, (struct current_mapping){ .span = mapping.span,
									      .number = number })
		       ? number
		       : 0;
}

static uint32_t add(struct family *family, struct member *member, struct sideband_draft *map)
{
	struct elf_file file = { 0 };
	uint32_t number;

	map->record.tid = member->leader.tid;
	if (map->record.protection & PROTECTION_EXECUTE && !path_is_anonymous(map->object.path))
		live_open_mapped(map, &file);
	number = add_with_file(family, member, map, &file);
	elf_file_close(&file);
	return number;
}

/*
 * A JIT compiler maps its dump only to be seen, and no code runs there. The search reads the whole
 * list, so a process with thousands of mappings is searched only now and then.
 */
static void add_jitdump(struct family *family, struct member *member, struct buffer *storage)
{
	char *text;

	member->search_debt -= min_u64(member->search_debt, SEARCH_ALLOWANCE);
	if (member->search_debt > FIRST_SEARCH_ALLOWANCE)
		return;
	text = reread_system_file(storage, member->maps);
	member->search_debt += storage->size;

	for (struct sideband_draft map; process_maps_next(&text, &map);)
		if (map.record.protection & PROTECTION_EXECUTE && jitdump_pid(map.object.path))
			add(family, member, &map);
}

enum loss code_mappings_find(struct family *family, struct member *member, uint64_t pc,
			     uint32_t *number)
{
	struct buffer storage = { 0 };
	struct sideband_draft map;
	enum loss loss =
		process_maps_find(member->maps, pc, &storage, &map) ? LOSS_NONE : LOSS_UNREACHABLE;

	*number = 0;
	if (!loss && map.record.protection & PROTECTION_EXECUTE) {
		*number = add(family, member, &map);
		loss = *number ? LOSS_NONE : LOSS_MEMORY;
		if (path_is_anonymous(map.object.path) || path_is_shared_memory(map.object.path))
			add_jitdump(family, member, &storage);
	}
	buffer_free(&storage);
	return loss;
}

static int compare_accesses(const void *a, const void *b)
{
	return compare_u64((*(struct sampled_access *const *)a)->data.address,
			   (*(struct sampled_access *const *)b)->data.address);
}

void code_mappings_place(struct family *family, struct member *member,
			 struct sampled_access *samples, size_t count)
{
	ARRAY(struct sampled_access *) unplaced = { 0 };
	struct buffer storage = { 0 };
	struct sideband_draft map;
	size_t next = 0;
	char *text;

	for (size_t i = 0; i < count; i++)
		if (!samples[i].data.mapping && !array_append(&unplaced, &samples[i]))
			break;
	array_sort(&unplaced, compare_accesses);
	text = unplaced.count ? reread_system_file(&storage, member->maps) : NULL;
	while (next < unplaced.count && process_maps_next(&text, &map)) {
		uint32_t number = 0;

		for (; next < unplaced.count &&
		       unplaced.items[next]->data.address < map.record.start + map.record.length;
		     next++) {
			struct code_address *data = &unplaced.items[next]->data;

			if (data->address >= map.record.start &&
			    (number || (number = add(family, member, &map))))
				data->mapping = family->mappings.items[number - 1].number;
		}
	}
	array_free(&unplaced);
	buffer_free(&storage);
}
