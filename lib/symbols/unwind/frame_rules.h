/* SPDX-License-Identifier: MIT */
/* How to get from a frame at some location to its caller's, by whatever its object offers. */
#ifndef SYMBOLS_UNWIND_FRAME_RULES_H
#define SYMBOLS_UNWIND_FRAME_RULES_H

#include "base/key_table.h"
#include "base/notes.h"
#include "format/write/writer.h"
#include "model/location.h"
#include "symbols/search/search.h"
#include "symbols/unwind/cfi.h"

enum rule_kind {
	RULE_UNKNOWN, /* the object's file is missing */
	RULE_CFI,
	RULE_FRAME_POINTER, /* for generated code, and other code with no CFI */
	RULE_FRAME_SIZE,    /* for Go, and for the stubs of a PLT */
};

struct frame_rule {
	enum rule_kind kind;
	struct cfi_rules cfi;
	uint64_t frame_size;
};

/* Set `writer`, `notes`, `search` and `provenance`, and zero the rest. */
struct frame_rules {
	const struct pebt_writer *writer; /* which numbers the objects */
	const struct notes *notes;
	const struct search_path *search; /* NULL if only files that are handed over may be used */
	struct provenance provenance;

	ARRAY(struct unwind_tables *) objects;
	struct key_table locations;
	ARRAY(struct frame_rule) rules;
};

/* Whether no file has been handed over or searched for. */
bool frame_rules_lack_file(const struct frame_rules *rules, uint32_t object);

/* These give false when memory runs out. */

/* Takes over an open file that is known to be the object. */
bool frame_rules_hold(struct frame_rules *rules, uint32_t object, struct elf_file *file);

/* The rule lives until the next call. */
bool frame_rules_find(struct frame_rules *rules, struct location location, struct frame_rule *rule);

void frame_rules_free(struct frame_rules *rules);

#endif
