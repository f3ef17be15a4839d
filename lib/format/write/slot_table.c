/* SPDX-License-Identifier: MIT */
/*
 * Gives a chunk's mappings their slots. A slot is a mapping without its start, so processes that
 * map one file at different addresses share it, and with it every branch.
 */
#include "format/write/batch_builder.h"

struct shape {
	uint64_t object_and_flags, offset, length;
};

/*
 * A process that has mappings of the same shape at several addresses needs a separate slot for
 * each. `copy` tells them apart.
 */
struct slot_key {
	struct shape shape;
	uint64_t copy;
};

struct copies_key {
	struct shape shape;
	uint64_t pid;
};

struct binding_key {
	struct copies_key owner;
	uint64_t start;
};

uint32_t slot_table_object(struct slot_table *table, uint32_t object)
{
	uint64_t key[1] = { object };

	return key_table_add(&table->objects, &key);
}

static uint32_t add_binding(struct slot_table *table, const struct binding_key *binding,
			    uint32_t object)
{
	uint32_t copies = key_table_add(&table->copies, &binding->owner);
	struct slot_key key = { .shape = binding->owner.shape };
	uint32_t row;

	if (copies == KEY_NONE || !array_extend(&table->copy_counts, copies + 1) ||
	    slot_table_object(table, object) == KEY_NONE)
		return KEY_NONE;
	key.copy = table->copy_counts.items[copies]++;
	row = key_table_add(&table->slots, &key);
	if (row == KEY_NONE || !array_append(&table->binding_slots, row) ||
	    key_table_add(&table->bindings, binding) == KEY_NONE)
		return KEY_NONE;
	return row + 1;
}

uint32_t slot_table_bind(struct slot_table *table, uint32_t pid, const struct pebt_mapping *mapping)
{
	struct shape shape = { .object_and_flags = pack_pair(mapping->object, mapping->flags),
			       .offset = mapping->offset,
			       .length = mapping->length };
	struct binding_key key = { .owner = { .shape = shape, .pid = pid },
				   .start = mapping->start };
	uint32_t binding = key_table_find(&table->bindings, &key);

	if (binding == KEY_NONE)
		return add_binding(table, &key, mapping->object);
	return table->binding_slots.items[binding] + 1;
}

struct location slot_table_locate(const struct slot_table *table, uint32_t slot,
				  uint64_t displacement)
{
	const struct slot_key *slots = key_table_keys(&table->slots);
	const struct shape *shape = slot ? &slots[slot - 1].shape : NULL;

	if (!shape)
		return (struct location){ .offset = displacement,
					  .object = 0,
					  .is_run_time = true };
	return (struct location){ .offset = shape->offset + displacement,
				  .object = (uint32_t)(shape->object_and_flags >> 32),
				  .is_run_time = shape->object_and_flags & PEBT_MAPPING_ANONYMOUS };
}

bool slot_table_store(const struct slot_table *table, struct tables *tables)
{
	const struct slot_key *slots = key_table_keys(&table->slots);
	const struct binding_key *bindings = key_table_keys(&table->bindings);
	bool ok = true;

	tables->rows[TABLE_SLOTS] = table->slots.count;
	for (uint32_t row = 0; row < table->slots.count; row++) {
		const struct shape *shape = &slots[row].shape;
		uint64_t object[1] = { shape->object_and_flags >> 32 };

		ok &= tables_set(tables, COLUMN_SLOT_OBJECT, row,
				 key_table_find(&table->objects, &object));
		ok &= tables_set(tables, COLUMN_SLOT_OFFSET, row, shape->offset);
		ok &= tables_set(tables, COLUMN_SLOT_LENGTH, row, shape->length);
		ok &= tables_set(tables, COLUMN_SLOT_FLAGS, row, (uint32_t)shape->object_and_flags);
	}
	tables->rows[TABLE_BINDINGS] = table->bindings.count;
	for (uint32_t row = 0; row < table->bindings.count; row++) {
		ok &= tables_set(tables, COLUMN_BINDING_PID, row, bindings[row].owner.pid);
		ok &= tables_set(tables, COLUMN_BINDING_SLOT, row, table->binding_slots.items[row]);
		ok &= tables_set(tables, COLUMN_BINDING_START, row, bindings[row].start);
	}
	return ok;
}

void slot_table_clear(struct slot_table *table)
{
	key_table_clear(&table->objects);
	key_table_clear(&table->slots);
	key_table_clear(&table->copies);
	key_table_clear(&table->bindings);
	table->copy_counts.count = table->binding_slots.count = 0;
}

void slot_table_free(struct slot_table *table)
{
	key_table_free(&table->objects);
	key_table_free(&table->slots);
	key_table_free(&table->copies);
	key_table_free(&table->bindings);
	array_free(&table->copy_counts);
	array_free(&table->binding_slots);
}
