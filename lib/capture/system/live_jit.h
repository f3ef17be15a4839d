/* SPDX-License-Identifier: MIT */
/* Holds on to the files in which a running process names its generated code. */
#ifndef CAPTURE_SYSTEM_LIVE_JIT_H
#define CAPTURE_SYSTEM_LIVE_JIT_H

#include "model/draft.h"
#include "symbols/search/jit_registry.h"

/* For a mapping of a jitdump, or of anonymous code. A container's files vanish when it ends. */
void live_hold_jit_files(const struct sideband_draft *map, struct jit_registry *registry);

#endif
