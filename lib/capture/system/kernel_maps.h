/* SPDX-License-Identifier: MIT */
/* Where the running kernel and its modules lie, and their symbols. It sends no records of these. */
#ifndef CAPTURE_SYSTEM_KERNEL_MAPS_H
#define CAPTURE_SYSTEM_KERNEL_MAPS_H

#include "import/ingest.h"
#include "model/contents.h"

/* Notes it if the addresses are hidden from this user. */
int kernel_maps_ingest(struct ingest *ingest, struct pebt_error *err);

/*
 * Adds the symbols of an object that is the running kernel or a module of it. False without memory.
 */
bool kernel_maps_read_symbols(const struct pebt_object *object, struct contents *contents);

/*
 * Where the kernel's own text lies. Its size is 0 if the addresses are hidden. It cuts up `text`.
 */
struct span kallsyms_find_text(char *text, const char *first_symbol);

/*
 * Adds the functions of a module, or of the kernel itself for NULL, as offsets into `span`. It cuts
 * up `text`. False when memory runs out.
 */
bool kallsyms_read(char *text, const char *module, struct span span, struct contents *contents);

#endif
