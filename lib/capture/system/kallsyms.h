/* SPDX-License-Identifier: MIT */
/* The text of /proc/kallsyms. */
#ifndef CAPTURE_SYSTEM_KALLSYMS_H
#define CAPTURE_SYSTEM_KALLSYMS_H

#include "model/contents.h"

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
