/* SPDX-License-Identifier: MIT */
/*
 * Intel's events for taken branches, calls and returns, on Sapphire Rapids, Alder Lake and later.
 * Their codes differ between core types, and many installed copies of libpfm4 lack these CPUs.
 */
#ifndef CAPTURE_REQUEST_BRANCH_EVENTS_H
#define CAPTURE_REQUEST_BRANCH_EVENTS_H

#include "capture/system/pmus.h"

/* Gives an event's raw code on that core type, or 0. Case is ignored, and ':' is as good as '.'. */
uint64_t branch_event_code(const struct pmu *core, const char *name);

/* Appends the names that it knows on that core type. False when memory runs out. */
bool branch_events_list(const struct pmu *core, name_list *names);

#endif
