/* SPDX-License-Identifier: MIT */
/*
 * Where and when recordings were made, and so which of this machine's files their trace is given. A
 * trace may name any file, and what is made from the trace may go back to its maker.
 */
#ifndef MODEL_PROVENANCE_H
#define MODEL_PROVENANCE_H

#include <pebt/recording.h>
#include <stdbool.h>

/* Of several recordings, the one that is latest in this list counts. */
enum origin {
	ORIGIN_HERE,
	ORIGIN_UNSTATED, /* it is being imported from a file with no host, such as perf's text */
	ORIGIN_UNKNOWN,  /* a trace with no host */
	ORIGIN_ELSEWHERE,
	ORIGIN_REDACTED,
};

/*
 * Zeroed, it covers no recording. Times are in ns since 1970; the interval errs on the
 * wide side.
 */
struct provenance {
	enum origin origin;
	uint64_t began, ended;
	uint64_t built_by; /* a source file that is newer is not the one that they all ran */
};

/*
 * Widens the provenance to cover a recording. `last_time` is the time of its last sample.
 * `file_time`, when its file was written, is used if the recording does not say when it was made.
 */
void provenance_add(struct provenance *provenance, const struct pebt_recording *recording,
		    uint64_t last_time, uint64_t file_time);

void provenance_widen_origin(struct provenance *provenance, enum origin origin);

/* When a file was last written. For "-", a pipe or a missing file, it is the current time. */
uint64_t file_time_of(const char *path);

/* What speaks for giving a file that the user has not named, from least to most. */
enum warrant {
	WARRANT_PATH,   /* the trace leads to it */
	WARRANT_PROOF,  /* the trace also has its build-id, its hash, or branches that fit it */
	WARRANT_SERVER, /* and it comes from a debuginfod server that the user has named */
};

/* Why such a file is not given, as a clause for a message, or NULL if it is. */
const char *local_file_refusal(struct provenance provenance, enum warrant warrant);

/* Whether a file lies under a folder that the user has named, whatever ".." its path has. */
bool local_file_is_under(const char *path, const char *folder);

#endif
