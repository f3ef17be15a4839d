/* SPDX-License-Identifier: MIT */
/* Records a command from start to end. */
#ifndef CAPTURE_RECORDER_H
#define CAPTURE_RECORDER_H

#include "capture/source.h"

enum source_choice {
	SOURCE_AUTO,
	SOURCE_DEVICE,
	SOURCE_PERF,
	SOURCE_STEP,
};

struct recorder {
	/* Set these. */
	char *const *argv; /* it may be empty, if the target is not the command */
	enum source_choice choice;
	struct sampling sampling;
	const char *path;
	struct pebt_writer_options writer_options;
	struct embed_options embed_options;
	const struct notes *notes;

	/* Close the writer afterwards, also on failure. */
	struct pebt_writer *writer;
	struct embed_totals embedded;
	int wait_status;
};

/*
 * If the trace cannot be written, the command still runs to its end. Call it while the process has
 * no other threads and no children.
 */
int recorder_run(struct recorder *recorder, struct pebt_error *err);

#endif
