/* SPDX-License-Identifier: MIT */
/* Event names through libpfm4. A build without it knows none. */
#ifndef CAPTURE_REQUEST_PFM_H
#define CAPTURE_REQUEST_PFM_H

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

#endif
