/* SPDX-License-Identifier: MIT */
/* How to get from a frame in one object to its caller's, by whatever the object's files offer. */
#ifndef SYMBOLS_UNWIND_UNWIND_TABLES_H
#define SYMBOLS_UNWIND_UNWIND_TABLES_H

#include "symbols/search/binary.h"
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

/* As x86_call_before(). */
enum branch_type unwind_tables_call_before(const struct unwind_tables *tables, uint64_t address);

void unwind_tables_close(struct unwind_tables *tables);

#endif
