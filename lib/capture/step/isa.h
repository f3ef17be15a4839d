/* SPDX-License-Identifier: MIT */
/* The CPU that a program sees under --isa. */
#ifndef CAPTURE_STEP_ISA_H
#define CAPTURE_STEP_ISA_H

#include <pebt/error.h>

#include "capture/request/sampling.h"
#include "capture/step/runtime/layout.h"

/* Sets the answers to CPUID. Fails if this CPU lacks a feature that they promise. */
int isa_describe(enum isa isa, struct settings *settings, struct pebt_error *err);

/* NULL for the native one. */
const char *isa_name(enum isa isa);

#endif
