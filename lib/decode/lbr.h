/* SPDX-License-Identifier: MIT */
/* The last-branch registers, in each of their formats. */
#ifndef DECODE_LBR_H
#define DECODE_LBR_H

#include "base/cursor.h"
#include "model/draft.h"

/* Formats 0 to 7 are represented by Intel's own numbers. */
enum {
	LBR_ARCHITECTURAL = 8,
	LBR_UNKNOWN = 9, /* some format with an INFO word; see lbr_format_of_entries() */
	LBR_MAX_DEPTH = 64,
};

/* `info` is 0 for a format that has none. */
struct pebt_branch lbr_entry_decode(unsigned format, uint64_t from, uint64_t to, uint64_t info);

/* Works out the format behind LBR_UNKNOWN from the entries of a PEBS record. */
unsigned lbr_format_of_entries(struct cursor bytes, unsigned count);

/* One FROM, TO and INFO, as a PEBS record has them. */
struct pebt_branch lbr_entry_read(struct cursor *bytes, unsigned format);

/*
 * A snapshot is the TOS (unless the format is architectural), then all FROM, all TO and all INFO
 * registers that the format has.
 */
void lbr_snapshot_decode(struct cursor *bytes, unsigned format, unsigned depth,
			 struct sample_draft *draft);
size_t lbr_snapshot_size(unsigned format, unsigned depth);

#endif
