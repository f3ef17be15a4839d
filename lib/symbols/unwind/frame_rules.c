/* SPDX-License-Identifier: MIT */
#include "symbols/unwind/frame_rules.h"

#include <stdlib.h>

#include "symbols/names/function_names.h"

/* Each takes some hundred bytes. */
enum {
	MAX_CACHED_RULES = 1 << 16
};

struct unwound_object {
	struct unwind_tables tables;
	bool is_open, was_searched_for;
};

bool frame_rules_lack_file(const struct frame_rules *rules, uint32_t object)
{
	return object >= rules->objects.count || !rules->objects.items[object];
}

static struct unwound_object *add_object(struct frame_rules *rules, uint32_t number)
{
	if (!array_extend(&rules->objects, number + 1))
		return NULL;
	if (!rules->objects.items[number])
		rules->objects.items[number] = calloc(1, sizeof(struct unwound_object));
	return rules->objects.items[number];
}

bool frame_rules_hold(struct frame_rules *rules, uint32_t object, struct elf_file *file)
{
	struct unwound_object *held = add_object(rules, object);

	if (held)
		held->tables.binary.code = *file;
	else
		elf_file_close(file);
	return held;
}

static void search_once(struct frame_rules *rules, uint32_t number)
{
	struct unwound_object *object = rules->objects.items[number];
	const struct pebt_object *named = writer_object(rules->writer, number);

	if (object->was_searched_for || !rules->search)
		return;
	object->was_searched_for = true;
	object->tables.binary.path = named->path;
	rules->failed |=
		!binary_find(&object->tables.binary, named, rules->search,
			     (struct evidence){ .known_branches = &(known_branch_list){ 0 },
						.provenance = rules->provenance });
}

/* NULL if the location is not in the code of a file that was found. */
static struct unwind_tables *tables_at(struct frame_rules *rules, struct location location,
				       uint64_t *address)
{
	struct unwound_object *object = add_object(rules, location.object);

	rules->failed |= !object;
	if (!object)
		return NULL;
	if (!object->is_open) {
		if (!object->tables.binary.code.elf)
			search_once(rules, location.object);
		object->is_open = true;
		rules->failed |= !unwind_tables_open(&object->tables);
	}
	return object->tables.binary.contents.segments.count &&
			       contents_address(&object->tables.binary.contents, location.offset,
						address)
		       ? &object->tables
		       : NULL;
}

static void make_rule(struct frame_rules *rules, struct location location, bool is_return_address,
		      struct frame_rule *rule)
{
	uint64_t address;
	struct unwind_tables *tables = tables_at(rules, location, &address);

	if (!tables)
		return;
	unwind_tables_find(tables, address, rule);
	if (rule->kind != RULE_NO_TABLE)
		return;
	/* A file that was handed over has not yet been given its debug file. */
	search_once(rules, location.object);
	rules->failed |= !unwind_tables_find_further(tables, address, is_return_address, rule);
}

static void forget_rules(struct frame_rules *rules)
{
	array_each (rule, &rules->rules)
		free(rule->cfi.frame);
	rules->rules.count = 0;
	key_table_clear(&rules->locations);
}

const struct frame_rule *frame_rules_find(struct frame_rules *rules, struct location location,
					  bool is_return_address)
{
	static const struct frame_rule generated = { .kind = RULE_GENERATED_CODE },
				       none = { .kind = RULE_NO_FILE };
	const uint64_t key[] = { pack_pair(location.object, is_return_address), location.offset };
	uint32_t number;

	if (location.is_run_time)
		return &generated;
	if (rules->rules.count == MAX_CACHED_RULES)
		forget_rules(rules);
	number = key_table_add(&rules->locations, &key);
	if (number < rules->rules.count)
		return &rules->rules.items[number];
	if (number == KEY_NONE || !array_extend(&rules->rules, number + 1)) {
		rules->failed = true;
		return &none;
	}
	make_rule(rules, location, is_return_address, &rules->rules.items[number]);
	return &rules->rules.items[number];
}

struct frame_extent frame_rules_extent(struct frame_rules *rules, struct location location,
				       bool is_return_address)
{
	const struct frame_rule *found = frame_rules_find(rules, location, is_return_address);
	const struct unwind_tables *tables;
	struct frame_rule *rule;
	uint64_t address;

	if (found->kind != RULE_CFI || found->has_extent)
		return found->extent;
	rule = &rules->rules.items[found - rules->rules.items];
	tables = tables_at(rules, location, &address);
	if (tables && tables->binary.code.elf)
		rule->extent = unwind_tables_extent(tables, address);
	rule->has_extent = true;
	return rule->extent;
}

uint64_t frame_rules_callee_before(struct frame_rules *rules, struct location location)
{
	uint64_t address;
	const struct unwind_tables *tables =
		location.is_run_time ? NULL : tables_at(rules, location, &address);

	return tables && tables->binary.code.elf ? unwind_tables_callee_before(tables, address) : 0;
}

bool frame_rules_is_python(struct frame_rules *rules, struct location location)
{
	uint64_t address;
	struct unwind_tables *tables =
		location.is_run_time ? NULL : tables_at(rules, location, &address);

	if (!tables || !tables->binary.code.elf)
		return false;
	if (!tables->was_asked_for_python)
		tables->is_python =
			elf_symbols_find(&tables->binary.code, PYTHON_INTERPRETER, &address);
	tables->was_asked_for_python = true;
	return tables->is_python;
}

enum branch_type frame_rules_call_before(struct frame_rules *rules, struct location location)
{
	uint64_t address;
	const struct unwind_tables *tables =
		location.is_run_time ? NULL : tables_at(rules, location, &address);

	return tables && tables->binary.code.elf && isa_decodes(tables->binary.code.machine)
		       ? elf_file_call_before(&tables->binary.code, address)
		       : BRANCH_INDIRECT_CALL;
}

void frame_rules_free(struct frame_rules *rules)
{
	forget_rules(rules);
	array_each (object, &rules->objects) {
		if (*object)
			unwind_tables_close(&(*object)->tables);
		free(*object);
	}
	array_free(&rules->objects);
	array_free(&rules->rules);
	key_table_free(&rules->locations);
}
