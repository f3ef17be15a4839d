/* SPDX-License-Identifier: MIT */
/* Judges samples by where their IPs and branches lie, and by their mispredicts. */
#ifndef QUERY_SELECT_STACK_VERDICTS_H
#define QUERY_SELECT_STACK_VERDICTS_H

#include "format/read/batch_view.h"
#include "query/select/selection.h"

/* Clears `batch->kept` for the samples that fail. The batch's outline must be loaded. */
int judge_stacks(const struct selection *selection, struct batch *batch, uint32_t trace,
		 struct pebt_error *err);

#endif
