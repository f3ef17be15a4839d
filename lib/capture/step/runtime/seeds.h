/* SPDX-License-Identifier: MIT */
/* Gives the program the same bytes on every run, where the kernel would give random ones. */
#ifndef CAPTURE_STEP_RUNTIME_SEEDS_H
#define CAPTURE_STEP_RUNTIME_SEEDS_H

#include "capture/step/runtime/system.h"

/* Whether the program's system call is getrandom, or a read of /dev/random or /dev/urandom. */
bool seeds_are_wanted(const struct thread *thread);

/* Makes that call, replaces the bytes that it got, and gives its result. */
long seeds_give(struct thread *thread);

/*
 * Advances a thread's sequence. A new thread or process starts its own from such a word, so they
 * neither share bytes nor race for them.
 */
uint64_t seeds_next(struct thread *thread);

#endif
