/* SPDX-License-Identifier: MIT */
/* What the recorder asks of the supervisor. */
#ifndef STEP_ORDERS_H
#define STEP_ORDERS_H

#include <sys/types.h>

#include "capture/step/runtime/layout.h"
#include "symbols/elf/search.h"

/* No text may lie among the recorder's arguments, since the supervisor overwrites its copy of them.
 */
struct orders {
	pid_t pid;
	bool is_running;           /* and not a command that waits to be released */
	struct settings settings;  /* those that all processes have in common */
	const char *within;        /* the name of a function, or NULL */
	struct search_path search; /* for its symbols */
};

#endif
