/* SPDX-License-Identifier: MIT */
#include "analysis/module.h"

#include <string.h>

static void search(struct module *module)
{
	if (!module->searched && module->search)
		module->failed |=
			!binary_find(&module->binary, module->object, module->search,
				     (struct evidence){ module->embedded.file_hash,
							&module->witnesses, module->provenance });
	module->searched = true;
}

static struct binary *read_files(struct module *module)
{
	search(module);
	if (!module->was_read && module->search)
		module->failed |= !binary_read(&module->binary, module->object, &module->embedded);
	module->was_read = true;
	return &module->binary;
}

/* For the names and lines that the trace's maker may not have had. Stripped files stay unread. */
static struct binary *debug_files(struct module *module)
{
	const struct search_path *given = module->search;

	/*
	 * Without a build-id every candidate must be hashed, which is worth it only when asked for.
	 */
	if (!module->searched && given &&
	    (module->object->build_id.size || given->binary_count || given->sysroot)) {
		search(module);
		if (binary_has_debug_information(&module->binary))
			read_files(module);
	}
	return &module->binary;
}

/* Why a file is not used matters only once the result is the poorer for it. */
static struct binary *needed_files(struct module *module)
{
	if (read_files(module)->remark && !module->remarked)
		note(module->notes, "%s", module->binary.remark);
	module->remarked = true;
	return &module->binary;
}

void module_open(struct module *module, struct contents *embedded)
{
	module->is_open = true;
	module->failed |=
		!contents_absorb(&module->embedded, embedded) || !contents_sort(&module->embedded);
	if (contents_is_empty(&module->embedded))
		needed_files(module);
	/*
	 * A kernel's own list of symbols gives way to its image, which has link addresses and code.
	 */
	if (!module->embedded.segments.count && !module->is_run_time &&
	    read_files(module)->contents.segments.count)
		contents_free(&module->embedded);
}

const struct contents *module_layout(const struct module *module)
{
	return contents_is_empty(&module->embedded) ? &module->binary.contents : &module->embedded;
}

bool module_address(const struct module *module, uint64_t offset, uint64_t *address)
{
	return contents_address(module_layout(module), offset, address);
}

enum address_kind module_address_kind(const struct module *module)
{
	if (module->is_run_time)
		return ADDRESS_RUN_TIME;
	return module_layout(module)->segments.count ? ADDRESS_LINK : ADDRESS_OFFSET;
}

const struct contents *module_file_contents(struct module *module)
{
	return &needed_files(module)->contents;
}

const struct symbol *module_function(struct module *module, uint64_t address)
{
	const struct symbol *embedded = contents_symbol(&module->embedded, address), *found;

	if (embedded && *embedded->name)
		return embedded;
	found = contents_symbol(&(embedded ? debug_files : needed_files)(module)->contents,
				address);
	/* A kernel's own list has offsets, which say nothing about link addresses. */
	if (module->embedded.segments.count && !module->binary.contents.segments.count)
		found = NULL;
	return found && (*found->name || !embedded) ? found : embedded;
}

struct source_line module_line(struct module *module, uint64_t address)
{
	const struct source_line *embedded = spans_find(&module->embedded.lines, address);

	if (embedded)
		return *embedded;
	module->scratch.lines.count = 0;
	module->failed |= !binary_add_lines(debug_files(module), (struct span){ address, 1 },
					    &module->scratch);
	return module->scratch.lines.count ? module->scratch.lines.items[0]
					   : (struct source_line){ 0 };
}

uint32_t module_machine(const struct module *module)
{
	return module_layout(module)->machine;
}

struct pebt_bytes module_code(struct module *module, uint64_t address)
{
	struct pebt_bytes code = contents_code(&module->embedded, address);

	if (!x86_decodes(module_machine(module)))
		return (struct pebt_bytes){ 0 };
	return code.size ? code : binary_code(needed_files(module), address);
}

bool module_is_kernel(const struct module *module)
{
	const char *path = module->object ? module->object->path : "";

	return !path_is_anonymous(path) && strcmp(path, VDSO_PATH) != 0 &&
	       strcmp(path, "[vsyscall]") != 0 && module_is_patched(module);
}

bool module_is_patched(const struct module *module)
{
	return module->object && (module->object->anchor || *module->object->path == '[' ||
				  strstr(path_file_name(module->object->path), ".ko"));
}

void module_close(struct module *module)
{
	array_free(&module->witnesses);
	contents_free(&module->embedded);
	contents_free(&module->scratch);
	binary_close(&module->binary);
}
