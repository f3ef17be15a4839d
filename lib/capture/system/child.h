/* SPDX-License-Identifier: MIT */
/* The command being recorded, and the signals that are meant for it. */
#ifndef CAPTURE_SYSTEM_CHILD_H
#define CAPTURE_SYSTEM_CHILD_H

#include "capture/system/running.h"
#include <pebt/error.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* An idle process that shows which signals went to the whole group. Zeroed, it is not running. */
struct group_sentinel {
	pid_t pid;
	int socket;
};

/* The signals in question must be blocked. On failure it sets errno. It ends with the caller. */
bool group_sentinel_start(struct group_sentinel *sentinel);

/* For a signal that the caller has just taken: whether the sentinel got it too. */
bool group_sentinel_got(const struct group_sentinel *sentinel, int signal);

void group_sentinel_stop(struct group_sentinel *sentinel);

struct child {
	const char *name;
	pid_t pid;
	bool is_stranger;     /* none was started here */
	ARRAY(pid_t) watched; /* those in its place that still run */
	bool ended;
	/* A signal that is neither passed on nor stops anything, or 0; and whether it has come. */
	int own_signal;
	bool has_own_signal;
	int stop_signal;      /* the first that told the recorder to stop, or 0 */
	bool was_interrupted; /* the recorder got SIGINT */
	bool has_fixed_addresses;
	int status; /* as waitpid() gives it, once it has ended */

	int socket; /* holds it back, and brings back the error if exec fails */
	int signals;
	struct group_sentinel sentinel;
	sigset_t old_mask;
	struct sigaction old_sigchld;
};

struct child_options {
	bool output_to_stderr;
	bool fixes_addresses; /* so that its mappings are at the same ones in every run */
};

/*
 * Forks a process that waits for child_release(). From here to child_close() the calling thread
 * has the terminating signals blocked. On failure there is nothing to close.
 */
int child_fork(struct child *child, char *const *argv, struct child_options options,
	       struct pebt_error *err);

/* Finds a command's file as a shell would. `path` has room for PATH_MAX bytes. */
int command_find(const char *name, char *path, struct pebt_error *err);

/* In place of a command: it ends with the last of these processes, if there are any. */
int child_watch(struct child *child, struct pid_list pids, struct pebt_error *err);

void child_release(struct child *child);

/* It never signals a process that was not started here. */
void child_signal(const struct child *child, int signal);

/*
 * Waits for a signal, for `fd` unless it is -1, or for the time to pass. It passes on the signals
 * that the command has not got itself.
 */
void child_poll(struct child *child, int fd, uint64_t timeout_ns);

/* Waits for it to end. One that was not released ends at once. Fails if its exec did. */
int child_close(struct child *child, struct pebt_error *err);

#endif
