/* SPDX-License-Identifier: MIT */
/*
 * Where and when recordings were made. That decides whether files on this machine can be the ones
 * that were recorded.
 */
#ifndef MODEL_PROVENANCE_H
#define MODEL_PROVENANCE_H

#include <pebt/recording.h>
#include <stdbool.h>

/*
 * Zeroed, it covers no recording. Times are in ns since 1970; the interval errs on the
 * wide side.
 */
struct provenance {
	bool is_from_elsewhere;
	uint64_t began, ended;
};

/*
 * Widens the provenance to cover a recording. `last_time` is the time of its last sample.
 * `file_time`, when its file was written, is used if the recording does not say when it was made.
 */
void provenance_add(struct provenance *provenance, const struct pebt_recording *recording,
		    uint64_t last_time, uint64_t file_time);

/* When a file was last written. For "-", a pipe or a missing file, it is the current time. */
uint64_t file_time_of(const char *path);

#endif
