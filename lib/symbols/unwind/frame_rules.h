/* SPDX-License-Identifier: MIT */
/* Finds the files of the objects in a recording, and remembers their rules for unwinding. */
#ifndef SYMBOLS_UNWIND_FRAME_RULES_H
#define SYMBOLS_UNWIND_FRAME_RULES_H

#include "base/key_table.h"
#include "format/write/writer.h"
#include "model/location.h"
#include "symbols/search/search.h"
#include "symbols/unwind/unwind_tables.h"

/* Set `writer`, `search` and `provenance`, and zero the rest. */
struct frame_rules {
	const struct pebt_writer *writer; /* which numbers the objects */
	const struct search_path *search; /* NULL if only files that are handed over may be used */
	struct provenance provenance;

	ARRAY(struct unwound_object *) objects;
	struct key_table locations;
	ARRAY(struct frame_rule) rules;
	bool failed; /* memory ran out */
};

/* Whether no file has been handed over or searched for. */
bool frame_rules_lack_file(const struct frame_rules *rules, uint32_t object);

/* Takes over an open file that is known to be the object. False when memory runs out. */
bool frame_rules_hold(struct frame_rules *rules, uint32_t object, struct elf_file *file);

/* A return address is given less 1. The rule lives until the next call, and is never NULL. */
const struct frame_rule *frame_rules_find(struct frame_rules *rules, struct location location,
					  bool is_return_address);

/* The type of the call that ends at a location. Code that cannot be read may have any. */
enum branch_type frame_rules_call_before(struct frame_rules *rules, struct location location);

void frame_rules_free(struct frame_rules *rules);

#endif
