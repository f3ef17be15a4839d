/* SPDX-License-Identifier: MIT */
/* Walks DWARF's tree of debugging information entries (DIEs), and the types in it. */
#ifndef SYMBOLS_DWARF_DWARF_TREE_H
#define SYMBOLS_DWARF_DWARF_TREE_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "symbols/dwarf/debug_info.h"

/* Each inlined call may lie in a few lexical blocks. */
enum {
	MAX_NESTING = 4 * MAX_SCOPE_DEPTH
};

/* A walk over a DIE and all below it. Set the first of `path`, and zero the rest. */
struct die_walk {
	Dwarf_Die path[MAX_NESTING];
	size_t level; /* of the current one */
};

/* Gives the next DIE, or NULL. */
Dwarf_Die *die_walk_on(struct die_walk *walk, bool enters_children);

/* False if the unit cannot be read. */
bool dwarf_unit_root(const struct dwarf_units *units, const struct dwarf_unit *unit,
		     Dwarf_Die *root);

/* Fills the unit's `functions`, unless that was done. False when memory runs out. */
bool dwarf_unit_index(struct dwarf_unit *unit, Dwarf_Die root);

/* Finds the real function at an address. False if there is none; `failed` is set without memory. */
bool dwarf_function_at(const struct dwarf_units *units, uint64_t address, Dwarf_Die *function,
		       bool *failed);

struct global_die {
	Dwarf_Die die;
	uint64_t address; /* 0 if there is none */
};

/* Finds the last static variable that starts at or before an address. False without memory. */
bool dwarf_global_before(struct dwarf_units *units, uint64_t address, struct global_die *found);

/* 0 if the attribute is NULL, or no number. */
uint64_t dwarf_number(Dwarf_Attribute *attribute);

struct member {
	char name[256];   /* such as "node.link.next" */
	struct span span; /* in the outermost struct. An array is one member */
	Dwarf_Die type;   /* of the scalar at the offset */
	bool is_in_array;
};

/* The type of a variable or a member, or what a type is made of; with its typedefs. */
bool dwarf_type_of(Dwarf_Die *die, Dwarf_Die *type);

/* Goes from an array, of any rank, to its element. Gives the size of the result, or 0. */
uint64_t dwarf_element_of(Dwarf_Die *type);

/* What a pointer or a reference points to. False for other types. */
bool dwarf_pointee_of(Dwarf_Die type, Dwarf_Die *pointee);

/* `name` stands for a struct that has none. False for padding, and for a type with no members. */
bool dwarf_member_at(Dwarf_Die type, const char *name, uint64_t offset, struct member *member);

/* Whether a struct holds an array, or has too many members to tell. */
bool dwarf_has_array(Dwarf_Die type);

#endif
