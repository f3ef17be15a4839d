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

/* The same, for those who use no merger: a sample that is in several inputs is read once. */
int reading_open_united(struct reading *reading, const struct options *options);

/* The same for one input, whatever the operands are. */
int reading_open_one(struct reading *reading, const struct options *options, const char *path);

/* The selection, if tables are to show only the places that it names; else NULL. */
const struct selection *reading_shown_places(const struct reading *reading);

/* Not yet open. */
struct merger reading_merger(struct reading *reading);

/* Gives the exit status of a command whose work ended with `status`. */
int reading_close(struct reading *reading, int status);

#endif
