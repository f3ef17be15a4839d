/* SPDX-License-Identifier: MIT */
#include "query/naming/symbolizer.h"

#include "model/mappings.h"
#include "symbols/elf/demangle.h"

static struct dso *dso_of(struct symbolizer *symbolizer, struct location location)
{
	uint32_t space = location_space(location);
	struct dso **dso =
		array_extend(&symbolizer->dsos, space + 1) ? &symbolizer->dsos.items[space] : NULL;

	if (dso && !*dso)
		*dso = arena_alloc(&symbolizer->arena, sizeof(**dso));
	symbolizer->spare.failed |= !dso || !*dso;
	return dso && *dso ? *dso : &symbolizer->spare;
}

void symbolizer_offer_branch(struct symbolizer *symbolizer, struct location from,
			     struct location to)
{
	struct dso *dso = dso_of(symbolizer, from);

	if (!dso->is_open && to.object && !known_branches_are_enough(&dso->known_branches))
		dso->failed |=
			!known_branches_offer(&dso->known_branches, from, to,
					      catalog_object(symbolizer->catalog, to.object));
}

struct dso *symbolizer_dso(struct symbolizer *symbolizer, struct location location)
{
	struct dso *dso = dso_of(symbolizer, location);

	if (dso->is_open || dso == &symbolizer->spare)
		return dso;
	dso->is_run_time = location.is_run_time;
	dso->notes = symbolizer->notes;
	dso->provenance = catalog_provenance(symbolizer->catalog);
	dso->object = location.object ? catalog_object(symbolizer->catalog, location.object) : NULL;
	/*
	 * Search only if a file can match: run-time addresses, as of a kernel with no anchor,
	 * cannot be looked up in the object's file.
	 */
	if (dso->object && location.is_run_time == path_is_anonymous(dso->object->path))
		dso->search = symbolizer->search;
	dso_open(dso, dso->search ? catalog_contents(symbolizer->catalog, location.object)
				  : &(struct contents){ 0 });
	return dso;
}

struct symbolized symbolize_in(struct dso *dso, uint64_t address)
{
	return (struct symbolized){ .dso = dso,
				    .object = dso->object ? dso->object->path : NULL,
				    .has_address = true,
				    .address = address,
				    .kind = dso_address_kind(dso),
				    .symbol = dso_function(dso, address) };
}

struct symbolized symbolize(struct symbolizer *symbolizer, struct location location)
{
	struct dso *dso = symbolizer_dso(symbolizer, location);
	uint64_t address;

	if (dso_address(dso, location.offset, &address))
		return symbolize_in(dso, address);
	return (struct symbolized){ .dso = NULL,
				    .object = symbolizer_path(symbolizer, location),
				    .has_address = true,
				    .address = location.offset,
				    .kind = ADDRESS_OFFSET };
}

struct location symbolizer_function_of(struct symbolizer *symbolizer, struct location location)
{
	struct symbolized where = symbolize(symbolizer, location);

	location.offset = where.symbol
				  ? location.offset - (where.address - where.symbol->span.address)
				  : ANYWHERE;
	return location;
}

struct symbolized symbolize_group(struct symbolizer *symbolizer, struct location location)
{
	if (location.offset != ANYWHERE)
		return symbolize(symbolizer, location);
	return (struct symbolized){ .object = location.object
						      ? symbolizer_path(symbolizer, location)
						      : NULL };
}

struct source_line symbolized_line(const struct symbolized *where)
{
	return where->dso ? dso_line(where->dso, where->address) : (struct source_line){ 0 };
}

struct pebt_bytes symbolized_code(const struct symbolized *where)
{
	return where->dso ? dso_code(where->dso, where->address) : (struct pebt_bytes){ 0 };
}

enum branch_type symbolized_branch_type(const struct symbolized *source, const struct tally *tally)
{
	struct instruction instruction;

	if (tally_type(tally) || !source->dso)
		return tally_type(tally);
	return x86_decode(dso_machine(source->dso), symbolized_code(source), source->address,
			  &instruction)
		       ? instruction.type
		       : BRANCH_UNKNOWN;
}

const char *symbolizer_path(const struct symbolizer *symbolizer, struct location location)
{
	return location.object ? catalog_object(symbolizer->catalog, location.object)->path : "";
}

const char *symbolizer_name(struct symbolizer *symbolizer, const struct symbol *symbol)
{
	uint64_t key[1] = { (uintptr_t)symbol };
	uint32_t number;

	if (!symbol || !*symbol->name)
		return NULL;
	number = key_table_add(&symbolizer->named, &key);
	if (number == symbolizer->names.count &&
	    !array_append(&symbolizer->names, demangle(symbol->name, &symbolizer->arena)))
		symbolizer->arena.failed = true;
	return number < symbolizer->names.count && !symbolizer->arena.failed
		       ? symbolizer->names.items[number]
		       : symbol->name;
}

bool symbolizer_shows(struct symbolizer *symbolizer, const struct symbolized *where, uint64_t size)
{
	const struct selection *selection = symbolizer->selection;
	const char *name = selection && selection->criteria[SELECT_SYMBOL].items.count
				   ? symbolizer_name(symbolizer, where->symbol)
				   : NULL;

	return !selection ||
	       selection_on_object(selection,
				   where->object && *where->object ? where->object : NULL) &
		       selection_on_symbol(selection, name ? where->symbol->name : NULL, name) &
		       criterion_on_range(&selection->criteria[SELECT_ADDRESS], where->address,
					  where->address + size - 1) &
		       VERDICT_WANTED;
}

bool symbolizer_shows_location(struct symbolizer *symbolizer, struct location location)
{
	const struct selection *selection = symbolizer->selection;
	struct symbolized where = { .object = symbolizer_path(symbolizer, location) };

	if (selection && (selection->criteria[SELECT_SYMBOL].items.count ||
			  selection->criteria[SELECT_ADDRESS].items.count))
		where = symbolize(symbolizer, location);
	return symbolizer_shows(symbolizer, &where, 1);
}

const char *address_kind_name(enum address_kind kind)
{
	static const char *const names[] = { "link", "offset", "runtime" };

	return names[kind];
}

bool symbolizer_failed(const struct symbolizer *symbolizer)
{
	for (size_t i = 0; i < symbolizer->dsos.count; i++)
		if (symbolizer->dsos.items[i] && symbolizer->dsos.items[i]->failed)
			return true;
	return symbolizer->arena.failed || symbolizer->spare.failed;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	for (size_t i = 0; i < symbolizer->dsos.count; i++)
		if (symbolizer->dsos.items[i])
			dso_close(symbolizer->dsos.items[i]);
	dso_close(&symbolizer->spare);
	array_free(&symbolizer->dsos);
	key_table_free(&symbolizer->named);
	array_free(&symbolizer->names);
	arena_free(&symbolizer->arena);
}
