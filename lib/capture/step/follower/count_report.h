/* SPDX-License-Identifier: MIT */
/* Turns a tally into the costs of instructions and the counts of ranges, which a trace stores. */
#ifndef CAPTURE_STEP_FOLLOWER_COUNT_REPORT_H
#define CAPTURE_STEP_FOLLOWER_COUNT_REPORT_H

#include "capture/step/channel/outbox.h"
#include "capture/step/follower/tally.h"

/* It needs the records' lock. False when memory runs out. */
bool count_report(const struct code_records *records, const struct tally *tally,
		  const struct settings *settings, struct outbox *outbox, struct message message);

#endif
