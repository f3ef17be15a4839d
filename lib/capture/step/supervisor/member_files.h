/* SPDX-License-Identifier: MIT */
/* What /proc tells of a process of a family. */
#ifndef CAPTURE_STEP_SUPERVISOR_MEMBER_FILES_H
#define CAPTURE_STEP_SUPERVISOR_MEMBER_FILES_H

#include "capture/step/supervisor/family.h"

/*
 * A family's thread holds a permit while it may open files, so that all of them together stay
 * within `ulimit -n`. It must not wait for another family meanwhile.
 */
void file_permits_init(sem_t *permits);
void family_take_permit(const struct family *family);
void family_return_permit(const struct family *family);

/* Opens its files in /proc, by way of one of its threads. */
bool member_open(struct member *member, int32_t pid, int32_t tid);

/* Where descriptors are short, a member has its files open only between these two. */
void member_wake(const struct family *family, struct member *member);
void member_rest(struct member *member);

/* Whether its memory is gone, by an exit or an exec. */
bool member_has_ended(const struct member *member);

/* Whether the page at an address is a private copy, or belongs to no file. */
bool member_has_own_page(const struct member *member, uint64_t address);

/* The size of its address space, in bytes. */
uint64_t member_size(const struct member *member);

/*
 * Rereads a thread's name, and returns true if it has changed. An ended thread keeps
 * its last name.
 */
bool thread_update_name(struct named_thread *thread);

#endif
