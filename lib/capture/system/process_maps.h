/* SPDX-License-Identifier: MIT */
/* Parses the text of /proc/PID/maps. */
#ifndef CAPTURE_SYSTEM_PROCESS_MAPS_H
#define CAPTURE_SYSTEM_PROCESS_MAPS_H

#include <stdbool.h>

#include "base/buffer.h"
#include "model/draft.h"

/* Cuts the next mapping out of the text, and moves past it. It has no thread and no time yet. */
bool process_maps_next(char **text, struct sideband_draft *map);

/*
 * Finds the mapping that holds an address, by the open file. If none does, `map` has no length and
 * no protection. Its path lies in `storage`. False if the file cannot be read.
 */
bool process_maps_find(int maps, uint64_t address, struct buffer *storage,
		       struct sideband_draft *map);

/* Without the mark that the path gets when its file is deleted. */
size_t process_maps_path_length(const char *path);

#endif
