/* SPDX-License-Identifier: MIT */
/* What the commands that make a new trace of old ones share. */
#ifndef CLI_EDITING_H
#define CLI_EDITING_H

#include "cli/reading.h"
#include "cli/writing.h"
#include "query/merge/copy.h"

#define EDITING_OPTIONS                                                                            \
	&new_trace_option, &level_option, &embed_option, &binary_option, &sysroot_option

struct edit {
	struct copy_options copy;
	bool seeks_binaries; /* even if no option says where */
};

/* Does all of such a command, and gives its exit status. */
int edit_run(const struct options *options, struct edit edit);

#endif
