/* SPDX-License-Identifier: MIT */
#include "query/naming/dso.h"

#include "base/hash.h"
#include "model/object_list.h"
#include "symbols/names/demangle.h"
#include "symbols/names/function_names.h"
#include <string.h>

static void search(struct dso *dso)
{
	if (!dso->searched && dso->search)
		dso->failed |=
			!binary_find(&dso->binary, dso->object, dso->search,
				     (struct evidence){ .file_hash = dso->embedded.file_hash,
							.known_branches = &dso->known_branches,
							.provenance = dso->provenance,
							.jit = dso->jit });
	dso->searched = true;
}

static struct binary *read_files(struct dso *dso)
{
	search(dso);
	if (!dso->was_read && dso->search)
		dso->failed |= !binary_read(&dso->binary, dso->object, &dso->embedded);
	dso->was_read = true;
	return &dso->binary;
}

static bool is_given_paths(const struct dso *dso)
{
	return dso->search->binary_count || dso->search->sysroot;
}

/*
 * Reads the files only if they have debug information, for names and lines that the trace may lack.
 * Stripped files stay unread.
 */
static struct binary *debug_files(struct dso *dso)
{
	/* Without a build-id each candidate is hashed, so search only if the user gave paths. */
	if (!dso->searched && dso->search && (dso->object->build_id.size || is_given_paths(dso))) {
		search(dso);
		if (binary_has_debug_information(&dso->binary))
			read_files(dso);
	}
	return &dso->binary;
}

/*
 * Reads the files for something that the trace lacks. Only then is the user told why a file was
 * rejected.
 */
static struct binary *needed_files(struct dso *dso)
{
	if (read_files(dso)->remark && !dso->remarked)
		note(dso->notes, "%s", dso->binary.remark);
	dso->remarked = true;
	return &dso->binary;
}

/* A redacted trace has only the files that the user named, to see what its pseudonyms hide. */
static void restore_names(struct dso *dso)
{
	const struct binary *binary = read_files(dso);
	struct contents *embedded = &dso->embedded;

	if (!binary->contents.segments.count || !embedded->segments.count)
		return;
	array_each (symbol, &embedded->symbols) {
		const struct symbol *real =
			contents_symbol(&binary->contents, symbol->span.address);

		if (!real || !*real->name)
			continue;
		dso->has_restored_names |= *symbol->name && strcmp(symbol->name, real->name) != 0;
		symbol->name = real->name;
	}
	if (binary_has_debug_information(binary))
		embedded->variables.count = 0;
	if (binary_has_lines(binary))
		embedded->lines.count = embedded->scopes.count = embedded->fields.count = 0;
}

void dso_open(struct dso *dso, struct contents *embedded)
{
	dso->is_open = true;
	dso->failed |= !contents_absorb(&dso->embedded, embedded) || !contents_sort(&dso->embedded);
	if (dso->search)
		search_path_match(dso->search, dso->object, dso->embedded.file_hash);
	if (dso->search && dso->provenance.origin == ORIGIN_REDACTED && is_given_paths(dso))
		restore_names(dso);
	if (contents_is_empty(&dso->embedded))
		needed_files(dso);
	/* Prefer a kernel's image, with link addresses and code, to its embedded symbol list. */
	if (!dso->embedded.segments.count && !dso->is_run_time &&
	    read_files(dso)->contents.segments.count)
		contents_free(&dso->embedded);
}

const struct contents *dso_layout(const struct dso *dso)
{
	return contents_is_empty(&dso->embedded) ? &dso->binary.contents : &dso->embedded;
}

bool dso_address(const struct dso *dso, uint64_t offset, uint64_t *address)
{
	return contents_address(dso_layout(dso), offset, address);
}

enum address_kind dso_address_kind(const struct dso *dso)
{
	if (dso->is_run_time)
		return ADDRESS_RUN_TIME;
	return dso_layout(dso)->segments.count ? ADDRESS_LINK : ADDRESS_OFFSET;
}

const struct contents *dso_file_contents(struct dso *dso)
{
	return &needed_files(dso)->contents;
}

const struct symbol *dso_function(struct dso *dso, uint64_t address)
{
	const struct symbol *embedded = contents_symbol(&dso->embedded, address), *found;

	if (embedded && *embedded->name)
		return embedded;
	found = contents_symbol(&(embedded ? debug_files : needed_files)(dso)->contents, address);
	/* A kernel's symbol list has offsets, so a link address cannot be looked up in it. */
	if (dso->embedded.segments.count && !dso->binary.contents.segments.count)
		found = NULL;
	return found && (*found->name || !embedded) ? found : embedded;
}

