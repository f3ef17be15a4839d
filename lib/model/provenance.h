/* SPDX-License-Identifier: MIT */
/* Where and when recordings were made, which says whether this machine's files can be theirs. */
#ifndef MODEL_PROVENANCE_H
#define MODEL_PROVENANCE_H

#include <pebt/recording.h>
#include <stdbool.h>

/* Zeroed, it is of no recording. Times are in ns since 1970, and err on the wide side. */
struct provenance {
	bool is_from_elsewhere;
	uint64_t began, ended;
};

/*
 * Widens it to cover a recording. `last_time` is that of its last sample. `file_time`, when its
 * file was written, stands in for a recording that does not say when it was made.
 */
void provenance_add(struct provenance *provenance, const struct pebt_recording *recording,
		    uint64_t last_time, uint64_t file_time);

/* When a file was last written. It is now for "-", a pipe, and a file that is not there. */
uint64_t file_time_of(const char *path);

#endif
