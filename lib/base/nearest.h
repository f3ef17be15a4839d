/* SPDX-License-Identifier: MIT */
/* Finds the known names that are most like a mistyped one. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include "base/words.h"

enum {
	NEAREST_COUNT = 3
};

/* Set `wanted`, and zero the rest. The words that it is offered must outlive it. */
struct nearest {
	struct word wanted;
	struct word best[NEAREST_COUNT];
	size_t distances[NEAREST_COUNT];
};

void nearest_offer(struct nearest *nearest, struct word name);

struct nearest_text {
	char text[512];
};

/* Such as " (the nearest: a, b)", or empty if none is near. */
struct nearest_text nearest_text(const struct nearest *nearest);

#endif
