/* SPDX-License-Identifier: MIT */
/* How the Firefox Profiler identifies a binary, and an address in it, to a symbol server. */
#ifndef EXPORT_FIREFOX_LIBS_H
#define EXPORT_FIREFOX_LIBS_H

#include "base/buffer.h"
#include "query/naming/dso.h"

/* The distance of a link address from the first segment, or -1 if it has none that fits. */
int32_t firefox_relative_address(const struct dso *dso, uint64_t address);

/* `architecture` may be NULL. */
void put_firefox_lib(struct buffer *out, const struct pebt_object *object,
		     const char *architecture);

#endif
