/* SPDX-License-Identifier: MIT */
/* Finds the member of a struct at an offset. Only for builds with libdw. */
#ifndef SYMBOLS_DWARF_DWARF_MEMBERS_H
#define SYMBOLS_DWARF_DWARF_MEMBERS_H

#include "symbols/dwarf/dwarf_tree.h"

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
