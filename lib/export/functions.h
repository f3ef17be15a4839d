/* SPDX-License-Identifier: MIT */
/* How a real function is presented to viewers that tell functions apart by name and file. */
#ifndef EXPORT_FUNCTIONS_H
#define EXPORT_FUNCTIONS_H

#include "base/buffer.h"
#include "query/naming/symbolizer.h"

/* As put_frame_name(), but a function whose bounds alone are known is "[object+0xstart]". */
void put_function_name(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where);

/* The line at the start of the function that holds an address. Its `file` may be NULL. */
struct source_line function_entry_line(const struct symbolizer *symbolizer,
				       const struct symbolized *where);

#endif
