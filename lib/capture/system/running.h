/* SPDX-License-Identifier: MIT */
/* The processes that were there before a recording began, as /proc shows them. */
#ifndef CAPTURE_SYSTEM_RUNNING_H
#define CAPTURE_SYSTEM_RUNNING_H

#include <sys/types.h>

#include "import/ingest.h"

struct running_thread {
	pid_t pid, tid, parent;
};

typedef ARRAY(struct running_thread) running_list;

struct pid_list {
	const pid_t *items;
	size_t count;
};

/* False for one that has ended, even if it has not been waited for. */
bool process_is_running(pid_t pid);
bool thread_is_running(pid_t tid);

/* Whether it neither runs nor could. */
bool thread_is_asleep(pid_t tid);

/* Whether it never runs the process's code, as the workers of io_uring do not. */
bool thread_is_kernels(pid_t tid);

/* What /proc/TID/status says. It is zeroed if there is no such thread. */
struct thread_status {
	pid_t pid, parent;
	pid_t own_tid;   /* in its own pid namespace */
	bool is_foreign; /* that is another namespace than the one of /proc */
	long threads;
	long seccomp_mode, seccomp_filters;
	bool is_zombie, is_runnable, has_shadow_stack;
};

struct thread_status thread_status(pid_t tid);

bool process_descends_from(pid_t pid, pid_t root);

/* Reads a link of its own in /proc, such as "cwd". `path` has room for PATH_MAX bytes. */
bool process_link(pid_t pid, const char *name, char *path);

/* In ns since 1970, or 0 if there is no such process. */
uint64_t process_start_time(pid_t pid);

/* Lists the threads of some processes and their descendants, or all if there is no root. False when
 * memory runs out. */
bool running_list_threads(struct pid_list roots, running_list *threads);

/* The same for one process, without its descendants. */
bool running_list_own_threads(pid_t pid, running_list *threads);

/* Replaces such a list with today's, and counts the threads that are new in it. */
bool running_list_again(struct pid_list roots, running_list *threads, size_t *new_count);

enum wanted_mappings {
	MAPPINGS_NONE,
	MAPPINGS_OF_CODE,
	MAPPINGS_ALL,
};

/* Ingests the names of those threads that have none yet, and perhaps their mappings. */
int running_ingest(struct pid_list roots, enum wanted_mappings mappings, struct ingest *ingest,
		   struct pebt_error *err);

#endif
