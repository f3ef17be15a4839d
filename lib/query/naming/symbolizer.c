/* SPDX-License-Identifier: MIT */
#include "query/naming/symbolizer.h"

#include "base/compiler.h"
#include "model/mappings.h"
#include "symbols/names/demangle.h"

enum {
	MOST_NAMES_OFFERED = 4000
};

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

static struct jit_files jit_files_of(struct symbolizer *symbolizer,
				     const struct pebt_object *object)
{
	for (uint32_t i = 1;
	     !symbolizer->has_offered_objects && i <= symbolizer->catalog->objects.count; i++)
		jit_registry_offer(&symbolizer->jit_registry,
				   catalog_object(symbolizer->catalog, i)->path);
	symbolizer->has_offered_objects = true;
	symbolizer->arena.failed |= symbolizer->jit_registry.arena.failed;
	return jit_registry_files(&symbolizer->jit_registry, object);
}

struct dso *symbolizer_dso(struct symbolizer *symbolizer, struct location location)
{
	struct dso *dso = dso_of(symbolizer, location);

	if (dso->is_open)
		return dso;
	dso->object = location.object ? catalog_object(symbolizer->catalog, location.object) : NULL;
	if (dso == &symbolizer->spare)
		return dso;
	dso->is_run_time = location.is_run_time;
	dso->notes = symbolizer->notes;
	dso->provenance = catalog_provenance(symbolizer->catalog);
	/*
	 * Search only if a file can match: run-time addresses, as of a kernel with no anchor,
	 * cannot be looked up in the object's file.
	 */
	if (dso->object && location.is_run_time == object_is_anonymous(dso->object))
		dso->search = symbolizer->search;
	if (dso->search && location.is_run_time)
		dso->jit = jit_files_of(symbolizer, dso->object);
	if (!location.is_run_time && location.object < symbolizer->evidence->by_object.count) {
		known_branch_list *known = &symbolizer->evidence->by_object.items[location.object];

		dso->known_branches = *known;
		*known = (known_branch_list){ 0 };
	}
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
	static const struct symbol gaps[] = {
		{ .span = { .address = PEBT_CHAIN_CUT, .size = 1 }, .name = CUT_CHAIN_NAME },
		{ .span = { .address = PEBT_CHAIN_MERGED, .size = 1 },
		  .name = MERGED_CALLEES_NAME },
		/* These stand for return addresses, which are looked up by the byte before. */
		{ .span = { .address = PEBT_CHAIN_GUESS - 1, .size = 1 },
		  .name = GUESSED_CALLER_NAME },
		{ .span = { .address = PEBT_CHAIN_FOLD - 1, .size = 1 }, .name = FOLD_NAME },
	};
	struct dso *dso = symbolizer_dso(symbolizer, location);
	uint64_t address;

	for (size_t i = 0; !location.object && i < COUNT_OF(gaps); i++)
		if (location.offset == gaps[i].span.address)
			return (struct symbolized){ .address = location.offset,
						    .symbol = &gaps[i] };

	if (dso_address(dso, location.offset, &address))
		return symbolize_in(dso, address);
	return (struct symbolized){ .dso = NULL,
				    .object = symbolizer_path(symbolizer, location),
				    .has_address = true,
				    .address = location.offset,
				    .kind = ADDRESS_OFFSET };
}

uint64_t symbolized_function_start(struct symbolizer *symbolizer, const struct symbolized *where)
{
	if (!where->symbol || !where->dso)
		return where->symbol ? where->address : ANYWHERE;
	if (where->dso->is_run_time && *where->symbol->name)
		return dso_first_copy(where->dso, where->symbol,
				      symbolizer_name(symbolizer, where->symbol));
	return dso_owner(where->dso, where->symbol);
}

struct location symbolizer_function_of(struct symbolizer *symbolizer, struct location location)
{
	struct symbolized where = symbolize(symbolizer, location);
	uint64_t start = symbolized_function_start(symbolizer, &where);

