/* SPDX-License-Identifier: MIT */
/* The data set's tables. Each function writes one recording's rows as a whole Parquet file. */
#ifndef EXPORT_DATASET_TABLES_H
#define EXPORT_DATASET_TABLES_H

#include "export/parquet/parquet.h"
#include "program/blocks/block_counts.h"
#include "query/naming/source_frames.h"
#include "query/query.h"

/* The recording that the rows come from. */
struct row_source {
	struct pebt_query *query; /* which has read it alone */
	const struct pebt_recording *recording;
	struct build_id_text id;
	uint64_t lost;                         /* records and samples */
	ARRAY(struct build_id_text) build_ids; /* by object; empty for one that has none */
};

/* A location with its names. Zeroed, it is not known. */
struct place {
	const char *object, *build_id, *address_kind, *symbol, *inlined, *file, *own_file;
	uint64_t address, offset;
	uint32_t line, own_line;
};

/* Once the query has run. False when memory runs out. */
bool row_source_open(struct row_source *source, struct pebt_query *query,
		     const struct pebt_recording *recording);
void row_source_close(struct row_source *source);

/* `object` is the number of the location's object. */
struct place place_of(const struct row_source *source, uint32_t object,
		      const struct symbolized *where, struct source_origin origin);

/* NULL if that object has none. */
const char *build_id_of(const struct row_source *source, uint32_t object);

/* Each table starts with one of these two. `event` may be NULL in a blank row. */
#define EVENT_COLUMN_NAMES "recording host cpu_model event software_made "
void recording_columns(struct result_table *table, const struct row_source *source);
void event_columns(struct result_table *table, const struct row_source *source,
		   const struct pebt_event *event);

/* `address` is the name of that column. */
void place_columns(struct result_table *table, const char *address, const struct place *place);

/* One file that is being written. */
struct table_file {
	struct sink sink;
	uint64_t rows;
};

/* Of the samples. `first` is past `last` if none has a time. */
struct time_span {
	uint64_t first, last;
};

/* It reads the recording again, which frees the query's counts. */
int write_samples_table(struct table_file *table, const struct row_source *source,
			struct time_span *times, struct pebt_error *err);

int write_branches_table(struct table_file *table, const struct row_source *source,
			 struct pebt_error *err);
int write_blocks_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err);
int write_ranges_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err);
int write_recordings_table(struct table_file *table, const struct row_source *source,
			   struct time_span times, bool is_selection, struct pebt_error *err);

/* Ends a file after a loop whose result was `ret`, and gives the first failure. */
int table_file_end(struct table_file *table, struct parquet *file, int ret, struct pebt_error *err);

#endif
