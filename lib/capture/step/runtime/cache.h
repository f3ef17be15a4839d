/* SPDX-License-Identifier: MIT */
/*
 * The code cache of a process: its fragments, the links between them, and their marks. All
 * functions but cache_peek() and cache_mark_at() need the process's lock. Nothing is ever removed,
 * so no thread is left in freed code. docs/engine.md defines the terms.
 */
#ifndef CAPTURE_STEP_RUNTIME_CACHE_H
#define CAPTURE_STEP_RUNTIME_CACHE_H

#include "capture/step/runtime/system.h"

struct fragment {
	struct fragment_facts facts;
	uint64_t pc;
	uint64_t first_bytes; /* of its code, which a jump may have replaced */
	uint32_t gate;

	/*
	 * The newest translation of this address. Links always lead to the first, which jumps to
	 * the newest if the code has changed.
	 */
	uint32_t latest;
	uint32_t next_in_bucket, next_in_page;
	bool is_good;
};

/* Maps the first of its memory. */
bool cache_begin(void);

struct fragment *fragment_at(uint32_t number);

static inline struct exit *exit_at(uint32_t number)
{
	return at_place(exit_place(number));
}

/*
 * Returns the fragment to jump to for an address, translating it if need be. NULL if no code is
 * there, or if the process is leaving.
 */
struct fragment *cache_find(struct thread *thread, uint64_t pc);

/* The same, if the address has been translated already. The fragment may be out of date. */
struct fragment *cache_peek(uint64_t pc);

/* Makes a direct exit go straight to a fragment. */
void cache_link(struct exit *exit, const struct fragment *fragment);

/* The code at these addresses may have changed. */
void cache_invalidate(uint64_t start, uint64_t size);
void cache_invalidate_fragment(struct fragment *fragment);
void cache_invalidate_all(bool only_self_checking);

/* It changes whenever the program's code is read. */
uint32_t cache_request_count(void);

/*
 * From now on, each thread goes back to the program's own code when it comes to the end of a
 * fragment.
 */
void cache_abandon(struct thread *thread, enum loss loss);

/* The mark that holds at a place in the cache's code. */
struct mark cache_mark_at(uint32_t place);

#endif
