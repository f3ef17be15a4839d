/* SPDX-License-Identifier: MIT */
/*
 * The passages that any process of a recording has needed from files, and the order in which they
 * were first needed. A later process gets them ahead of its need, and with no translating. Any
 * thread may call these.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_REPERTOIRE_H
#define CAPTURE_STEP_TRANSLATOR_REPERTOIRE_H

#include <pthread.h>

#include "base/key_table.h"
#include "capture/step/translator/passage.h"

struct repertoire_item {
	const struct passage *passage;
	struct repertoire_item
		*_Atomic next; /* the one that was first needed after it, from the same mapping */
	uint64_t offset;       /* in its mapping */
	uint32_t number;
};

/* Set `lock`, and zero the rest. */
struct repertoire {
	pthread_mutex_t lock;
	struct key_table keys;
	ARRAY(struct repertoire_item *) items;
	struct arena arena;
};

/* `code` is equal for all mappings that can share their passages. NULL if there is none. */
struct repertoire_item *repertoire_find(struct repertoire *repertoire, uint64_t code,
					uint64_t offset);

/* Puts a copy after `previous`, which may be NULL. Gives NULL once the repertoire is full. */
struct repertoire_item *repertoire_add(struct repertoire *repertoire, uint64_t code,
				       uint64_t offset, const struct passage *passage,
				       struct repertoire_item *previous);

#endif
