/* SPDX-License-Identifier: MIT */
/* Finds the files of the objects in a recording, and remembers their rules for unwinding. */
#ifndef SYMBOLS_UNWIND_FRAME_RULES_H
#define SYMBOLS_UNWIND_FRAME_RULES_H

#include "base/key_table.h"
#include "format/write/writer.h"
#include "model/location.h"
#include "symbols/search/binary.h"
#include "symbols/search/search.h"
#include "symbols/unwind/cfi.h"

enum rule_kind {
	RULE_NO_FILE,
	RULE_GENERATED_CODE,
	RULE_NO_TABLE,
	RULE_FROM_CODE, /* a recipe that was read from the instructions, and needs checking */

	RULE_CFI,
	RULE_GO,
	RULE_RECIPE, /* from SFrame, for a stub of a PLT, or with no IP for startup code */
};

static inline bool rule_is_from_table(enum rule_kind kind)
{
	return kind >= RULE_CFI;
}

struct frame_rule {
	enum rule_kind kind;
	struct cfi_rules cfi;
	struct frame_recipe recipe;
	uint64_t frame_size; /* for Go */
	bool has_extent;     /* few stacks need it, so it is read on demand */
	struct frame_extent extent;
};

static inline bool rule_is_outermost(const struct frame_rule *rule)
{
	return rule->kind == RULE_RECIPE ? rule->recipe.registers[DWARF_IP].kind == TERM_UNKNOWN
					 : rule->cfi.is_outermost;
}

enum {
	STUB_SECTION_COUNT = 3
};

/* Open the files of `binary`, zero the rest, and call unwind_tables_open(). */
struct unwind_tables {
	struct binary binary;
	struct cfi cfi;
	struct elf_section sframe;
	struct span stubs[STUB_SECTION_COUNT];
	bool was_asked_for_python, is_python;
};

/* Closes a file that is not for x86. False when memory runs out. */
bool unwind_tables_open(struct unwind_tables *tables);

/* By the usual tables, which are in the code's own file. */
void unwind_tables_find(struct unwind_tables *tables, uint64_t address, struct frame_rule *rule);

/*
 * After that gave RULE_NO_TABLE: by the other tables, or else by the instructions. A return address
 * is given less 1. False when memory runs out.
 */
bool unwind_tables_find_further(struct unwind_tables *tables, uint64_t address,
				bool is_return_address, struct frame_rule *rule);

struct frame_extent unwind_tables_extent(const struct unwind_tables *tables, uint64_t address);

/* Where a direct call that ends at the address leads, unless that is a stub. Else 0. */
uint64_t unwind_tables_callee_before(const struct unwind_tables *tables, uint64_t address);

void unwind_tables_close(struct unwind_tables *tables);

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

/* It takes what frame_rules_find() does, and may likewise end the life of a rule. */
struct frame_extent frame_rules_extent(struct frame_rules *rules, struct location location,
				       bool is_return_address);

/* Whether the location is in CPython's interpreter. */
bool frame_rules_is_python(struct frame_rules *rules, struct location location);

/* See unwind_tables_callee_before(). */
uint64_t frame_rules_callee_before(struct frame_rules *rules, struct location location);

/* The type of the call that ends at a location. Code that cannot be read may have any. */
enum branch_type frame_rules_call_before(struct frame_rules *rules, struct location location);

void frame_rules_free(struct frame_rules *rules);

#endif
