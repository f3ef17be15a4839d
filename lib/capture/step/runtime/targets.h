/* SPDX-License-Identifier: MIT */
/* The hash table in which translated code looks up the targets of indirect branches. */
#ifndef CAPTURE_STEP_RUNTIME_TARGETS_H
#define CAPTURE_STEP_RUNTIME_TARGETS_H

#include "capture/step/runtime/patches.h"

/* These need the process's lock, and the first two give false if there is no room. */
bool targets_begin(void);
bool targets_add(const struct fragment *first);
void targets_redirect(const struct fragment *first);

/* The address of a target's code, or 0. */
uint64_t targets_find(uint64_t pc);

#endif
