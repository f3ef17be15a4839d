/* SPDX-License-Identifier: MIT */
/* Follows a thread through every taken branch, across its system calls and signals. */
#ifndef CAPTURE_STEP_EXACT_H
#define CAPTURE_STEP_EXACT_H

#include "capture/step/threads.h"

/* In place of PTRACE_CONT, from any stop. */
void exact_resume(struct thread_list *list, struct traced_thread *thread, int signal);

/* For a followed thread that has stopped: reports the branches that it has taken so far. */
void exact_catch_up(struct thread_list *list, struct traced_thread *thread);

/* At a system-call stop, before it is resumed. */
void exact_on_syscall_stop(struct thread_list *list, struct traced_thread *thread);

/* For a thread that has exited, or whose exec has replaced its program. */
void exact_on_end(struct thread_list *list, struct traced_thread *thread);

#endif
