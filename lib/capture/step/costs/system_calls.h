/* SPDX-License-Identifier: MIT */
/*
 * What the model knows of Linux's system calls. A trace has each as a function of a made-up object,
 * so that it is ranked, called and compared as any other.
 */
#ifndef CAPTURE_STEP_COSTS_SYSTEM_CALLS_H
#define CAPTURE_STEP_COSTS_SYSTEM_CALLS_H

#include <stdbool.h>

#include "capture/step/costs/work.h"

enum {
	SYSTEM_CALL_COUNT = 1 << 10, /* the last stands for all higher numbers */
	SYSTEM_CALL_SIZE = 16,
};

/* The number by which the supervisor names that object's mapping. */
#define SYSTEM_CALLS_MAPPING UINT32_MAX

static inline uint64_t system_call_address(uint32_t number)
{
	return (uint64_t)(number + 1) * SYSTEM_CALL_SIZE;
}

/* NULL for a call that is newer than this build's headers. */
const char *system_call_name(uint32_t number);

enum work system_call_work(uint32_t number);

/* Whether a result above 0 is a number of bytes that it has moved. */
bool system_call_moves_bytes(uint32_t number);

#endif
