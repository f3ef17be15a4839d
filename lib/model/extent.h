/* SPDX-License-Identifier: MIT */
/* How much of its run a recording holds: the parts that the user left out, and how it ended. */
#ifndef MODEL_EXTENT_H
#define MODEL_EXTENT_H

#include <pebt/recording.h>
#include <stdbool.h>

#include "base/arena.h"

/* The names of omissions. A list of CPUs follows the second. */
#define EARLIER_WORK "starts of processes that were already running"
#define OTHER_CPUS "CPUs other than "

/* What a selection has cut from a recording. Zeroed, it says that none has. */
struct cut {
	uint64_t selection; /* equal for equal selections, whose words may be private */
	uint64_t samples;
};

/* The first omission whose name starts so, or NULL. */
const struct pebt_omission *recording_omission(const struct pebt_recording *recording,
					       const char *start);

struct cut recording_cut(const struct pebt_recording *recording);

/* Gives the recording a new list of omissions, with this cut. Check the arena for failure. */
void recording_set_cut(struct pebt_recording *recording, struct cut cut, struct arena *arena);

struct ending_text {
	char text[64];
};

/* Such as "the command exited with status 0". It is empty if the ending is not known. */
struct ending_text ending_text(const struct pebt_recording *recording);

/* One word, or NULL. */
const char *ending_name(const struct pebt_recording *recording);

#endif
