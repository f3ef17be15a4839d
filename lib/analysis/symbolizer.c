/* SPDX-License-Identifier: MIT */
#include "analysis/symbolizer.h"

#include "model/mappings.h"
#include "object/demangle.h"

static struct module *module_of(struct symbolizer *symbolizer, struct location location)
{
	uint32_t space = location_space(location);
	struct module **module = array_extend(&symbolizer->modules, space + 1)
					 ? &symbolizer->modules.items[space]
					 : NULL;

	if (module && !*module)
		*module = arena_alloc(&symbolizer->arena, sizeof(**module));
	symbolizer->spare.failed |= !module || !*module;
	return module && *module ? *module : &symbolizer->spare;
}

void symbolizer_offer_witness(struct symbolizer *symbolizer, struct location from,
			      struct location to)
{
	struct module *module = module_of(symbolizer, from);

	if (!module->is_open && to.object && !witnesses_are_enough(&module->witnesses))
		module->failed |= !witnesses_offer(&module->witnesses, from, to,
						   catalog_object(symbolizer->catalog, to.object));
}

void symbolizer_offer_branches(struct symbolizer *symbolizer, const struct branch_table *table)
{
	for (size_t i = 0; i < table->tallies.count; i++) {
		struct branch branch = branch_table_branch(table, i);

		symbolizer_offer_witness(symbolizer, branch.from, branch.to);
	}
}

struct module *symbolizer_module(struct symbolizer *symbolizer, struct location location)
{
	struct module *module = module_of(symbolizer, location);

	if (module->is_open || module == &symbolizer->spare)
		return module;
	module->is_run_time = location.is_run_time;
	module->notes = symbolizer->notes;
	module->provenance = catalog_provenance(symbolizer->catalog);
	module->object =
		location.object ? catalog_object(symbolizer->catalog, location.object) : NULL;
	/*
	 * Run-time addresses in a file, such as a kernel with no anchor, fit nothing in that file.
	 */
	if (module->object && location.is_run_time == path_is_anonymous(module->object->path))
		module->search = symbolizer->search;
	module_open(module, module->search ? catalog_contents(symbolizer->catalog, location.object)
					   : &(struct contents){ 0 });
	return module;
}

struct site site_in(struct module *module, uint64_t address)
{
	return (struct site){ module,
			      module->object ? module->object->path : NULL,
			      true,
			      address,
			      module_address_kind(module),
			      module_function(module, address) };
}

struct site symbolizer_site(struct symbolizer *symbolizer, struct location location)
{
	struct module *module = symbolizer_module(symbolizer, location);
	uint64_t address;

	if (module_address(module, location.offset, &address))
		return site_in(module, address);
	return (struct site){ NULL, symbolizer_path(symbolizer, location), true, location.offset,
			      ADDRESS_OFFSET };
}

struct location symbolizer_function_of(struct symbolizer *symbolizer, struct location location)
{
	struct site site = symbolizer_site(symbolizer, location);

	location.offset = site.symbol ? location.offset - (site.address - site.symbol->span.address)
				      : ANYWHERE;
	return location;
}

struct site symbolizer_group_site(struct symbolizer *symbolizer, struct location location)
{
	if (location.offset != ANYWHERE)
		return symbolizer_site(symbolizer, location);
	return (struct site){ .object = location.object ? symbolizer_path(symbolizer, location)
							: NULL };
}

struct source_line site_line(const struct site *site)
{
	return site->module ? module_line(site->module, site->address) : (struct source_line){ 0 };
}

struct pebt_bytes site_code(const struct site *site)
{
	return site->module ? module_code(site->module, site->address) : (struct pebt_bytes){ 0 };
}

enum branch_type site_branch_type(const struct site *source, const struct tally *tally)
{
	struct instruction instruction;

	if (tally_type(tally) || !source->module)
		return tally_type(tally);
	return x86_decode(module_machine(source->module), site_code(source), source->address,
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

bool symbolizer_shows(struct symbolizer *symbolizer, const struct site *site, uint64_t size)
{
	const struct selection *selection = symbolizer->selection;
	const char *name = selection && selection->criteria[SELECT_SYMBOL].items.count
				   ? symbolizer_name(symbolizer, site->symbol)
				   : NULL;

	return !selection ||
	       selection_on_object(selection, site->object && *site->object ? site->object : NULL) &
		       selection_on_symbol(selection, name ? site->symbol->name : NULL, name) &
		       criterion_on_range(&selection->criteria[SELECT_ADDRESS], site->address,
					  site->address + size - 1) &
		       VERDICT_WANTED;
}

bool symbolizer_shows_location(struct symbolizer *symbolizer, struct location location)
{
	const struct selection *selection = symbolizer->selection;
	struct site site = { .object = symbolizer_path(symbolizer, location) };

	if (selection && (selection->criteria[SELECT_SYMBOL].items.count ||
			  selection->criteria[SELECT_ADDRESS].items.count))
		site = symbolizer_site(symbolizer, location);
	return symbolizer_shows(symbolizer, &site, 1);
}

const char *address_kind_name(enum address_kind kind)
{
	static const char *const names[] = { "link", "offset", "runtime" };

	return names[kind];
}

bool symbolizer_failed(const struct symbolizer *symbolizer)
{
	for (size_t i = 0; i < symbolizer->modules.count; i++)
		if (symbolizer->modules.items[i] && symbolizer->modules.items[i]->failed)
			return true;
	return symbolizer->arena.failed || symbolizer->spare.failed;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	for (size_t i = 0; i < symbolizer->modules.count; i++)
		if (symbolizer->modules.items[i])
			module_close(symbolizer->modules.items[i]);
	module_close(&symbolizer->spare);
	array_free(&symbolizer->modules);
	key_table_free(&symbolizer->named);
	array_free(&symbolizer->names);
	arena_free(&symbolizer->arena);
}
