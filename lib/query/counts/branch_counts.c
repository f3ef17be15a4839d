/* SPDX-License-Identifier: MIT */
#include "query/counts/branch_counts.h"

void branch_counts_free(struct branch_counts *counts)
{
	branch_table_free(&counts->branches);
	branch_table_free(&counts->ips);
	range_table_free(&counts->ranges);
	array_free(&counts->kinds);
	array_free(&counts->branch_numbers);
	thread_ends_free(&counts->thread_ends);
}
