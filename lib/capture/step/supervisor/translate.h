/* SPDX-License-Identifier: MIT */
/* Answers a process's request for a translation. */
#ifndef CAPTURE_STEP_SUPERVISOR_TRANSLATE_H
#define CAPTURE_STEP_SUPERVISOR_TRANSLATE_H

#include "capture/step/supervisor/family.h"

enum loss translate(struct family *family, struct member *member, struct mailbox *mailbox);

#endif
