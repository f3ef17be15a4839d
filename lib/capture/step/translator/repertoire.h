/* SPDX-License-Identifier: MIT */
/*
 * The fragments that any process of a recording has needed from files, and the order in which they
 * were first needed. A later process gets them ahead of its need, and without their being decoded
 * again. Any thread may call these.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_REPERTOIRE_H
#define CAPTURE_STEP_TRANSLATOR_REPERTOIRE_H

#include <pthread.h>

#include "base/arena.h"
#include "base/key_table.h"
#include "capture/step/translator/source_fragment.h"

struct passage {
	uint32_t number; /* from 1; 0 for none */
	uint32_t next;   /* the one that was first needed after it, from the same mapping; or 0 */
	uint64_t offset; /* in its mapping */
	const struct decoded_passage *decoded; /* NULL until a second process needs it */
};

/* Set the first two members, and zero the rest. */
struct repertoire {
	pthread_mutex_t lock;
	bool keeps_operands; /* which only the model needs, and which take most of the room */
	struct key_table keys;
	ARRAY(struct passage) passages;
	struct arena decoded;
};

/* `code` is equal for all mappings of the same part of one version of a file. */
struct passage repertoire_find(struct repertoire *repertoire, uint64_t code, uint64_t offset);

struct passage repertoire_passage(struct repertoire *repertoire, uint32_t number);

/* Puts it after `previous`, which may be 0. Gives its number, or 0 when memory runs out. */
uint32_t repertoire_add(struct repertoire *repertoire, uint64_t code, uint64_t offset,
			uint32_t previous);

/* Does nothing once the repertoire is full. */
void repertoire_keep(struct repertoire *repertoire, uint32_t number,
		     const struct source_fragment *source);

/* As source_fragment_read(). False if the passage is not decoded, or the process has other bytes.
 */
bool repertoire_recall(const struct repertoire *repertoire, struct passage passage,
		       const struct code_reader *reader, struct source_fragment *source);

/* What depends on more than a fragment's own code may differ in another process. */
static inline bool repertoire_takes(const struct source_fragment *source)
{
	return !source->refusal && !source->sequence.span.size;
}

#endif
