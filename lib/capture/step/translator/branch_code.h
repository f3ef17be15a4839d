/* SPDX-License-Identifier: MIT */
/* Generates the code of branches. R11 must point to the trail. */
#ifndef CAPTURE_STEP_TRANSLATOR_BRANCH_CODE_H
#define CAPTURE_STEP_TRANSLATOR_BRANCH_CODE_H

#include "capture/step/translator/emitter.h"

void put_branch(struct emitter *at);

/* For a place to which no code runs on. */
void put_call_stubs(struct emitter *at);

#endif
