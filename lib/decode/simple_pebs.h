/* SPDX-License-Identifier: MIT */
/* The buffers of the two simple-pebs drivers: libkperf's, and Andi Kleen's original. */
#ifndef DECODE_SIMPLE_PEBS_H
#define DECODE_SIMPLE_PEBS_H

#include "base/cursor.h"
#include "model/description.h"
#include "model/draft.h"

enum simple_pebs_driver {
	DRIVER_LIBKPERF,
	DRIVER_KLEEN, /* its records are bare IPs */
};

/* Adds the one event that the driver samples. False when memory runs out. */
bool simple_pebs_describe(enum simple_pebs_driver driver, struct description *description);

size_t simple_pebs_record_size(enum simple_pebs_driver driver);

/* Reads one record, and fails the cursor if it cannot be one. */
void simple_pebs_decode(struct cursor *bytes, enum simple_pebs_driver driver,
			struct sample_draft *draft);

#endif
