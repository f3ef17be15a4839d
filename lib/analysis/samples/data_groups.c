/* SPDX-License-Identifier: MIT */
#include "analysis/samples/data_groups.h"

#include "model/data_source.h"
#include "model/mappings.h"

enum {
	SMALLEST_PAGE_SIZE = 4096,
	/* Beside a level, in the low half of a key's first word. */
	HAS_ADDRESS = 1 << 8,
	HAS_PID = 1 << 9,
};

struct data_key {
	uint64_t event_and_kind, address, owner;
};

static struct data_key key_at(const struct pebt_sample *sample, uint32_t event_kind,
			      uint64_t address)
{
	bool has_pid = sample->has & PEBT_HAS_THREAD && address < KERNEL_HALF;

	return (struct data_key){
		.event_and_kind =
			pack_pair(event_kind, has_pid ? HAS_ADDRESS | HAS_PID : HAS_ADDRESS),
		.address = address,
		.owner = pack_pair(sample->recording, has_pid ? (uint32_t)sample->pid : 0)
	};
}

static struct data_group group_of(struct data_key key, uint32_t object)
{
	return (struct data_group){ .event_kind = (uint32_t)(key.event_and_kind >> 32),
				    .level = (uint8_t)key.event_and_kind,
				    .has_address = key.event_and_kind & HAS_ADDRESS,
				    .has_pid = key.event_and_kind & HAS_PID,
				    .pid = (int32_t)key.owner,
				    .address = key.address,
				    .name.object = object };
}

static uint32_t add_unnamed(struct data_groups *groups, enum memory_grouping grouping,
			    const struct pebt_sample *sample, uint32_t event_kind)
{
	uint64_t page_size = sample->data_page_size ? sample->data_page_size : SMALLEST_PAGE_SIZE;
	struct data_key key = { .event_and_kind = pack_pair(event_kind, 0) };
	uint32_t object = 0, number;

	if (grouping == MEMORY_BY_LEVEL) {
		key.event_and_kind |= data_source_decode(sample->data_source).level;
	} else if (sample->data_address) {
		key = key_at(sample, event_kind,
			     sample->data_address -
				     sample->data_address % (grouping == MEMORY_BY_PAGE
								     ? page_size
								     : CACHE_LINE_SIZE));
		object = sample->data_mapping ? sample->data_mapping->object : 0;
	}
	number = key_table_add(&groups->keys, &key);
	return number == groups->objects.count && !array_append(&groups->objects, object) ? KEY_NONE
											  : number;
}

static bool is_same_variable(struct data_name a, struct data_name b)
{
	return a.variable && b.variable && a.object == b.object &&
	       a.variable->span.address == b.variable->span.address;
}

/*
 * The stack, the heap and a file are one row each in all processes. Nameless mappings stay apart.
 */
static uint32_t add_named(struct data_groups *groups, struct data_name name,
			  const struct pebt_sample *sample, uint32_t event_kind)
{
	enum {
		MAPPING,
		FIELD,
		VARIABLE
	};
	struct data_group group = { .event_kind = event_kind, .name = name };
	struct data_key key = { .event_and_kind = pack_pair(event_kind, MAPPING),
				.owner = name.object };
	uint32_t number;

	if (name.field) {
		group.name.object = name.variable ? name.object : 0;
		key = (struct data_key){ .event_and_kind = pack_pair(event_kind, FIELD),
					 .address = name.field->offset,
					 .owner = string_table_add(&groups->field_names,
								   name.field->name) };
		if (key.owner == KEY_NONE)
			return KEY_NONE;
	} else if (name.variable) {
		key.event_and_kind = pack_pair(event_kind, VARIABLE);
		key.address = group.address = name.variable->span.address;
		group.has_address = true;
	} else if (sample->data_mapping &&
		   strcmp(catalog_object(query_catalog(groups->query), name.object)->path,
			  "//anon") == 0) {
		key = key_at(sample, event_kind, sample->data_mapping->start);
		group = group_of(key, name.object);
	}
	number = key_table_add(&groups->keys, &key);
	/* A field's row names a variable only if all its samples are in that one. */
	if (name.field && number < groups->named.count &&
	    !is_same_variable(groups->named.items[number].name, name))
		groups->named.items[number].name = (struct data_name){ .field = name.field };
	return number == groups->named.count && !array_append(&groups->named, group) ? KEY_NONE
										     : number;
}

uint32_t data_groups_add(struct data_groups *groups, enum memory_grouping grouping,
			 const struct pebt_sample *sample, uint32_t event_kind)
{
	struct data_name name;

	if (grouping < MEMORY_BY_VARIABLE)
		return add_unnamed(groups, grouping, sample, event_kind);
	if (!name_data(groups->query, &groups->loaded, sample, &name))
		return KEY_NONE;
	name.field = grouping == MEMORY_BY_FIELD ? name.field : NULL;
	return add_named(groups, name, sample, event_kind);
}

struct data_group data_groups_get(const struct data_groups *groups, uint32_t number)
{
	const struct data_key *keys = key_table_keys(&groups->keys);

	return groups->named.count ? groups->named.items[number]
				   : group_of(keys[number], groups->objects.items[number]);
}

void data_groups_free(struct data_groups *groups)
{
	key_table_free(&groups->keys);
	array_free(&groups->objects);
	array_free(&groups->named);
	loaded_objects_free(&groups->loaded);
	string_table_free(&groups->field_names);
}
