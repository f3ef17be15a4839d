/* SPDX-License-Identifier: MIT */
/* Opens the source that was asked for, or the best one that can do what was asked. */
#ifndef CAPTURE_RECORDER_SOURCE_CHOICE_H
#define CAPTURE_RECORDER_SOURCE_CHOICE_H

#include "capture/request/source.h"

/* In the order in which --source lists them. */
enum source_choice {
	SOURCE_AUTO,
	SOURCE_DEVICE,
	SOURCE_PERF,
	SOURCE_STEP,
};

/* It starts `ingest` afresh, all but its notes, and says in one note which source and why. */
int source_choose(enum source_choice choice, const struct sampling *sampling, struct child *child,
		  struct ingest *ingest, struct source **source, struct pebt_error *err);

#endif
