/* SPDX-License-Identifier: MIT */
/* The threads under trace, and the records that tell of them. */
#ifndef CAPTURE_STEP_THREADS_H
#define CAPTURE_STEP_THREADS_H

#include "capture/process_maps.h"
#include "capture/step/follower.h"
#include "capture/step/messages.h"
#include "capture/step/syscall_repair.h"
#include "capture/step/ticker.h"

enum thread_state {
	THREAD_FREE,        /* running as it likes */
	THREAD_UNANNOUNCED, /* new, and held until its parent's event says whose it is */
	THREAD_STARTING,    /* pebt's own child, before its exec */
	THREAD_INTERRUPTED, /* asked to stop for a sample */
	THREAD_FOLLOWED,
	THREAD_TRANSFERRING,
};

struct exact_state {
	uint64_t expected;             /* where it should go on; 0 if that is not known */
	uint64_t syscall, syscall_end; /* the last one, if no branch was taken since */
	bool is_in_syscall;
};

struct traced_thread {
	pid_t tid, pid;
	char name[TRACEE_NAME_SIZE];
	pid_t parent_pid, parent_tid;
	enum thread_state state;
	struct ticker ticker;
	struct process_maps maps; /* the leader's stand for the process */

	/* The sample being taken. */
	uint64_t time, ip, period;
	struct follower follower;
	struct transfer transfer;
	struct exact_state exact;
};

struct thread_list {
	ARRAY(struct traced_thread *) threads;
	struct follower_settings settings;
	struct buffer messages; /* for the recorder */
	uint64_t lost;          /* and not yet reported */
	struct pebt_error failure;
};

struct traced_thread *threads_find(const struct thread_list *list, pid_t tid);

/* NULL when memory runs out. */
struct traced_thread *threads_add(struct thread_list *list, pid_t tid);

/* It moves the last thread into the gap. */
void threads_remove(struct thread_list *list, struct traced_thread *thread);

/* For PEBT_FORK, PEBT_EXIT, PEBT_EXEC and PEBT_NAME. */
void threads_report(struct thread_list *list, struct traced_thread *thread, uint32_t type,
		    const char *name);

/* Brings the thread's name and its process's mappings up to date, as of the sample's time. */
void threads_prepare_sample(struct thread_list *list, struct traced_thread *thread,
			    const char *name);

/* With the first `branch_count` branches of its follower. */
void threads_report_sample(struct thread_list *list, struct traced_thread *thread,
			   size_t branch_count);

void threads_report_losses(struct thread_list *list);

/* Whether the recorder is so far behind that samples must wait, or be dropped. */
bool threads_are_backed_up(const struct thread_list *list);

#endif
