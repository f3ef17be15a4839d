/* SPDX-License-Identifier: MIT */
/* The names of each CPU model's own events: libpfm4's, if the build has it, and a few built in. */
#ifndef CAPTURE_REQUEST_MODEL_EVENTS_H
#define CAPTURE_REQUEST_MODEL_EVENTS_H

#include "capture/system/pmus.h"

bool pfm_is_available(void);

/*
 * Sets the type and the config words: those of `core`, if several core types have that name.
 * `privilege` is 0 unless the name has modifiers for it.
 */
bool pfm_encode(const char *name, const struct pmu *core, struct event_encoding *encoding,
		uint32_t *privilege);

/* Appends the cores' events, each with each of its masks. False when memory runs out. */
bool pfm_list_events(name_list *names, struct arena *arena);

/* Gives an event's raw code on that core type, or 0. Case is ignored, and ':' is as good as '.'. */
uint64_t branch_event_code(const struct pmu *core, const char *name);

/* Appends the names that it knows on that core type. False when memory runs out. */
bool branch_events_list(const struct pmu *core, name_list *names);

#endif
