/* SPDX-License-Identifier: MIT */
/*
 * The code cache of a process: its fragments, the links between them, and their marks. All but the
 * last function need the process's lock. Nothing is ever removed, so no thread is left in freed
 * code.
 */
#ifndef STEP_RUNTIME_CACHE_H
#define STEP_RUNTIME_CACHE_H

#include "capture/step/runtime/system.h"

struct fragment {
	struct fragment_facts facts;
	uint64_t pc;
	uint32_t lineage;
	uint32_t gate;     /* an exit */
	uint32_t entrance; /* the place of that for indirect branches, or 0 */

	/* Links lead to the first fragment of an address. If its code has changed, it jumps to the
	 * latest. */
	uint32_t latest;
	uint32_t next_in_bucket, next_in_page;
	bool is_good;
};

struct fragment *fragment_at(uint32_t number);

static inline struct exit *exit_at(uint32_t number)
{
	return at_place(exit_place(number));
}

/*
 * Gives the fragment to jump to for an address, translating it if need be. With `exit` it links
 * that direct exit to it too. NULL if no code is there, or if the process is leaving.
 */
struct fragment *cache_find(struct thread *thread, uint64_t pc, uint32_t lineage,
			    struct exit *exit);

/* The same for an indirect branch. The fragment then has an entrance. */
struct fragment *cache_find_indirect(struct thread *thread, uint64_t pc, uint32_t lineage);

/* The same for a landing, which it links to that entrance. */
struct fragment *cache_link_landing(struct thread *thread, uint32_t lineage,
				    const struct exit *exit);

/* Whether the entrance at a place leads to code that is up to date. */
bool cache_entrance_is_good(uint32_t place);

/* The code at these addresses may have changed. Gives true if any had been translated. */
bool cache_invalidate(uint64_t start, uint64_t size);
void cache_invalidate_fragment(struct fragment *fragment);

/* From now on, each thread goes back to the program's own code when it comes to the end of a
 * fragment. */
void cache_abandon(struct thread *thread, enum loss loss);

/* For when no thread is left in it. */
void cache_free(void);

/* The mark that holds at a place in the cache's code. */
struct mark cache_mark_at(uint32_t place);

#endif
