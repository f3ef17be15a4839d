/* SPDX-License-Identifier: MIT */
/*
 * Gives a chunk's mappings their slots. A slot is a mapping without its start, so processes that
 * map one file at different addresses share it, and with it every branch. A zeroed table is empty.
 */
#ifndef FORMAT_WRITE_SLOT_TABLE_H
#define FORMAT_WRITE_SLOT_TABLE_H

#include <pebt/sample.h>

#include "base/key_table.h"
#include "format/columns/schema.h"
#include "model/location.h"

struct slot_table {
	struct key_table objects; /* the trace's object ids, by row */
	struct key_table slots;
	struct key_table copies; /* how many slots of one shape each process has used */
	u32_array copy_counts;
	struct key_table bindings;
	u32_array binding_slots;
};

/* Gives the row of an object, or KEY_NONE when memory runs out. */
uint32_t slot_table_object(struct slot_table *table, uint32_t object);

/* Gives the mapping's slot, counted from 1, or KEY_NONE when memory runs out. */
uint32_t slot_table_bind(struct slot_table *table, uint32_t pid,
			 const struct pebt_mapping *mapping);

struct location slot_table_locate(const struct slot_table *table, uint32_t slot,
				  uint64_t displacement);

/* Fills in the slots and bindings. False when memory runs out. */
bool slot_table_store(const struct slot_table *table, struct tables *tables);

void slot_table_clear(struct slot_table *table);
void slot_table_free(struct slot_table *table);

#endif