	if (!where.symbol)
		location.offset = ANYWHERE;
	else if (start == where.symbol->span.address)
		location.offset -= where.address - start;
	else
		location.offset = dso_offset(where.dso, start);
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
	return tally_type(tally) ? tally_type(tally)
				 : dso_instruction(source->dso, source->address).type;
}

const char *symbolizer_path(const struct symbolizer *symbolizer, struct location location)
{
	return location.object ? catalog_object(symbolizer->catalog, location.object)->path : "";
}

const char *symbolizer_demangle(struct symbolizer *symbolizer, const char *name)
{
	const uint64_t key[] = { (uintptr_t)name };
	uint32_t number;

	if (!name)
		return NULL;
	number = key_table_add(&symbolizer->named, &key);
	if (number == symbolizer->names.count &&
	    !array_append(&symbolizer->names, demangle(name, &symbolizer->arena)))
		symbolizer->arena.failed = true;
	return number < symbolizer->names.count && !symbolizer->arena.failed
		       ? symbolizer->names.items[number]
		       : name;
}

const char *symbolizer_name(struct symbolizer *symbolizer, const struct symbol *symbol)
{
	return symbol && *symbol->name ? symbolizer_demangle(symbolizer, symbol->name) : NULL;
}

/*
 * A trace carries the functions that ran. If they are few enough to demangle at once, a label tells
 * its function from all of those, and so is the same in every table.
 */
static void offer_names(struct symbolizer *symbolizer, struct dso *dso)
{
	if (!dso || !dso->is_open || dso->has_offered_names)
		return;
	dso->has_offered_names = true;
	if (dso->embedded.symbols.count <= MOST_NAMES_OFFERED)
		array_each (symbol, &dso->embedded.symbols)
			if (strncmp(symbol->name, "_Z", 2) == 0)
				function_labels_add(&symbolizer->labels,
						    symbolizer_demangle(symbolizer, symbol->name));
}

const char *symbolizer_label(struct symbolizer *symbolizer, const char *name)
{
	if (symbolizer->keeps_whole_names || !strpbrk(name, "<(["))
		return name;
	array_each (dso, &symbolizer->dsos)
		offer_names(symbolizer, *dso);
	return function_label(&symbolizer->labels, name);
}

bool symbolizer_is_named(struct symbolizer *symbolizer, const struct symbol *symbol,
			 struct span span, const char *wanted)
{
	return pattern_means(wanted,
			     &(struct symbol){ .span = span, .name = symbol ? symbol->name : "" },
			     symbolizer_name(symbolizer, symbol));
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
		       selection_on_symbol(selection, where->symbol, name) &
		       criterion_on_range(&selection->criteria[SELECT_ADDRESS], where->address,
					  where->address + size - 1) &
		       VERDICT_WANTED;
}

bool symbolizer_shows_location(struct symbolizer *symbolizer, struct location location)
{
	const struct selection *selection = symbolizer->selection;
	struct symbolized where = { .object = symbolizer_path(symbolizer, location) };

	if (selection && selection_names_addresses(selection))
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
	return symbolizer->arena.failed || symbolizer->spare.failed || symbolizer->labels.failed;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	for (size_t i = 0; i < symbolizer->dsos.count; i++)
		if (symbolizer->dsos.items[i])
			dso_close(symbolizer->dsos.items[i]);
	dso_close(&symbolizer->spare);
	jit_registry_free(&symbolizer->jit_registry);
	array_free(&symbolizer->dsos);
	key_table_free(&symbolizer->named);
	array_free(&symbolizer->names);
	function_labels_free(&symbolizer->labels);
	arena_free(&symbolizer->arena);
}

bool symbolized_is_in(struct symbolizer *symbolizer, const struct symbolized *where,
		      const char *wanted)
{
	return !wanted ||
	       symbolizer_is_named(symbolizer, where->symbol,
				   where->symbol
					   ? where->symbol->span
					   : (struct span){ .address = where->address, .size = 1 },
				   wanted);
}
