/* SPDX-License-Identifier: MIT */
/* Turns a sample's registers and copy of its stack into a call chain. */
#ifndef SYMBOLS_UNWIND_UNWIND_H
#define SYMBOLS_UNWIND_UNWIND_H

#include "base/notes.h"
#include "format/write/writer.h"
#include "model/address_space.h"
#include "model/draft.h"
#include "symbols/unwind/frame_rules.h"

enum gap_cause {
	GAP_NONE,
	GAP_COPY_ENDS,
	GAP_LARGEST_COPY_ENDS,
	GAP_NOT_COPIED,
	GAP_NO_FILE,
	GAP_NO_TABLE,
	GAP_GENERATED_CODE,
	GAP_UNMAPPED,
	GAP_WRONG_TABLE,
	GAP_TOO_DEEP,
	GAP_GUESSED, /* the chain goes on */
	GAP_CAUSE_COUNT
};

/* Zeroed, it has counted nothing. */
struct chain_gaps {
	uint64_t chains; /* all that were unwound */
	u64_array by_object[GAP_CAUSE_COUNT];
};

/* False when memory runs out. */
bool chain_gaps_add(struct chain_gaps *gaps, enum gap_cause cause, uint32_t object);

/* A note for each cause of over 1% of the chains. The writer names the objects. */
void chain_gaps_note(const struct chain_gaps *gaps, const struct pebt_writer *writer,
		     const struct notes *notes);

void chain_gaps_free(struct chain_gaps *gaps);

/* ax to ip, and r8 to r15: those that CFI can refer to. */
#define UNWINDING_REGISTERS 0xff01ffU

/* Whether stacks from a machine with this architecture, as `uname -m` gives it, can be unwound. */
bool unwind_supports(const char *architecture);

/* Whether the draft has what unwind() needs. */
bool unwind_is_possible(const struct sample_draft *draft);

/*
 * Replaces the user part of the draft's chain, and removes its user registers. The chain ends in
 * PEBT_CHAIN_CUT unless it reaches the outermost frame, and has PEBT_CHAIN_GUESS wherever a caller
 * may have been skipped. Both are counted in `gaps`. Of the registers, SP and IP are enough.
 * `space` may be NULL. False when memory runs out.
 */
bool unwind(struct frame_rules *rules, const struct address_space *space,
	    struct sample_draft *draft, struct chain_gaps *gaps);

#endif
