/* SPDX-License-Identifier: MIT */
/*
 * The hashes that end up in traces: a recording's id, a file's hash, the number of an event that
 * has only a name, that of a selection, and where --one-in starts. Traces of every release must
 * match, so these never change.
 */
#ifndef MODEL_STORED_HASH_H
#define MODEL_STORED_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t stored_hash(uint64_t hash, const void *data, size_t size);
uint64_t stored_file_hash(const void *data, size_t size);

#endif
