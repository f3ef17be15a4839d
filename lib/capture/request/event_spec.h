/* SPDX-License-Identifier: MIT */
/* Events as users write them: perf's syntax, and DTrace's. The names are looked up later. */
#ifndef CAPTURE_REQUEST_EVENT_SPEC_H
#define CAPTURE_REQUEST_EVENT_SPEC_H

#include <pebt/error.h>

#include "base/array.h"

enum {
	EVENT_TEXT_SIZE = 256,
	MAX_PRECISION = 3,
};

struct event_spec {
	char name[EVENT_TEXT_SIZE];  /* of an event, or of a PMU */
	char terms[EVENT_TEXT_SIZE]; /* those between the slashes that have no field below */
	char label[EVENT_TEXT_SIZE]; /* from name= */
	uint32_t privilege;          /* PEBT_COUNTS_*; 0 for all that is allowed */
	int precision;               /* the number of p modifiers; 0 leaves the choice to pebt */
	uint64_t period, frequency;  /* 0 for the recording's */
	uint64_t branch_filter;      /* 0 for the recording's */
	bool has_no_branches, has_no_precision;
	bool has_slashes; /* so "ibs_op//" names a PMU, though it has no terms */
	bool is_member; /* of a group, and not its leader, which is the last non-member before it */
	bool is_optional; /* pebt chose it, and leaves it out where it does not open */
};

typedef ARRAY(struct event_spec) event_specs;

/* Appends the events of a list such as "cycles:upp,{cpu-clock,msr/tsc/}". */
int event_specs_parse(event_specs *specs, const char *list, struct pebt_error *err);

/* Adds the bits of a list such as "any_call,u". */
int branch_filter_parse(const char *list, uint64_t *filter, struct pebt_error *err);

/* Whether it counts nothing but CPU time. */
bool event_spec_is_clock(const struct event_spec *spec);

struct event_title {
	char text[2 * EVENT_TEXT_SIZE + 2];
};

/* How messages and traces call it, without its modifiers. */
struct event_title event_spec_title(const struct event_spec *spec);

#endif
