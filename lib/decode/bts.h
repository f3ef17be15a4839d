/* SPDX-License-Identifier: MIT */
/* The records of the branch trace store. */
#ifndef DECODE_BTS_H
#define DECODE_BTS_H

#include "base/cursor.h"
#include "model/draft.h"

/*
 * `word_size` is 4 or 8. Some CPUs never set the bit for a predicted branch, so its absence means a
 * mispredict only if the buffer `marks_predictions`.
 */
void bts_decode(struct cursor *bytes, size_t word_size, bool marks_predictions,
		struct sample_draft *draft);

/* Whether any of these records is marked as predicted. */
bool bts_marks_predictions(struct cursor bytes, size_t word_size);

#endif
