/* SPDX-License-Identifier: MIT */
/* Tells the user what the counts of branches and blocks leave out. */
#ifndef PROGRAM_BLOCKS_BLOCK_NOTES_H
#define PROGRAM_BLOCKS_BLOCK_NOTES_H

#include "program/blocks/block_counts.h"

void note_attribution(const struct notes *notes, const struct branch_counts *counts);

/* `advice` ends each note. */
void note_artefacts(const struct notes *notes, const uint64_t counts[ARTEFACT_COUNT],
		    const char *advice);
void note_range_faults(const struct notes *notes, const struct range_totals *ranges);
void note_blocks(const struct notes *notes, const struct block_counts *blocks);

#endif
