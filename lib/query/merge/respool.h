/* SPDX-License-Identifier: MIT */
/*
 * Bounds a merge's memory. When so many parts overlap in time that one chunk of each would not fit,
 * the parts are rewritten in smaller chunks.
 */
#ifndef QUERY_MERGE_RESPOOL_H
#define QUERY_MERGE_RESPOOL_H

#include "query/merge/part_reader.h"

/* The selected records of a rewritten part are afterwards read from `sources->spool`. */
int respool_crowded_parts(struct part_sources *sources, struct pebt_error *err);

#endif
