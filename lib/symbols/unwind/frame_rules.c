/* SPDX-License-Identifier: MIT */
#include "symbols/unwind/frame_rules.h"

#include <elf.h>
#include <stdlib.h>

#include "base/compiler.h"

/* Each takes some hundred bytes. */
enum {
	MAX_CACHED_RULES = 1 << 16
};

static const char *const stub_sections[] = { ".plt", ".plt.sec", ".plt.got" };

struct unwind_tables {
	struct binary binary;
	struct cfi cfi;
	struct span stubs[COUNT_OF(stub_sections)];
	bool is_read;
};

bool frame_rules_lack_file(const struct frame_rules *rules, uint32_t object)
{
	return object >= rules->objects.count || !rules->objects.items[object];
}

static struct unwind_tables *tables_of(struct frame_rules *rules, uint32_t object)
{
	if (!array_extend(&rules->objects, object + 1))
		return NULL;
	if (!rules->objects.items[object])
		rules->objects.items[object] = calloc(1, sizeof(struct unwind_tables));
	return rules->objects.items[object];
}

bool frame_rules_hold(struct frame_rules *rules, uint32_t object, struct elf_file *file)
{
	struct unwind_tables *tables = tables_of(rules, object);

	if (tables)
		tables->binary.code = *file;
	else
		elf_file_close(file);
	return tables;
}

static bool read_tables(const struct frame_rules *rules, const struct pebt_object *object,
			struct unwind_tables *tables)
{
	struct binary *binary = &tables->binary;

	tables->is_read = true;
	if (rules->search &&
	    !binary_find(binary, object, rules->search,
			 (struct evidence){ .known_branches = &(known_branch_list){ 0 },
					    .provenance = rules->provenance }))
		return false;
	if (binary->code.machine != EM_X86_64 || binary_was_overwritten(binary)) {
		binary_close(binary);
		note(rules->notes,
		     "call chains stop in %s: its file is needed to unwind them, and was not found",
		     object->path);
		return true;
	}
	binary->go = go_table_open(&binary->code);
	for (size_t i = 0; i < COUNT_OF(stub_sections); i++) {
		struct elf_section stubs = elf_file_section_data(&binary->code, stub_sections[i]);

		tables->stubs[i] =
			(struct span){ .address = stubs.address, .size = stubs.bytes.size };
	}
	return elf_file_read_segments(&binary->code, &binary->contents);
}

static bool make_rule(struct frame_rules *rules, struct location location, struct frame_rule *rule)
{
	struct unwind_tables *tables = tables_of(rules, location.object);
	uint64_t address;

	if (!tables || (!tables->is_read &&
			!read_tables(rules, writer_object(rules->writer, location.object), tables)))
		return false;
	if (!tables->binary.code.elf ||
	    !contents_address(&tables->binary.contents, location.offset, &address))
		return true;
	rule->kind = RULE_FRAME_SIZE;
	if (go_table_frame_size(&tables->binary.go, address, &rule->frame_size))
		return true;
	if (!cfi_find(&tables->cfi, &tables->binary.code, &tables->binary.debug, address,
		      &rule->cfi))
		return false;
	rule->kind = rule->cfi.frame ? RULE_CFI : RULE_FRAME_POINTER;
	for (size_t i = 0; i < COUNT_OF(tables->stubs) && !rule->cfi.frame; i++)
		if (span_holds(tables->stubs[i], address))
			rule->kind = RULE_FRAME_SIZE;
	return true;
}

static void forget_rules(struct frame_rules *rules)
{
	array_each (rule, &rules->rules)
		free(rule->cfi.frame);
	rules->rules.count = 0;
	key_table_clear(&rules->locations);
}

bool frame_rules_find(struct frame_rules *rules, struct location location, struct frame_rule *rule)
{
	const uint64_t key[] = { location.object, location.offset };
	uint32_t number;

	*rule = (struct frame_rule){ .kind = RULE_FRAME_POINTER };
	if (location.is_run_time)
		return true;
	if (rules->rules.count == MAX_CACHED_RULES)
		forget_rules(rules);
	number = key_table_add(&rules->locations, &key);
	if (number == KEY_NONE || (number >= rules->rules.count &&
				   !(array_extend(&rules->rules, number + 1) &&
				     make_rule(rules, location, &rules->rules.items[number]))))
		return false;
	*rule = rules->rules.items[number];
	return true;
}

void frame_rules_free(struct frame_rules *rules)
{
	forget_rules(rules);
	array_each (tables, &rules->objects) {
		if (!*tables)
			continue;
		cfi_close(&(*tables)->cfi);
		binary_close(&(*tables)->binary);
		free(*tables);
	}
	array_free(&rules->objects);
	array_free(&rules->rules);
	key_table_free(&rules->locations);
}
