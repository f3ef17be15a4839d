/* SPDX-License-Identifier: MIT */
/*
 * A data chunk being read. Only the columns that are asked for are decoded, and all that is
 * decoded is checked, so its users need no checks of their own. A zeroed batch is ready to open.
 */
#ifndef FORMAT_BATCH_H
#define FORMAT_BATCH_H

#include "format/recording_codec.h"
#include "format/schema.h"
#include "format/summary.h"

struct batch {
	struct column_reader *columns;
	struct summary summary;
	struct cursor encoded_summary, encoded_recording;
	struct stored_recording stored;
	struct tables tables;
	bool loaded[COLUMN_COUNT];
	ARRAY(const char *) strings;
	ARRAY(struct pebt_object) objects; /* by row */

	/* A scan sets these, to the numbers in its catalog, just before it hands the batch out. */
	uint32_t recording;
	u32_array object_numbers; /* by row */

	struct buffer summary_bytes, recording_bytes, string_bytes, build_id_bytes;
	struct arena arena;
};

/* Decodes the summary, the recording, the objects and the slots. It keeps `columns`. */
int batch_open(struct batch *batch, struct column_reader *columns, struct pebt_error *err);

/* Puts a column in `tables`, unless it is there. */
int batch_load(struct batch *batch, enum column column, struct pebt_error *err);
int batch_load_table(struct batch *batch, enum table table, struct pebt_error *err);

/* Loads a column that gives each sample's number of items, and checks it against their total. */
int batch_load_lengths(struct batch *batch, enum column column, uint64_t total,
		       struct pebt_error *err);

static inline uint64_t batch_get(const struct batch *batch, enum column column, size_t row)
{
	return tables_get(&batch->tables, column, row);
}

static inline uint32_t batch_rows(const struct batch *batch, enum table table)
{
	return batch->tables.rows[table];
}

/* For a value that names a string plus 1, or none. */
static inline const char *batch_string(const struct batch *batch, enum column column, size_t row)
{
	uint64_t string = batch_get(batch, column, row);

	return string ? batch->strings.items[string - 1] : NULL;
}

void batch_free(struct batch *batch);

#endif
