/* SPDX-License-Identifier: MIT */
/* Public structs start with their size, so that they can grow without breaking their callers. */
#ifndef BASE_SIZED_STRUCT_H
#define BASE_SIZED_STRUCT_H

#include <pebt/error.h>
#include <stddef.h>

/*
 * Copies a caller's struct into this release's version of it. Members that the caller's version
 * lacks become zero; members that this release lacks must be zero. NULL stands for all zeros.
 */
int sized_struct_copy(void *ours, size_t our_size, const void *theirs, const char *type,
		      struct pebt_error *err);

#endif
