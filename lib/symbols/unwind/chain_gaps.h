/* SPDX-License-Identifier: MIT */
/* Counts the call chains that could not be unwound in full, by cause and by object. */
#ifndef SYMBOLS_UNWIND_CHAIN_GAPS_H
#define SYMBOLS_UNWIND_CHAIN_GAPS_H

#include "base/notes.h"
#include "format/write/writer.h"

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

#endif
