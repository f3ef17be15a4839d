/* SPDX-License-Identifier: MIT */
/* Works out a chunk's summary from its tables. */
#ifndef FORMAT_SUMMARISE_H
#define FORMAT_SUMMARISE_H

#include "format/schema.h"
#include "format/summary.h"

/* Sets all but the recording's id. False when memory runs out. */
bool summarise(const struct tables *tables, struct summary *summary);

#endif
