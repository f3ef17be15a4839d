/* SPDX-License-Identifier: MIT */
/*
 * Changes code that other threads may be running: it links fragments, and turns their entries
 * aside. All functions need the process's lock.
 */
#ifndef CAPTURE_STEP_RUNTIME_PATCHES_H
#define CAPTURE_STEP_RUNTIME_PATCHES_H

#include "capture/step/runtime/tables.h"

/* Where to jump to for the address of a first translation. */
static inline uint32_t entry_for(const struct fragment *first)
{
	return first->route ? fragment_at(first->route)->entry : first->entry;
}

/* Makes a direct exit go straight to a first translation, or to its route. */
void patch_link(struct exit *exit, const struct fragment *first);

/* Does that for each direct exit of a parcel whose target has been translated. */
void patch_all_links(const struct fragment *head);

/* Makes a fragment's first instruction a jump to a place. 0 puts the instruction back. */
void patch_entry(const struct fragment *fragment, uint32_t target);

/* Keeps threads out of a fragment, or out of the whole route that it is a part of. */
void patch_out(struct fragment *fragment);

#endif
