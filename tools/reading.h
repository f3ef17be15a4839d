/* SPDX-License-Identifier: MIT */
/* What the commands that read traces share: their inputs, and the selection among the samples. */
#ifndef TOOLS_READING_H
#define TOOLS_READING_H

#include "edit/merger.h"
#include "object/search.h"
#include "options.h"

/* It must not move while it is open. */
struct reading {
	struct inputs inputs;
	struct selection selection;
	struct scan_filter filter;
	struct search_path search;
	ARRAY(char *) paths;
	struct arena names;
};

/*
 * Gets ready to read the operands, or the default trace. Gives a status; close it whatever that is.
 */
int reading_open(struct reading *reading, const struct options *options);

/* Not yet open. */
struct merger reading_merger(struct reading *reading);

/* Gives the exit status of a command whose work ended with `status`. */
int reading_close(struct reading *reading, int status);

#endif
