/* SPDX-License-Identifier: MIT */
/*
 * Which of this machine's files a trace is given. A trace may name any file, and what is made from
 * the trace may go back to its maker.
 */
#ifndef MODEL_LOCAL_FILES_H
#define MODEL_LOCAL_FILES_H

#include "model/provenance.h"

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
