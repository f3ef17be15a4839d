/* SPDX-License-Identifier: MIT */
/* An event as a user names it, in perf's syntax: "cycles:upp", "r20c4". */
#ifndef CAPTURE_EVENT_SPEC_H
#define CAPTURE_EVENT_SPEC_H

#include <pebt/error.h>

#include "base/array.h"

struct event_spec {
	char name[32]; /* without its modifiers */
	uint32_t type;
	uint64_t config;
	uint32_t privilege; /* PEBT_COUNTS_*; 0 for all that is allowed */
	int precision;      /* -1 for the highest that the CPU has */
};

typedef ARRAY(struct event_spec) event_specs;

/* Appends the events of a list with commas between them. */
int event_specs_parse(event_specs *specs, const char *list, struct pebt_error *err);

/* Whether it counts nothing but CPU time. */
bool event_spec_is_clock(const struct event_spec *spec);

#endif
