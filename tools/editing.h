/* SPDX-License-Identifier: MIT */
/* What the commands that make a new trace of old ones share. */
#ifndef TOOLS_EDITING_H
#define TOOLS_EDITING_H

#include "edit/copy.h"
#include "reading.h"

#define EDITING_OPTIONS OPTION_NEW_TRACE, OPTION_LEVEL, OPTION_EMBED, OPTION_BINARY, OPTION_SYSROOT

struct edit {
	struct copy_options copy;
	bool seeks_binaries; /* even if no option says where */
};

/* Does all of such a command, and gives its exit status. */
int edit_run(const struct options *options, struct edit edit);

#endif
