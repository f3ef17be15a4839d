/* SPDX-License-Identifier: MIT */
/*
 * Which events can be sampled precisely. Asking the kernel does not tell: up to Cascade Lake it
 * takes events that never write a PEBS record, and Arm's driver ignores the request.
 */
#ifndef CAPTURE_PERF_PRECISION_H
#define CAPTURE_PERF_PRECISION_H

#include "capture/system/pmus.h"

enum precision_support {
	PRECISION_UNKNOWN, /* so it is asked for only if the user does */
	PRECISION_IMPOSSIBLE,
	PRECISION_KNOWN, /* unless the kernel refuses it */
};

enum precision_support precision_support_of(const struct event_encoding *encoding);

#endif
