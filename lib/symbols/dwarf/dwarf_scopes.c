/* SPDX-License-Identifier: MIT */
/* Which functions were inlined where, from DWARF's tree of entries. */
#include "symbols/dwarf/debug_info.h"

#include "base/words.h"
#include "symbols/dwarf/dwarf_tree.h"

/* libdw's header lacks it. */
enum {
	AT_GNU_DISCRIMINATOR = 0x2136
};

static const char *name_of(Dwarf_Die *die)
{
	static const unsigned kinds[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	const char *name = NULL;
	Dwarf_Attribute attribute;

	for (size_t i = 0; !name && i < COUNT_OF(kinds); i++)
		name = dwarf_formstring(dwarf_attr_integrate(die, kinds[i], &attribute));
	return name ? name : "";
}

static struct scope describe(Dwarf_Die *die, Dwarf_Files *files, uint32_t depth)
{
	struct scope scope = { .name = depth ? name_of(die) : "", .depth = depth };
	Dwarf_Attribute attribute;

	scope.start_line =
		(uint32_t)dwarf_number(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute));
	scope.call_line = (uint32_t)dwarf_number(dwarf_attr(die, DW_AT_call_line, &attribute));
	scope.call_discriminator =
		(uint32_t)dwarf_number(dwarf_attr(die, AT_GNU_DISCRIMINATOR, &attribute));
	if (scope.call_line && files && dwarf_attr(die, DW_AT_call_file, &attribute))
		scope.call_file = dwarf_filesrc(files, dwarf_number(&attribute), NULL, NULL);
	if (!scope.call_file)
		scope.call_file = "";
	return scope;
}

static bool add_ranges(Dwarf_Die *die, struct scope scope, struct span within, struct contents *out)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		scope.span = span_clip(within, start, end);
		if (scope.span.size && !array_append(&out->scopes, scope))
			return false;
	}
	return true;
}

static bool add_function(Dwarf_Die function, Dwarf_Files *files, struct span span,
			 struct contents *out)
{
	struct die_walk walk = { .path = { function } };
	uint32_t depths[MAX_NESTING] = { 0 };
	bool ok = add_ranges(&function, describe(&function, files, 0), span, out), enters = true;

	for (Dwarf_Die *die; ok && (die = die_walk_on(&walk, enters));) {
		bool is_call = dwarf_tag(die) == DW_TAG_inlined_subroutine;
		uint32_t depth = depths[walk.level] = depths[walk.level - 1] + is_call;

		enters = (is_call || dwarf_tag(die) == DW_TAG_lexical_block) &&
			 depth < MAX_SCOPE_DEPTH;
		if (is_call)
			ok = add_ranges(die, describe(die, files, depth), span, out);
	}
	return ok;
}

bool dwarf_scopes_add(const struct dwarf_units *units, struct span span, struct contents *out)
{
	struct dwarf_unit *unit = dwarf_units_find(units, span.address);
	Dwarf_Files *files = NULL;
	Dwarf_Die root, function;
	size_t first;

	if (!unit || !dwarf_unit_root(units, unit, &root))
		return true;
	if (!dwarf_unit_index(unit, root))
		return false;
	dwarf_getsrcfiles(&root, &files, NULL);
	first = spans_after(&unit->functions, span.address);
	for (size_t i = first - (first > 0);
	     i < unit->functions.count && unit->functions.items[i].span.address < span_end(span);
	     i++) {
		const struct die_range *range = &unit->functions.items[i];
		struct span part = span_clip(span, range->span.address, span_end(range->span));

		if (part.size && dwarf_offdie(dwarf_cu_getdwarf(root.cu), range->die, &function) &&
		    !add_function(function, files, part, out))
			return false;
	}
	return true;
}

const char *dwarf_linkage_name(const struct dwarf_units *units, uint64_t address)
{
	Dwarf_Attribute attribute;
	Dwarf_Die function;
	bool failed = false;

	if (!dwarf_function_at(units, address, &function, &failed))
		return NULL;
	return dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &attribute));
}

/* GCC calls itself such as "GNU C17 12.2.0 -O2". */
unsigned dwarf_gcc_version(const struct dwarf_units *units, uint64_t address)
{
	const struct dwarf_unit *unit = dwarf_units_find(units, address);
	Dwarf_Attribute attribute;
	struct word producer, version;
	uint64_t major;
	Dwarf_Die root;

	if (!unit || !dwarf_unit_root(units, unit, &root))
		return 0;
	producer = word_of(dwarf_formstring(dwarf_attr(&root, DW_AT_producer, &attribute)));
	if (!word_is(word_next(&producer), "GNU") || word_is(word_next(&producer), "AS"))
		return 0;
	version = word_next(&producer);
	return word_to_number(word_split(&version, '.'), &major) ? (unsigned)major : 0;
}
