/* SPDX-License-Identifier: MIT */
/* The made-up object that has a function for each system call. Zeroed, it is not in the trace. */
#ifndef CAPTURE_STEP_SYSTEM_CALL_OBJECT_H
#define CAPTURE_STEP_SYSTEM_CALL_OBJECT_H

#include "capture/step/costs/system_calls.h"
#include "import/ingest.h"

struct system_call_object {
	struct pebt_mapping mapping;
	bool is_called[SYSTEM_CALL_COUNT];
};

/* Notes that a sample lies at this address, and puts the object into the trace if need be. */
int system_call_object_use(struct system_call_object *object, struct ingest *ingest,
			   uint64_t address, struct pebt_error *err);

/* Gives the trace the names of those that were called. */
int system_call_object_finish(const struct system_call_object *object, struct ingest *ingest,
			      struct pebt_error *err);

#endif
