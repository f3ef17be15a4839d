/* SPDX-License-Identifier: MIT */
/* "Recordings": the column recd, and the highest revision of each recording. */
#ifndef REFERENCE_RECORDINGS_H
#define REFERENCE_RECORDINGS_H

#include "columns.h"

enum {
	RECORDING_ID_SIZE = 16
};

struct description {
	uint64_t revision;
	struct bytes fields;
	struct bytes id;
	size_t event_count, region_count;
};

/* All zeros is an empty set. */
struct recordings {
	struct arena arena;
	struct map by_id;
	struct recording *first, *last; /* in order of first appearance */
};

struct description description_read(const struct columns *columns);

/* Keeps a copy of @description if it is the highest revision so far. */
void recordings_add(struct recordings *recordings, const struct description *description);
void recordings_print(const struct recordings *recordings);

#endif