struct source_line dso_line(struct dso *dso, uint64_t address)
{
	const struct source_line *embedded = spans_find(&dso->embedded.lines, address);

	if (embedded)
		return *embedded;
	dso->scratch.lines.count = 0;
	dso->failed |= !binary_add_lines(
		debug_files(dso), (struct span){ .address = address, .size = 1 }, &dso->scratch);
	return dso->scratch.lines.count ? dso->scratch.lines.items[0] : (struct source_line){ 0 };
}

const struct contents *dso_scopes(struct dso *dso, uint64_t address)
{
	bool is_embedded = spans_find(&dso->embedded.lines, address) ||
			   contents_scope(&dso->embedded, 0, address);
	const struct symbol *function =
		is_embedded || dso->is_run_time
			? NULL
			: contents_symbol(&debug_files(dso)->contents, address);
	uint32_t known = dso->scoped_functions.count,
		 number = function ? key_table_add(&dso->scoped_functions, &function->span) : 0;

	dso->failed |= function && (number == KEY_NONE || !array_extend(&dso->scopes, number + 1));
	if (!function || dso->failed)
		return &dso->embedded;
	if (number == known)
		dso->failed = !binary_add_scopes(&dso->binary, function->span,
						 &dso->scopes.items[number]) ||
			      !contents_sort(&dso->scopes.items[number]);
	return &dso->scopes.items[number];
}

/* What the files tell of a variable, or else of the instruction at an address. */
static const struct contents *describe(struct dso *dso, const struct variable *variable,
				       uint64_t address)
{
	const struct span key = variable ? variable->span : (struct span){ .address = address };
	uint32_t known = dso->described.count, number = key_table_add(&dso->described, &key);
	struct contents *out;

	dso->failed |= number == KEY_NONE || !array_extend(&dso->descriptions, number + 1);
	if (dso->failed)
		return &dso->embedded;
	out = &dso->descriptions.items[number];
	if (number == known)
		dso->failed = variable ? !binary_add_variable(&dso->binary, *variable, out)
				       : !binary_add_field(&dso->binary, address, out);
	return out;
}

const struct variable *dso_variable(struct dso *dso, uint64_t address, const struct field **field)
{
	const struct variable *variable = spans_find(&dso->embedded.variables, address), *in_files;
	const struct contents *contents;

	*field = variable ? contents_field(&dso->embedded, address) : NULL;
	if (*field)
		return variable;
	dso->failed |= !binary_read_variables(debug_files(dso));
	in_files = spans_find(&dso->binary.data.all.variables, address);
	if (!in_files)
		return variable;
	contents = describe(dso, in_files, address);
	*field = contents_field(contents, address);
	return variable ? variable : in_files;
}

const struct field *dso_accessed_field(struct dso *dso, uint64_t address)
{
	const struct field *embedded = contents_field(&dso->embedded, address);

	if (embedded || dso->is_run_time || !debug_files(dso)->contents.segments.count)
		return embedded;
	return contents_field(describe(dso, NULL, address), address);
}

/* Generated code goes by its demangled name. */
static void list_namesakes(struct dso *dso)
{
	const struct contents *layout = dso_layout(dso);
	struct arena scratch = { 0 };

	dso->failed |= !array_resize(&dso->next_namesakes, layout->symbols.count);
	for (size_t i = layout->symbols.count; !dso->failed && i-- > 0;) {
		const char *name = layout->symbols.items[i].name;
		uint32_t number = string_table_add(
			&dso->names, dso->is_run_time ? demangle(name, &scratch) : name);

		dso->failed =
			number == KEY_NONE || !array_extend(&dso->first_namesakes, number + 1);
		if (dso->failed)
			break;
		dso->next_namesakes.items[i] = dso->first_namesakes.items[number];
		dso->first_namesakes.items[number] = (uint32_t)i + 1;
	}
	dso->failed |= scratch.failed;
	arena_free(&scratch);
}

/* The index of the lowest symbol with a name, plus 1; or 0. */
static uint32_t first_named(struct dso *dso, const char *name)
{
	uint32_t number;

	if (!dso->names.strings.count && !dso->failed)
		list_namesakes(dso);
	number = string_table_find(&dso->names, name);
	return number < dso->first_namesakes.count ? dso->first_namesakes.items[number] : 0;
}

