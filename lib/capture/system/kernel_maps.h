/* SPDX-License-Identifier: MIT */
/* Where the running kernel and its modules lie. The kernel sends no records about these. */
#ifndef CAPTURE_SYSTEM_KERNEL_MAPS_H
#define CAPTURE_SYSTEM_KERNEL_MAPS_H

#include "import/ingest.h"

/* Notes it if the addresses are hidden from this user. */
int kernel_maps_ingest(struct ingest *ingest, struct pebt_error *err);

/*
 * Adds the symbols of an object that is the running kernel or a module of it. False without memory.
 */
bool kernel_maps_read_symbols(const struct pebt_object *object, struct contents *contents);

#endif
