/* SPDX-License-Identifier: MIT */
/*
 * A data chunk being read. Only the columns that are asked for are decoded, and all that is
 * decoded is checked, so its users need no checks of their own. A zeroed batch is ready to open.
 */
#ifndef FORMAT_READ_BATCH_H
#define FORMAT_READ_BATCH_H

#include "format/columns/recording_codec.h"
#include "format/columns/schema.h"
#include "format/columns/summary.h"
#include "format/stacks/graph_decoder.h"

/*
 * How much of the branch stacks is decoded. Each level includes the ones before it. Ask first for
 * the highest level that will be needed.
 */
enum stack_detail {
	STACKS_NOTHING,
	STACKS_GRAPH,
	STACKS_ENDS, /* the oldest and the newest entry of each */
	STACKS_ENTRIES,
	STACKS_USES,
	STACKS_CYCLES, /* the cycles overwrite the uses */
};

struct batch {
	struct summary summary;
	struct cursor encoded_summary, encoded_recording;
	struct stored_recording stored;
	struct table_reader reader;
	ARRAY(const char *) strings;
	ARRAY(struct pebt_object) objects; /* by row */

	enum stack_detail detail;
	struct graph_decoder decoder;
	struct graph_walk walk;
	ARRAY(struct slot_address) ips; /* by sample */

	/* A filter may narrow the batch to some of its samples. Users must skip the others. */
	const struct summary *chosen; /* of the samples that are kept, with their periods scaled */
	ARRAY(bool) kept;             /* by sample; empty if `chosen` is the whole summary */
	uint64_t period_scale;
	struct summary narrowed;

	/* A scan sets these to the numbers in its catalog, just before it returns the batch. */
	uint32_t recording;
	u32_array object_numbers; /* by row */

	struct buffer summary_bytes, recording_bytes, string_bytes, build_id_bytes;
	struct arena arena;
};

/*
 * Decodes the summary, the recording, the objects and the slots. The batch keeps a pointer to
 * `columns`.
 */
int batch_open(struct batch *batch, struct column_reader *columns, struct pebt_error *err);

int batch_load_stacks(struct batch *batch, enum stack_detail detail, struct pebt_error *err);

/* Loads what batch_narrow() needs: each sample's context, depth, time, period and repeat count. */
int batch_load_outline(struct batch *batch, struct pebt_error *err);

/* Loads what batch_load_outline() does, and what batch_ip() needs. */
int batch_load_ips(struct batch *batch, struct pebt_error *err);

/* Recomputes `chosen` from `kept` and `period_scale`. */
int batch_narrow(struct batch *batch, struct pebt_error *err);

/* Narrows the batch to no samples. No columns need to be loaded. */
int batch_keep_nothing(struct batch *batch, struct pebt_error *err);

static inline bool batch_keeps(const struct batch *batch, size_t row)
{
	return !batch->kept.count || batch->kept.items[row];
}

static inline const struct arc *batch_ranked_arc(const struct batch *batch, uint32_t rank)
{
	return &batch->decoder.graph.arcs.items[batch->walk.ranked.items[rank]];
}

static inline const struct arc *batch_entry_arc(const struct batch *batch, size_t entry)
{
	return batch_ranked_arc(batch, batch->walk.entry_ranks.items[entry]);
}

static inline uint64_t batch_get(const struct batch *batch, enum column column, size_t row)
{
	return tables_get(&batch->reader.tables, column, row);
}

/* A column of a sample's context. */
static inline uint64_t batch_context(const struct batch *batch, enum column column, size_t row)
{
	return batch_get(batch, column, batch_get(batch, COLUMN_CONTEXT, row));
}

static inline uint32_t batch_rows(const struct batch *batch, enum table table)
{
	return batch->reader.tables.rows[table];
}

/* Reads a column whose values are a string's number plus 1. Returns NULL for 0. */
static inline const char *batch_string(const struct batch *batch, enum column column, size_t row)
{
	uint64_t string = batch_get(batch, column, row);

	return string ? batch->strings.items[string - 1] : NULL;
}

void batch_free(struct batch *batch);

/* Fills in the members of a sample or a side-band record that are stored as they are. */
static inline void batch_get_fields(const struct batch *batch, const struct plain_field *fields,
				    void *record, uint32_t has, size_t row)
{
	for (const struct plain_field *field = fields; field->column != COLUMN_NONE; field++) {
		void *member = (char *)record + field->offset;

		if ((has & field->needs) != field->needs)
			continue;
		if (field->size == sizeof(uint32_t))
			*(uint32_t *)member = (uint32_t)batch_get(batch, field->column, row);
		else
			*(uint64_t *)member = batch_get(batch, field->column, row);
	}
}

#endif
