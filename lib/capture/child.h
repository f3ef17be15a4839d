/* SPDX-License-Identifier: MIT */
/* The command being recorded, and the signals that are meant for it. */
#ifndef CAPTURE_CHILD_H
#define CAPTURE_CHILD_H

#include <pebt/error.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct child {
	const char *name;
	pid_t pid;
	bool is_stranger; /* it was not started here, and may be 0 for none */
	bool ended;
	int status; /* as waitpid() gives it, once it has ended */

	int socket; /* holds it back, and brings back the error if exec fails */
	int signals;
	sigset_t old_mask;
	struct sigaction old_sigchld;
};

/*
 * Forks a process that waits for child_release(). From here to child_close() the calling thread
 * has the terminating signals blocked. On failure there is nothing to close.
 */
int child_fork(struct child *child, char *const *argv, bool output_to_stderr,
	       struct pebt_error *err);

/* In place of a command: it ends when `pid` does, unless that is 0, or at a terminating signal. */
int child_watch(struct child *child, pid_t pid, struct pebt_error *err);

void child_release(struct child *child);

/*
 * Waits for SIGCHLD, for another descriptor, or for the time to pass, and passes signals on.
 * `fds[0]` is for its own use.
 */
void child_poll(struct child *child, struct pollfd *fds, size_t count, uint64_t timeout_ns);

/* Sets `ended` if it has. For a child that is not being traced. */
void child_check(struct child *child);

/* Waits for it to end. One that was not released ends at once. Fails if its exec did. */
int child_close(struct child *child, struct pebt_error *err);

#endif
