/* SPDX-License-Identifier: MIT */
/* The objects of the running system: the files that processes map, the vdso and the kernel. */
#ifndef CAPTURE_SYSTEM_LIVE_OBJECTS_H
#define CAPTURE_SYSTEM_LIVE_OBJECTS_H

#include "model/draft.h"
#include "symbols/search/binary.h"
#include "symbols/search/jit_names.h"

/* Opens the very file that a mapping was made of, or leaves `file` closed. */
void live_open_mapped(const struct sideband_draft *map, struct elf_file *file);

/* For search_path.ask_system. It answers only where the build-id is this system's. */
bool live_find_object(const struct pebt_object *object, struct binary *binary);

/* For a mapping of a jitdump, or of anonymous code. A container's files vanish when it ends. */
void live_hold_jit_files(const struct sideband_draft *map, struct jit_registry *registry);

#endif
