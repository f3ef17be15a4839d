/* SPDX-License-Identifier: MIT */
/* Judges samples by where their IPs and branches lie, and by their mispredicts. */
#ifndef EDIT_STACK_VERDICTS_H
#define EDIT_STACK_VERDICTS_H

#include "edit/selection.h"
#include "format/batch.h"

/* Clears `kept` for those that fail. The batch's outline must be loaded. */
int judge_stacks(const struct selection *selection, struct batch *batch, uint32_t trace,
		 struct pebt_error *err);

#endif
