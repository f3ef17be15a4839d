/* SPDX-License-Identifier: MIT */
/* Cuts parts into small chunks, where so many overlap that their own would not fit in memory. */
#ifndef QUERY_MERGE_RESPOOL_H
#define QUERY_MERGE_RESPOOL_H

#include "query/merge/part_reader.h"

/* Those that it cuts then have their selected records in the spool. */
int respool_crowded_parts(struct part_sources *sources, struct pebt_error *err);

#endif
