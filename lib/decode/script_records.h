/* SPDX-License-Identifier: MIT */
/* The side-band lines and header comments of `perf script`. */
#ifndef DECODE_SCRIPT_RECORDS_H
#define DECODE_SCRIPT_RECORDS_H

#include "decode/script_line.h"
#include "model/description.h"

/*
 * For a line of side-band. The draft's type is 0 for a kind that is not kept. Its strings are put
 * in the arena. False if the line cannot be read.
 */
bool script_record_parse(const struct script_line *line, struct sideband_draft *draft,
			 struct arena *arena);

/* Takes what a comment such as "# hostname : a" says of the machine. */
void script_comment_parse(struct word text, struct description *description);

#endif
