/* SPDX-License-Identifier: MIT */
/*
 * Gathers the records of one data chunk, on the thread that adds them. A zeroed builder is empty.
 */
#ifndef FORMAT_WRITE_BATCH_BUILDER_H
#define FORMAT_WRITE_BATCH_BUILDER_H

#include <pebt/error.h>
#include <pebt/recording.h>
#include <pebt/sample.h>

#include "base/key_table.h"
#include "base/string_table.h"
#include "format/columns/schema.h"
#include "format/stacks/graph_encoder.h"
#include "model/location.h"
#include "model/samples.h"

/* The chunk's mappings, without their starts. Zeroed, it is empty. */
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

struct batch_builder {
	struct tables tables;
	struct slot_table slots;
	struct string_table strings;
	uint32_t last_comm; /* among those, plus 1 */
	struct key_table contexts, sites, instances;
	struct stack_list stacks;
	ARRAY(struct placed_branch) places;  /* of one stack */
	ARRAY(struct slot_address) near_ips; /* by sample: those that are stored as distances */
	struct buffer build_ids;
	bool failed; /* memory ran out */
};

/*
 * The keys of `contexts` and `instances`, like those of `sites`, are in the order of their columns.
 */
struct context_key {
	uint64_t event, has, pid, tid, cpu, comm;
};

struct instance_key {
	uint64_t event, id;
};

/* The records must be valid. These give false when memory runs out. */
bool batch_add_sample(struct batch_builder *batch, const struct pebt_sample *sample);
bool batch_add_counts(struct batch_builder *batch, const struct pebt_sample *last,
		      const struct counted_address *counts, size_t count);
bool batch_add_sideband(struct batch_builder *batch, const struct pebt_sideband *sideband);

/* For a sample that has one. */
struct slot_address batch_builder_ip(const struct batch_builder *batch, size_t row);
/* Call after the last record. `objects` is indexed by id, less 1. */
bool batch_finish(struct batch_builder *batch, const struct pebt_object *objects);

bool batch_is_empty(const struct batch_builder *batch);

/* Whether another record could take it past the size that a chunk should have. */
bool batch_is_full(const struct batch_builder *batch);

/* Empties it, but keeps its memory. */
void batch_builder_clear(struct batch_builder *batch);
void batch_builder_free(struct batch_builder *batch);

/* How many events and objects there are for a record to refer to. */
struct known_ids {
	uint32_t events, objects;
};

/* These check the records that a program hands to a writer, and give 0 or -PEBT_EINVAL. */
int check_sample(const struct pebt_sample *sample, struct known_ids known, struct pebt_error *err);
int check_sideband(const struct pebt_sideband *sideband, struct known_ids known,
		   struct pebt_error *err);
int check_object(const struct pebt_object *object, struct pebt_error *err);

#endif
