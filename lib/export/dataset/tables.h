/* SPDX-License-Identifier: MIT */
/* The data set's tables. Each function writes one recording's rows as a whole Parquet file. */
#ifndef EXPORT_DATASET_TABLES_H
#define EXPORT_DATASET_TABLES_H

#include "analysis/blocks/block_counts.h"
#include "export/dataset/cells.h"
#include "export/dataset/kept_samples.h"

/* One file that is being written. */
struct table_file {
	struct sink sink;
	uint64_t rows;
};

int write_samples_table(struct table_file *table, const struct row_source *source,
			struct kept_samples *samples, struct pebt_error *err);
int write_branches_table(struct table_file *table, const struct row_source *source,
			 struct pebt_error *err);
int write_blocks_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err);
int write_ranges_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err);
int write_recordings_table(struct table_file *table, const struct row_source *source,
			   const struct kept_samples *samples, bool is_selection,
			   struct pebt_error *err);

/* Ends a file after a loop whose result was `ret`, and gives the first failure. */
static inline int table_file_end(struct table_file *table, struct parquet *file, int ret,
				 struct pebt_error *err)
{
	int ended = parquet_end(file, ret < 0 ? NULL : err);

	table->rows = file->all_rows;
	return ret < 0 ? ret : ended;
}

#endif
