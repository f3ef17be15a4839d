/* SPDX-License-Identifier: MIT */
/*
 * What a query has learnt about the code. Each part is built when it is first asked for, after the
 * run, and lives as long as the query. NULL means that memory ran out.
 */
#ifndef PROGRAM_PROGRAM_H
#define PROGRAM_PROGRAM_H

#include "program/functions.h"
#include "program/loops/loops.h"
#include "query/query.h"

struct functions *program_functions(struct pebt_query *query);

/* These need the query to have counted its ranges. */

const struct block_counts *program_blocks(struct pebt_query *query);
const struct branch_roles *program_roles(struct pebt_query *query);
const struct loops *program_loops(struct pebt_query *query);

#endif
