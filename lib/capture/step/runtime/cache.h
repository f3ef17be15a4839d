/* SPDX-License-Identifier: MIT */
/*
 * The code cache of a process: its fragments, the links between them, and their marks. All
 * functions but cache_mark_at() need the process's lock. Nothing is ever removed, so no thread is
 * left in freed code. docs/engine.md defines the terms.
 */
#ifndef CAPTURE_STEP_RUNTIME_CACHE_H
#define CAPTURE_STEP_RUNTIME_CACHE_H

#include "capture/step/runtime/system.h"

struct fragment {
	struct fragment_facts facts;
	uint64_t pc;
	uint32_t lineage;
	uint32_t gate;     /* the exit that its entry jumps to once it is out of date */
	uint32_t entrance; /* the place of its entrance for indirect branches, or 0 */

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
 * Returns the fragment to jump to for an address, translating it if need be. If `exit` is not NULL,
 * that direct exit is linked to the fragment. NULL if no code is there, or if the process is
 * leaving.
 */
struct fragment *cache_find(struct thread *thread, uint64_t pc, uint32_t lineage,
			    struct exit *exit);

/* As cache_find(), for an indirect branch. The fragment then has an `entrance`. */
struct fragment *cache_find_indirect(struct thread *thread, uint64_t pc, uint32_t lineage);

/* As cache_find_indirect(), for a landing, which it links to the fragment's entrance. */
struct fragment *cache_link_landing(struct thread *thread, uint32_t lineage,
				    const struct exit *exit);

/* Whether the entrance at a place leads to code that is up to date. */
bool cache_entrance_is_good(uint32_t place);

/* The code at these addresses may have changed. Gives true if any had been translated. */
bool cache_invalidate(uint64_t start, uint64_t size);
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
