/* SPDX-License-Identifier: MIT */
/*
 * A shadow has the calls that are under way on one stack. A thread runs on one of them, and its
 * process keeps those that are suspended, since any thread may take one up again.
 *
 * Addresses in a stack are known by their low 32 bits, and are compared by their difference.
 */
#ifndef CAPTURE_STEP_FOLLOWER_SHADOWS_H
#define CAPTURE_STEP_FOLLOWER_SHADOWS_H

#include "capture/step/follower/contexts.h"

enum {
	STACK_REACH = 1 << 30 /* how far above the rest the first frame is taken to lie */
};

/* What a stack's outermost function is called from. */
struct base {
	uint32_t region;
	bool is_borrowed; /* the stack is in that region only since its thread is */
	bool is_cut;      /* it has callers that are not known */
};

struct frame {
	struct context context;
	uint32_t esp; /* of its return address */
	/* A tail call's frame has the ESP of the one before it, and ends with that. */
	bool is_jump, is_indirect;
};

/* Names a shadow for as long as it stays suspended. */
struct suspension {
	uint32_t esp, goroutine;
	uint64_t number; /* 0 for none */
};

struct shadow {
	ARRAY(struct frame) frames; /* the first is never left */
	struct base base;
	uint64_t generation;                /* of the tree that has all its contexts */
	struct suspension suspension, left; /* its own, and that of the shadow before it */
	struct shadow *interrupted;         /* for a signal's handler, which owns it */
	uint32_t stop_site;                 /* where a signal has interrupted it */
	bool was_unsettled;
	uint32_t goroutine; /* or 0. Go moves a suspended stack, so ESP does not tell which it is */
	/* It goes on with the calls of another stack, whose innermost frame it has as its first. */
	bool continues;
};

/* Initialise `lock`, and zero the rest. */
struct suspended_shadows {
	pthread_mutex_t lock;
	struct key_table buckets; /* by goroutine, or else by ESP */
	ARRAY(struct shadow *) shadows;
	uint64_t suspension_count;
	atomic_uint turn; /* the number of the next change of stack that may be followed */
};

/* How a thread has come to a stack. */
struct arrival {
	uint32_t switched_esp, source; /* just after the change, and the function that made it */
	uint32_t esp, target;          /* the same after the next branch between functions */
	uint32_t goroutine;
	bool is_to_entry;
};

static inline bool is_below(uint32_t esp, uint32_t other)
{
	return (int32_t)(esp - other) < 0;
}

static inline struct frame *shadow_top(const struct shadow *shadow)
{
	return &shadow->frames.items[shadow->frames.count - 1];
}

/* `esp` is some place in the stack. NULL when memory runs out. */
struct shadow *shadow_create(struct frame first, uint32_t esp);

/* Leaves the frames that lie below the stack pointer. */
void shadow_unwind(struct shadow *shadow, uint32_t esp);

/* Also frees the one that it has interrupted. NULL is allowed. */
void shadow_free(struct shadow *shadow);

/* All that follow need the lock. */

/* Takes the shadow over, and gives what names it. */
struct suspension shadows_suspend(struct suspended_shadows *all, struct shadow *shadow,
				  uint32_t esp);

/* NULL if it has been taken up, or forgotten. */
struct shadow *shadows_find(const struct suspended_shadows *all, struct suspension suspension);

/* Takes out the shadow of the stack that a thread has come to from `left`. NULL if it is new. */
struct shadow *shadows_resume(struct suspended_shadows *all, struct suspension left,
			      const struct arrival *arrival);

void shadows_free(struct suspended_shadows *all);

#endif
