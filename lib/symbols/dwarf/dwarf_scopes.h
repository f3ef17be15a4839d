/* SPDX-License-Identifier: MIT */
/* Which functions were inlined where, from DWARF's tree of entries. */
#ifndef SYMBOLS_DWARF_DWARF_SCOPES_H
#define SYMBOLS_DWARF_DWARF_SCOPES_H

#include "model/contents.h"
#include "symbols/dwarf/dwarf_units.h"

/* Appends the scopes of a function's span, clipped to it. False when memory runs out. */
bool dwarf_scopes_add(const struct dwarf_units *units, struct span span, struct contents *out);

/* The mangled name of the real function at an address. NULL if it has none, as in C. */
const char *dwarf_linkage_name(const struct dwarf_units *units, uint64_t address);

/* The major version of the GCC that compiled an address. 0 for any other compiler. */
unsigned dwarf_gcc_version(const struct dwarf_units *units, uint64_t address);

#endif
