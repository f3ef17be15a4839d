/* SPDX-License-Identifier: MIT */
/* Shared code for the commands that write a new trace from existing ones. */
#ifndef CLI_EDITING_H
#define CLI_EDITING_H

#include "cli/reading.h"
#include "cli/writing.h"
#include "query/merge/copy.h"

#define EDITING_OPTIONS                                                                            \
	&new_trace_option, &level_option, &embed_option, &binary_option, &sysroot_option

struct edit {
	struct copy_options copy;
	bool seeks_binaries; /* search for binaries even if no option says where */
};

/* Runs such a command from start to end, and returns its exit status. */
int edit_run(const struct options *options, struct edit edit);

#endif
