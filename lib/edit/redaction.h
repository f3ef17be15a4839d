/* SPDX-License-Identifier: MIT */
/* Takes out of a trace what its owner may not want to share. No count changes. */
#ifndef EDIT_REDACTION_H
#define EDIT_REDACTION_H

#include <pebt/reader.h>

#include "model/contents.h"
#include "model/description.h"

/* In the order of the option's words. */
enum private_kind {
	PRIVATE_HOST,
	PRIVATE_COMMAND,
	PRIVATE_COMMS,
	PRIVATE_DIRECTORIES,
	PRIVATE_FILES,
	PRIVATE_SYMBOLS,
	PRIVATE_CODE,
	PRIVATE_REGISTERS,
	PRIVATE_DATA,
	PRIVATE_KIND_COUNT
};

/* Set the first two, and zero the rest. */
struct redaction {
	bool keeps[PRIVATE_KIND_COUNT];
	const char *salt; /* NULL for none */

	bool has_met[PRIVATE_KIND_COUNT];
	struct arena names;
	struct pebt_sample sample;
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