uint64_t dso_first_copy(struct dso *dso, const struct symbol *symbol, const char *name)
{
	uint32_t first = first_named(dso, name);

	return (first ? &dso_layout(dso)->symbols.items[first - 1] : symbol)->span.address;
}

static bool jumps_into(struct dso *dso, struct span function, struct span part)
{
	for (struct code_walk walk = dso_walk(dso, function); code_walk_next(&walk);)
		if (walk.instruction.is_direct && span_holds(part, walk.instruction.target))
			return true;
	return false;
}

static uint64_t find_owner(struct dso *dso, const struct symbol *part, size_t name_length)
{
	char *name = strndup(part->name, name_length);
	uint32_t first = name ? first_named(dso, name) : 0;

	dso->failed |= !name;
	free(name);
	for (uint32_t next = first; next; next = dso->next_namesakes.items[next - 1]) {
		struct span function = dso_layout(dso)->symbols.items[next - 1].span;

		if (!dso->next_namesakes.items[first - 1] || jumps_into(dso, function, part->span))
			return function.address;
	}
	return part->span.address;
}

uint64_t dso_owner(struct dso *dso, const struct symbol *symbol)
{
	const char *suffix = symbol == dso->last_whole ? NULL : strstr(symbol->name, ".cold");
	uint32_t number;

	if (!suffix || symbol_base_length(symbol->name) > (size_t)(suffix - symbol->name)) {
		dso->last_whole = symbol;
		return symbol->span.address;
	}
	number = key_table_add(&dso->cold_parts, &symbol->span.address);
	if (number == dso->owners.count) {
		uint64_t owner = find_owner(dso, symbol, (size_t)(suffix - symbol->name));

		dso->failed |= !array_append(&dso->owners, owner);
	}
	dso->failed |= number == KEY_NONE;
	return dso->failed ? symbol->span.address : dso->owners.items[number];
}

uint64_t dso_offset(const struct dso *dso, uint64_t address)
{
	const struct segment *segment = spans_find(&dso_layout(dso)->segments, address);

	return segment ? address - segment->span.address + segment->offset : address;
}

uint64_t dso_build(const struct dso *dso)
{
	struct pebt_bytes id = build_id_without_padding(dso->object ? dso->object->build_id
								    : (struct pebt_bytes){ 0 });

	return id.size ? hash_bytes(0, id.data, id.size) : dso_layout(dso)->file_hash;
}

uint32_t dso_machine(const struct dso *dso)
{
	return dso_layout(dso)->machine;
}

struct pebt_bytes dso_code(struct dso *dso, uint64_t address)
{
	struct pebt_bytes code = contents_code(&dso->embedded, address);

	if (!isa_decodes(dso_machine(dso)))
		return (struct pebt_bytes){ 0 };
	return code.size ? code : binary_code(needed_files(dso), address);
}

struct code_walk dso_walk(struct dso *dso, struct span span)
{
	return dso ? code_walk_start(dso_machine(dso), dso_code(dso, span.address), span)
		   : (struct code_walk){ 0 };
}

struct instruction dso_instruction(struct dso *dso, uint64_t address)
{
	return dso ? isa_decode(dso_machine(dso), dso_code(dso, address), address)
		   : (struct instruction){ 0 };
}

bool dso_is_kernel(const struct dso *dso)
{
	const char *path = dso_path(dso);

	if (dso->object && object_is_anonymous(dso->object))
		return strcmp(path, KERNEL_PATH) == 0 || strstr(path_file_name(path), ".ko") ||
		       strstr(path_file_name(path), "vmlinux");

	return strcmp(path, VDSO_PATH) != 0 && strcmp(path, "[vsyscall]") != 0 &&
	       dso_is_patched(dso);
}

bool dso_is_patched(const struct dso *dso)
{
	return dso->object && (dso->object->anchor || *dso->object->path == '[' ||
			       strstr(path_file_name(dso->object->path), ".ko"));
}

void dso_close(struct dso *dso)
{
	array_free(&dso->known_branches);
	contents_free(&dso->embedded);
	contents_free(&dso->scratch);
	array_each (scopes, &dso->scopes)
		contents_free(scopes);
	array_free(&dso->scopes);
	key_table_free(&dso->scoped_functions);
	array_each (description, &dso->descriptions)
		contents_free(description);
	array_free(&dso->descriptions);
	key_table_free(&dso->described);
	string_table_free(&dso->names);
	array_free(&dso->first_namesakes);
	array_free(&dso->next_namesakes);
	key_table_free(&dso->cold_parts);
	array_free(&dso->owners);
	binary_close(&dso->binary);
}
