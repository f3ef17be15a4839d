/* SPDX-License-Identifier: MIT */
/* Takes out of a trace what its owner may not want to share. No count changes. */
#ifndef EDIT_REDACTION_H
#define EDIT_REDACTION_H

#include <pebt/reader.h>

#include "edit/field_rules.h"
#include "edit/pseudonyms.h"
#include "model/contents.h"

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

/* These change a copy. What it then points to lives until the redaction is freed. */
void redact_recording(struct redaction *redaction, struct pebt_recording *recording);
void redact_object(struct redaction *redaction, struct pebt_object *object);
void redact_contents(struct redaction *redaction, struct contents *contents);

/* The same, but it lives until the next record. Gives false for one that must be left out. */
bool redact_record(struct redaction *redaction, struct pebt_record *record);

/* Whether memory ever ran out, so that a name is missing. */
static inline bool redaction_failed(const struct redaction *redaction)
{
	return redaction->names.failed;
}

void redaction_free(struct redaction *redaction);

#endif
