/* SPDX-License-Identifier: MIT */
#include "symbols/dwarf/dwarf_globals.h"

#ifdef HAVE_LIBDW
#include "symbols/dwarf/dwarf_members.h"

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

static bool index_unit(struct dwarf_globals *globals, Dwarf_Die root)
{
	struct die_walk walk = { .path = { root } };

	for (Dwarf_Die *die = die_walk_on(&walk, true); die;
	     die = die_walk_on(&walk, may_define_variables(dwarf_tag(die)))) {
		struct sort_item item = { .key = address_of(die),
					  .value = globals->by_address.count };

		if (item.key < LOWEST_CODE_ADDRESS)
			continue;
		buffer_put(&globals->dies, die, sizeof(*die));
		if (globals->dies.failed || !array_append(&globals->by_address, item))
			return false;
	}
	return true;
}

static bool index_units(struct dwarf_globals *globals, const struct dwarf_units *units)
{
	Dwarf_Die root;

	globals->is_indexed = true;
	array_each (unit, &units->units)
		if (dwarf_unit_root(units, unit, &root) && !index_unit(globals, root))
			return false;
	return sort_items(globals->by_address.items, globals->by_address.count);
}

bool dwarf_globals_find(struct dwarf_globals *globals, const struct dwarf_units *units,
			uint64_t address, struct global_die *found)
{
	size_t after;

	*found = (struct global_die){ 0 };
	if (!globals->is_indexed && !index_units(globals, units))
		return false;
	after = sort_list_from(&globals->by_address, saturating_add(address, 1));
	if (after) {
		struct sort_item item = globals->by_address.items[after - 1];

		*found = (struct global_die){ .die = globals->dies.data +
						     item.value * sizeof(Dwarf_Die),
					      .address = item.key };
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

bool dwarf_globals_describe(struct dwarf_globals *globals, const struct dwarf_units *units,
			    struct variable *variable, struct contents *out)
{
	struct span element = variable->span;
	size_t earlier_fields = out->fields.count;
	struct global_die found;
	Dwarf_Die die, type;
	const char *name;

	if (!dwarf_globals_find(globals, units, element.address, &found))
		return false;
	if (!found.die || found.address != element.address)
		return true;
	memcpy(&die, found.die, sizeof(die));
	name = dwarf_diename(&die);
	if (!dwarf_type_of(&die, &type))
		return true;
	element.size = min_u64(element.size, dwarf_element_of(&type));
	if (!add_fields(type, name ? name : variable->name, element, out))
		return false;
	if (out->fields.count > earlier_fields && element.size < variable->span.size)
		variable->stride = element.size;
	return true;
}
#else
bool dwarf_globals_describe(struct dwarf_globals *globals, const struct dwarf_units *units,
			    struct variable *variable, struct contents *out)
{
	(void)globals, (void)units, (void)variable, (void)out;
	return true;
}
#endif

void dwarf_globals_free(struct dwarf_globals *globals)
{
	array_free(&globals->by_address);
	buffer_free(&globals->dies);
}
