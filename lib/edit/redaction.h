/* SPDX-License-Identifier: MIT */
/* Takes out of a trace what its owner may not want to share. No count changes. */
#ifndef EDIT_REDACTION_H
#define EDIT_REDACTION_H

#include <pebt/reader.h>

#include "edit/field_rules.h"
#include "edit/pseudonyms.h"
#include "model/contents.h"
#include "query/merge/copy.h"

/* Set the key and what `privacy` keeps, and zero the rest. */
struct redaction {
	struct privacy privacy;
	struct pseudonym_key key;

	struct arena names;
	struct pebt_sample sample;
	ARRAY(struct pebt_branch) branches;
	ARRAY(struct pebt_frame) frames;
	ARRAY(struct pebt_counter) counters;
	struct pebt_sideband sideband;
};

/*
 * A rewritten record's memory lives until the next record; all else until the redaction
 * is freed.
 */
struct rewriter redaction_rewriter(struct redaction *redaction);

void redaction_free(struct redaction *redaction);

#endif
