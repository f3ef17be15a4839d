/* SPDX-License-Identifier: MIT */
/*
 * The hash table in which translated code looks up the targets of indirect branches. Both functions
 * need the process's lock, and give false if there is no room.
 */
#ifndef CAPTURE_STEP_RUNTIME_TARGETS_H
#define CAPTURE_STEP_RUNTIME_TARGETS_H

#include "capture/step/runtime/cache.h"

bool targets_begin(void);
bool targets_add(const struct fragment *fragment);

#endif
