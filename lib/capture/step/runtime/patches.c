/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/patches.h"

enum {
	JUMP_SIZE = 5
};

/* The translator keeps patched bytes within one cache line, where a single store is seen whole. */
void patch_link(struct exit *exit, const struct fragment *first)
{
	uint32_t distance = entry_for(first) - (exit->link + (uint32_t)sizeof(distance)), old;

	/* A needless store would cost other threads their decoded copies, and a fork its page. */
	__builtin_memcpy(&old, at_place(exit->link), sizeof(old));
	if (old != distance)
		__asm__ volatile("movl %1, (%0)"
				 :
				 : "r"(at_place(exit->link)), "r"(distance)
				 : "memory");
}

void patch_all_links(const struct fragment *head)
{
	uint32_t next = head->head + head->parcel_fragments;
	uint32_t end = next <= tables()->fragment_count ? fragment_at(next)->first_exit
							: tables()->exit_count + 1;

	for (struct exit *exit = exit_at(head->first_exit); exit < exit_at(end); exit++) {
		const struct fragment *first =
			exit->kind == EXIT_DIRECT ? tables_find(exit->target) : NULL;

		if (first)
			patch_link(exit, first);
	}
}

void patch_entry(const struct fragment *fragment, uint32_t target)
{
	const uint64_t jump = 0xe9;
	uint64_t bytes = fragment->first_bytes, distance = target - (fragment->entry + JUMP_SIZE);

	if (target)
		bytes = bytes >> 8 * JUMP_SIZE << 8 * JUMP_SIZE | jump | distance << 8;
	__asm__ volatile("movq %1, (%0)" : : "r"(at_place(fragment->entry)), "r"(bytes) : "memory");
}

/* A call that is under way returns into the middle of a route, so that has several entries. */
static void close_route(const struct fragment *head)
{
	struct fragment *first = tables_find(head->facts.pc);

	if (first->route == head->head) {
		first->route = 0;
		if (fragment_at(first->latest)->is_good)
			patch_entry(fragment_at(first->latest), 0);
	}
	for (const struct fragment *stretch = head; stretch < head + head->parcel_fragments;
	     stretch++)
		if (stretch->facts.has_entry)
			patch_entry(stretch, tables_find(stretch->facts.pc)->entry);
}

void patch_out(struct fragment *fragment)
{
	struct fragment *head = fragment_at(fragment->head);

	if (head->is_good && head->is_in_route)
		close_route(head);
	else if (head->is_good && head->facts.has_entry)
		patch_entry(head, exit_place(head->first_exit));
	head->is_good = false;
}
