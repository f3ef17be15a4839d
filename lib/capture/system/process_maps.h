/* SPDX-License-Identifier: MIT */
/* Parses the text of /proc/PID/maps. */
#ifndef CAPTURE_SYSTEM_PROCESS_MAPS_H
#define CAPTURE_SYSTEM_PROCESS_MAPS_H

#include <stdbool.h>

#include "model/draft.h"

/* Cuts the next mapping out of the text, and moves past it. It has no thread and no time yet. */
bool process_maps_next(char **text, struct sideband_draft *map);

/* Without the mark that the path gets when its file is deleted. */
size_t process_maps_path_length(const char *path);

#endif
