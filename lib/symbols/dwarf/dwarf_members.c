/* SPDX-License-Identifier: MIT */
/* Finds the member of a struct at an offset. */
#include "symbols/dwarf/dwarf_tree.h"

#include <ctype.h>
#include <stdio.h>

/* These also end the walks through types that a damaged file makes hold themselves. */
enum {
	MAX_TYPE_DEPTH = 32,
	MAX_MEMBERS_SEARCHED = 1024,
};

bool dwarf_type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

/* Removes typedefs and qualifiers, and gives the tag. */
static int peel(Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	if (dwarf_peel_type(type, type) != 0)
		return DW_TAG_unspecified_type;
	dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attribute), type);
	return dwarf_tag(type);
}

static bool has_members(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static uint64_t size_of(Dwarf_Die type)
{
	Dwarf_Word size;

	peel(&type);
	return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

uint64_t dwarf_element_of(Dwarf_Die *type)
{
	Dwarf_Die bare = *type;

	for (int rank = 0; rank < MAX_TYPE_DEPTH && peel(&bare) == DW_TAG_array_type &&
			   dwarf_type_of(&bare, type);
	     rank++)
		bare = *type;
	return size_of(*type);
}

bool dwarf_pointee_of(Dwarf_Die type, Dwarf_Die *pointee)
{
	int tag = peel(&type);

	return (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		tag == DW_TAG_rvalue_reference_type) &&
	       dwarf_type_of(&type, pointee);
}

/* False for a child that takes no bytes, such as a method or a static member. */
static bool place_of(Dwarf_Die *child, struct span *span, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;
	Dwarf_Die bare;
	int bits = dwarf_bitsize(child);

	if ((dwarf_tag(child) != DW_TAG_member && dwarf_tag(child) != DW_TAG_inheritance) ||
	    dwarf_hasattr(child, DW_AT_declaration) || dwarf_hasattr(child, DW_AT_virtuality) ||
	    !dwarf_type_of(child, type))
		return false;
	bare = *type;
	span->address = dwarf_number(dwarf_attr(child, DW_AT_data_member_location, &attribute));
	span->size = size_of(*type);
	if (bits > 0 && dwarf_attr(child, DW_AT_data_bit_offset, &attribute))
		*span = (struct span){ .address = dwarf_number(&attribute) / 8,
				       .size = (dwarf_number(&attribute) % 8 + (uint64_t)bits + 7) /
					       8 };
	else if (!span->size && peel(&bare) == DW_TAG_array_type)
		span->size = UINT32_MAX; /* a flexible array member */
	return true;
}

/* An empty base class has a size of 1, and shares it with a member. So the largest is taken. */
static bool child_at(Dwarf_Die *parent, uint64_t offset, Dwarf_Die *found, struct span *span,
		     Dwarf_Die *type)
{
	Dwarf_Die child, child_type;
	struct span place;

	span->size = 0;
	for (int ended = dwarf_child(parent, &child); !ended;
	     ended = dwarf_siblingof(&child, &child))
		if (place_of(&child, &place, &child_type) && span_holds(place, offset) &&
		    place.size >= span->size) {
			*found = child;
			*span = place;
			*type = child_type;
		}
	return span->size;
}

/* As with the insides of std::atomic. */
static bool is_reserved(const char *name)
{
	return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

static const char *name_of(Dwarf_Die type, const char *otherwise)
{
	Dwarf_Die bare = type;
	const char *name = has_members(peel(&bare)) ? dwarf_diename(&bare) : NULL;

	/* A struct with no tag goes by its typedef. */
	for (int depth = 0; !name && depth < MAX_TYPE_DEPTH; depth++)
		if (!(name = dwarf_diename(&type)) && !dwarf_type_of(&type, &type))
			break;
	return name ? name : otherwise;
}

bool dwarf_member_at(Dwarf_Die type, const char *name, uint64_t offset, struct member *member)
{
	bool is_named = false, is_settled = false;
	uint64_t start = 0;

	*member = (struct member){ .type = type };
	snprintf(member->name, sizeof(member->name), "%s", name_of(type, name));
	for (int depth = 0; depth < MAX_TYPE_DEPTH && has_members(peel(&type)); depth++) {
		size_t length = strlen(member->name);
		uint64_t element_size;
		struct span span;
		Dwarf_Die child;

		/* Nothing tells which member of a union is in use. */
		is_settled |= is_named && dwarf_tag(&type) == DW_TAG_union_type;
		if (dwarf_tag(&type) == DW_TAG_union_type ||
		    !child_at(&type, offset, &child, &span, &member->type))
			return is_settled;
		name = dwarf_diename(&child);
		is_settled |= is_named && name && is_reserved(name);
		start += span.address;
		if (name && !is_settled) {
			snprintf(member->name + length, sizeof(member->name) - length, ".%s", name);
			member->span = (struct span){ .address = start, .size = span.size };
			is_named = true;
		}
		type = member->type;
		offset -= span.address;
		if (peel(&type) == DW_TAG_array_type) {
			member->is_in_array = is_settled = true;
			element_size = dwarf_element_of(&member->type);
			offset %= max_u64(element_size, 1);
			type = member->type;
		}
	}
	return is_named;
}

bool dwarf_has_array(Dwarf_Die type)
{
	uint64_t size = size_of(type), offset = 0;
	struct member member;

	for (int searched = 0; offset <= size && searched < MAX_MEMBERS_SEARCHED; searched++) {
		bool found = dwarf_member_at(type, "", offset, &member);

		if (found && member.is_in_array)
			return true;
		offset = max_u64(offset + 1, found ? span_end(member.span) : 0);
	}
	return offset <= size;
}
