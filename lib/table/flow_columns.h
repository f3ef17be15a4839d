/* SPDX-License-Identifier: MIT */
/* The tables of branches and of blocks, which commands, the data set and the page all write. */
#ifndef TABLE_FLOW_COLUMNS_H
#define TABLE_FLOW_COLUMNS_H

#include "analysis/blocks/blocks.h"
#include "analysis/branches/branches.h"
#include "table/addresses.h"

/* `total` is the weight of all the rows of its event. */
void branch_columns(struct result_table *table, const struct branch_row *row, uint64_t total);

/* `row` is a range unless `is_block`. */
void block_columns(struct result_table *table, const struct block_row *row, uint64_t total,
		   bool is_block);

/* How often a conditional branch was taken, or an indirect one went to this target. */
double branch_taken_share(const struct branch_row *row);

#endif
