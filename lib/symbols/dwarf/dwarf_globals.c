/* SPDX-License-Identifier: MIT */
/* The types of static variables, and so their fields. */
#include "symbols/dwarf/debug_info.h"

#include "symbols/dwarf/dwarf_tree.h"

enum {
	MAX_FIELDS_SEARCHED = 4096
};

/* 0 unless it has one fixed place. */
static uint64_t address_of(Dwarf_Die *die)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Addr address;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_tag(die) != DW_TAG_variable || !dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) != 0 || count != 1)
		return 0;
	if (ops->atom == DW_OP_addr)
		return ops->number;
	return (ops->atom == DW_OP_addrx || ops->atom == DW_OP_GNU_addr_index) &&
			       dwarf_getlocation_attr(&location, ops, &indexed) == 0 &&
			       dwarf_formaddr(&indexed, &address) == 0
		       ? address
		       : 0;
}

static bool may_define_variables(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

static bool index_unit(struct dwarf_units *units, Dwarf_Die root)
{
	struct die_walk walk = { .path = { root } };

	for (Dwarf_Die *die = die_walk_on(&walk, true); die;
	     die = die_walk_on(&walk, may_define_variables(dwarf_tag(die)))) {
		struct sort_item item = { .key = address_of(die), .value = units->globals.count };

		if (item.key < LOWEST_CODE_ADDRESS)
			continue;
		buffer_put(&units->global_dies, die, sizeof(*die));
		if (units->global_dies.failed || !array_append(&units->globals, item))
			return false;
	}
	return true;
}

static bool index_units(struct dwarf_units *units)
{
	Dwarf_Die root;

	units->has_globals = true;
	array_each (unit, &units->units)
		if (dwarf_unit_root(units, unit, &root) && !index_unit(units, root))
			return false;
	return sort_items(units->globals.items, units->globals.count);
}

bool dwarf_global_before(struct dwarf_units *units, uint64_t address, struct global_die *found)
{
	size_t after;

	*found = (struct global_die){ 0 };
	if (!units->has_globals && !index_units(units))
		return false;
	after = sort_list_from(&units->globals, saturating_add(address, 1));
	if (after) {
		struct sort_item item = units->globals.items[after - 1];

		found->address = item.key;
		memcpy(&found->die, units->global_dies.data + item.value * sizeof(Dwarf_Die),
		       sizeof(Dwarf_Die));
	}
	return true;
}

static bool add_fields(Dwarf_Die type, const char *name, struct span element, struct contents *out)
{
	struct member member;
	uint64_t offset = 0;

	for (int searched = 0; offset < element.size && searched < MAX_FIELDS_SEARCHED;
	     searched++) {
		struct field field;

		if (!dwarf_member_at(type, name, offset++, &member))
			continue;
		offset = max_u64(offset, span_end(member.span));
		field = (struct field){ .span = span_clip(element,
							  element.address + member.span.address,
							  element.address + offset),
					.name = arena_string(&out->arena, member.name),
					.offset = member.span.address };
		if (!field.name || !array_append(&out->fields, field))
			return false;
	}
	return true;
}

bool dwarf_describe_variable(struct dwarf_units *units, struct variable *variable,
			     struct contents *out)
{
	struct span element = variable->span;
	size_t earlier_fields = out->fields.count;
	struct global_die found;
	Dwarf_Die type;
	const char *name;

	if (!dwarf_global_before(units, element.address, &found))
		return false;
	if (!found.address || found.address != element.address)
		return true;
	name = dwarf_diename(&found.die);
	if (!dwarf_type_of(&found.die, &type))
		return true;
	element.size = min_u64(element.size, dwarf_element_of(&type));
	if (!add_fields(type, name ? name : variable->name, element, out))
		return false;
	if (out->fields.count > earlier_fields && element.size < variable->span.size)
		variable->stride = element.size;
	return true;
}
