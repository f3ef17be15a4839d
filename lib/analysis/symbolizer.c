/* SPDX-License-Identifier: MIT */
#include "analysis/symbolizer.h"

#include "model/draft.h"
#include "object/demangle.h"

enum {
	MAX_WITNESSES = 1024
};

struct module {
	bool searched;
	struct binary binary;
	ARRAY(struct witness) witnesses;
};

static struct module *module_of(struct symbolizer *symbolizer, uint32_t object)
{
	struct module **module;

	if (!array_extend(&symbolizer->modules, object + 1)) {
		symbolizer->arena.failed = true;
		return NULL;
	}
	module = &symbolizer->modules.items[object];
	if (!*module)
		*module = arena_alloc(&symbolizer->arena, sizeof(**module));
	return *module;
}

bool symbolizer_wants_witness(struct symbolizer *symbolizer, uint32_t object)
{
	const struct module *module;

	if (!object || catalog_object(symbolizer->catalog, object)->build_id.size)
		return false;
	module = module_of(symbolizer, object);
	return module && module->witnesses.count < MAX_WITNESSES;
}

void symbolizer_add_witness(struct symbolizer *symbolizer, struct location from, struct location to)
{
	struct witness witness = { from.offset, to.offset, from.object == to.object };

	/* Any instruction can be interrupted. */
	if (from.is_run_time || to.is_run_time ||
	    strcmp(catalog_object(symbolizer->catalog, to.object)->path, KERNEL_PATH) == 0)
		return;
	symbolizer->arena.failed |=
		!array_append(&symbolizer->modules.items[from.object]->witnesses, witness);
}

static const struct binary *binary_of(struct symbolizer *symbolizer, struct location location)
{
	struct module *module =
		location.is_run_time ? NULL : module_of(symbolizer, location.object);

	if (module && !module->searched) {
		struct witnesses witnesses = { module->witnesses.items, module->witnesses.count };

		module->searched = true;
		symbolizer->arena.failed |= !binary_find(
			&module->binary, catalog_object(symbolizer->catalog, location.object),
			symbolizer->search, witnesses, symbolizer->notes);
	}
	return module ? &module->binary : NULL;
}

struct site symbolizer_site(struct symbolizer *symbolizer, struct location location)
{
	const struct binary *binary = binary_of(symbolizer, location);
	struct site site = { .address = location.offset,
			     .kind = location.is_run_time ? ADDRESS_RUN_TIME : ADDRESS_OFFSET };

	if (location.object)
		site.object = catalog_object(symbolizer->catalog, location.object)->path;
	if (binary && contents_address(&binary->contents, location.offset, &site.address)) {
		site.kind = ADDRESS_LINK;
		site.symbol = contents_symbol(&binary->contents, site.address);
	}
	return site;
}

bool symbolizer_instruction(struct symbolizer *symbolizer, struct location location,
			    struct instruction *instruction)
{
	const struct binary *binary = binary_of(symbolizer, location);
	uint64_t address;

	return binary && contents_address(&binary->contents, location.offset, &address) &&
	       x86_decode(binary->code.machine, elf_file_code(&binary->code, address), address,
			  instruction);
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

const char *address_kind_name(enum address_kind kind)
{
	static const char *const names[] = { "link", "offset", "runtime" };

	return names[kind];
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	for (size_t i = 0; i < symbolizer->modules.count; i++) {
		struct module *module = symbolizer->modules.items[i];

		if (module) {
			binary_close(&module->binary);
			array_free(&module->witnesses);
		}
	}
	array_free(&symbolizer->modules);
	key_table_free(&symbolizer->named);
	array_free(&symbolizer->names);
	arena_free(&symbolizer->arena);
}
