/* SPDX-License-Identifier: MIT */
/*
 * Where the functions of each file lie, and which of them --within matches. A file is read once for
 * the whole recording, and any thread may call these.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_FUNCTION_MAPS_H
#define CAPTURE_STEP_SUPERVISOR_FUNCTION_MAPS_H

#include "capture/step/follower/regions.h"
#include "capture/step/supervisor/hooks.h"
#include "capture/step/supervisor/orders.h"
#include "capture/step/translator/code_records.h"
#include "symbols/elf/elf_file.h"

/* All addresses here are offsets in the file. */
struct mapped_function {
	struct span span;
	uint64_t entry; /* for a cold part, that of the function itself */
	const char *region;
	uint32_t flags; /* FUNCTION_ bits */
	enum hook hook;
};

struct function_map;

/* Set the first four members, and zero the rest. */
struct function_maps {
	const struct orders *orders;
	struct regions *regions;
	pthread_mutex_t lock;
	uint32_t left_out; /* the region of a harness's own work, if benchmarks are sought */
	struct key_table files;
	ARRAY(struct function_map *) maps;
};

/*
 * `version` tells one file's contents from another's. It may take over `file`, which may be closed.
 * NULL when memory runs out.
 */
struct function_map *function_maps_read(struct function_maps *maps, struct pebt_object object,
					struct elf_file *file, uint64_t version);

/*
 * NULL if no function is known there. `end` is where this one ends, or else where the next begins.
 */
const struct mapped_function *function_map_find(const struct function_map *map, uint64_t offset,
						uint64_t *end);

/*
 * If a function of --within was inlined into some code, returns its name, and moves the span's
 * start to the first instruction of it.
 */
const char *function_maps_find_inlined(struct function_maps *maps, struct function_map *map,
				       struct span *code);

#endif
