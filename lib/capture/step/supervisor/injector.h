/* SPDX-License-Identifier: MIT */
/*
 * Puts the runtime into a process whose threads are all stopped. It becomes the family's first
 * member.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_INJECTOR_H
#define CAPTURE_STEP_SUPERVISOR_INJECTOR_H

#include "capture/step/supervisor/family.h"
#include "capture/step/supervisor/tracee.h"

enum {
	CODE_SEGMENT_64 = 0x33
};

/*
 * On success the threads' states are changed so that they begin in the runtime when they are
 * released. On failure they are as they were.
 */
enum loss inject(struct family *family, struct member *member, const tracee_list *threads,
		 uint64_t earlier_annex);

#endif
