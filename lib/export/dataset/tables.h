/* SPDX-License-Identifier: MIT */
/* The data set's tables. Each function writes one recording's rows as a whole Parquet file. */
#ifndef EXPORT_DATASET_TABLES_H
#define EXPORT_DATASET_TABLES_H

#include "export/dataset/cells.h"
#include "program/blocks/block_counts.h"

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
static inline int table_file_end(struct table_file *table, struct parquet *file, int ret,
				 struct pebt_error *err)
{
	int ended = parquet_end(file, ret < 0 ? NULL : err);

	table->rows = file->all_rows;
	return ret < 0 ? ret : ended;
}

#endif
