/* SPDX-License-Identifier: MIT */
/*
 * A signal does not say whether it was sent to one process or to a whole process group. The
 * sentinel is an idle process in the caller's group, which gets only the second kind.
 */
#ifndef CAPTURE_SYSTEM_GROUP_SENTINEL_H
#define CAPTURE_SYSTEM_GROUP_SENTINEL_H

#include <stdbool.h>
#include <sys/types.h>

/* Zeroed, it is not running. */
struct group_sentinel {
	pid_t pid;
	int socket;
};

/* The signals in question must be blocked. On failure it sets errno. It ends with the caller. */
bool group_sentinel_start(struct group_sentinel *sentinel);

/* For a signal that the caller has just taken: whether the sentinel got it too. */
bool group_sentinel_got(const struct group_sentinel *sentinel, int signal);

void group_sentinel_stop(struct group_sentinel *sentinel);

#endif
