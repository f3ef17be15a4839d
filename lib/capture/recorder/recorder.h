/* SPDX-License-Identifier: MIT */
/* Records from start to end. */
#ifndef CAPTURE_RECORDER_RECORDER_H
#define CAPTURE_RECORDER_RECORDER_H

#include "capture/recorder/flight.h"
#include "capture/recorder/source_choice.h"

struct recorder_status {
	struct amount amount;
	uint64_t bytes, lost;
};

struct recorder {
	/* Set these. */
	char *const *argv; /* it may be empty, if the target is not the command */
	enum source_choice choice;
	struct sampling sampling;
	uint64_t duration_ns, max_size; /* 0 for no limit. At one, the command gets SIGTERM */
	struct flight_options flight;
	const char *path;
	const char *const *labels, *const *settings; /* each is "KEY=VALUE" */
	size_t label_count, setting_count;
	bool omits_commit;
	struct pebt_writer_options writer_options;
	struct embed_options embed_options;
	const struct notes *notes;
	/* Called a few times a second, and with NULL at the end. It may be NULL. */
	void (*show_status)(const struct recorder_status *status);

	/* For each trace of a flight recorder. */
	void (*show_written)(const struct pebt_writer *writer, const char *path,
			     struct embed_totals embedded);

	/* Close the writer afterwards, also on failure. A flight recorder leaves none. */
	struct pebt_writer *writer;
	struct embed_totals embedded;
	int wait_status; /* 0 if a limit ended the command */
	/* SIGINT cut it short, so the caller should die of SIGINT too, or a shell would go on. */
	bool was_interrupted;
};

/*
 * If the trace cannot be written, a command with no limit still runs to its end. Call it while the
 * process has no other threads and no children.
 */
int recorder_run(struct recorder *recorder, struct pebt_error *err);

#endif
