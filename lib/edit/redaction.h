/* SPDX-License-Identifier: MIT */
/* Takes out of a trace what its owner may not want to share. No count changes. */
#ifndef EDIT_REDACTION_H
#define EDIT_REDACTION_H

#include <pebt/reader.h>
#include <stdbool.h>
#include <stddef.h>

#include "edit/pseudonyms.h"
#include "model/contents.h"
#include "query/merge/copy.h"

/* The kinds of private data, each of which --keep can keep. */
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
	PRIVATE_COMMIT,
	PRIVATE_LABELS,
	PRIVATE_KIND_COUNT
};

struct privacy {
	bool keeps[PRIVATE_KIND_COUNT];
	bool has_met[PRIVATE_KIND_COUNT];
};

/* Records that data of this kind was met, if `is_there`, and returns whether it must be removed. */
static inline bool privacy_removes(struct privacy *privacy, enum private_kind kind, bool is_there)
{
	privacy->has_met[kind] |= is_there;
	return is_there && !privacy->keeps[kind];
}

enum treatment {
	TREATMENT_END,
	TREATMENT_PUBLIC,
	TREATMENT_PRIVATE,
	TREATMENT_REWRITTEN,
};

struct field_rule {
	enum treatment treatment;
	enum private_kind kind;
	size_t offset, size;
};

extern const struct field_rule recording_rules[], cpu_rules[], core_type_rules[], event_rules[],
	omission_rules[], region_rules[], label_rules[], object_rules[], sample_rules[],
	branch_rules[], frame_rules[], counter_rules[], sideband_rules[];

/*
 * Copies into a zeroed struct the fields that may stay as they are. The caller rewrites
 * the rest.
 */
void copy_allowed_fields(struct privacy *privacy, const struct field_rule *rules, void *to,
			 const void *from);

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
