/* SPDX-License-Identifier: MIT */
/* Groups the functions that call each other in a circle, going by the calls that branches show. */
#ifndef EXPORT_CALLGRIND_CYCLES_H
#define EXPORT_CALLGRIND_CYCLES_H

#include "export/callgrind/profile.h"

/* Zeroed, it is empty. A function that is in no circle is a cycle of its own. */
struct call_cycles {
	u32_array first_calls; /* by function: a call to it, or KEY_NONE */
	u32_array next_calls;  /* by call: another to the same function, or KEY_NONE */
	u32_array cycles;      /* by function: a number that the members of its cycle share */
	u32_array order; /* of the functions: a cycle's together, and after those that call them */
};

/* Calls of a function to itself are left out. False when memory runs out. */
bool call_cycles_find(struct call_cycles *cycles, const struct callgrind_profile *profile);

void call_cycles_free(struct call_cycles *cycles);

#endif
