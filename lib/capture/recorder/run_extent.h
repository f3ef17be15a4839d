/* SPDX-License-Identifier: MIT */
/* Says which parts of a run a recording lacks, so that no comparison takes it for the whole. */
#ifndef CAPTURE_RECORDER_RUN_EXTENT_H
#define CAPTURE_RECORDER_RUN_EXTENT_H

#include "capture/request/sampling.h"
#include "import/ingest.h"

/* The work that came before the recording, and that of the CPUs which it leaves out. */
int run_extent_describe_target(struct target target, struct description *description,
			       struct pebt_error *err);

/* The target's processes that still run. Call it once all the side-band has been ingested. */
void run_extent_describe_survivors(struct target target, struct ingest *ingest);

#endif
