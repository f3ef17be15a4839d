/* SPDX-License-Identifier: MIT */
/*
 * Intel's records of branches: the last-branch registers (LBR), and the branch trace store (BTS).
 */
#ifndef DECODE_BRANCH_RECORDS_H
#define DECODE_BRANCH_RECORDS_H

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

/*
 * `word_size` is 4 or 8. Some CPUs never set the bit for a predicted branch, so its absence means a
 * mispredict only if the buffer `marks_predictions`.
 */
void bts_decode(struct cursor *bytes, size_t word_size, bool marks_predictions,
		struct sample_draft *draft);

/* Whether any of these records is marked as predicted. */
bool bts_marks_predictions(struct cursor bytes, size_t word_size);

#endif
