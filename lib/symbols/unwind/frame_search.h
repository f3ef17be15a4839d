/* SPDX-License-Identifier: MIT */
/* Looks up a stack for the return address of a frame whose frame pointer is not known. */
#ifndef SYMBOLS_UNWIND_FRAME_SEARCH_H
#define SYMBOLS_UNWIND_FRAME_SEARCH_H

#include "model/address_space.h"
#include "symbols/unwind/frame_rules.h"

/* The code of a process at one time. */
struct process_code {
	struct frame_rules *rules;
	const struct address_space *space; /* may be NULL */
	uint64_t time;
};

/* NULL if the address is not in code. */
const struct pebt_mapping *code_at(const struct process_code *code, uint64_t address);

struct return_slot {
	uint64_t address; /* 0 if none was found */
	bool is_guess;
};

/* `function` is where the frame's code is, and `extent` is what that code says of the frame. */
struct return_slot find_return_slot(const struct process_code *code, struct frame_state state,
				    struct location function, struct frame_extent extent);

#endif
