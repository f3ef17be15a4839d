/* SPDX-License-Identifier: MIT */
/* The table in which Go's runtime finds functions, lines and frames, and which stripping leaves. */
#include "symbols/elf/elf_symbols.h"

#include <gelf.h>

#include "base/compiler.h"
#include "base/numbers.h"
#include "symbols/elf/elf_file.h"

/*
 * The layouts are those of pcHeader, functab and _func in Go's runtime/symtab.go and runtime2.go.
 */
#define MAGIC_1_16 0xfffffffaU
#define MAGIC_1_18 0xfffffff0U
#define MAGIC_1_20 0xfffffff1U

enum {
	MAX_FALSE_HEADERS = 16
};

struct function {
	struct span span;
	const char *name;
	uint32_t frame_sizes, files, lines; /* offsets among the values */
	uint32_t first_file, start_line;
};

/* A walk over the runs of addresses in which a function has one value, such as a line. */
struct runs {
	struct cursor bytes;
	uint64_t start, end;
	uint32_t value;
};

/* It has no symbol in a stripped file, but it starts with these two pointers. */
struct go_module_key {
	uint64_t table, names;
	size_t word_size;
};

/* In runtime/symtab.go, since Go 1.16: after pcHeader, six slices, findfunctab, minpc and maxpc. */
enum {
	TEXT_WORD = 1 + 6 * 3 + 3
};

static uint64_t text_in_data(struct cursor words, struct go_module_key key)
{
	while (cursor_left(&words) > TEXT_WORD * key.word_size) {
		struct cursor module;

		if (cursor_le(&words, key.word_size, "table") != key.table)
			continue;
		module = words;
		if (cursor_le(&module, key.word_size, "names") != key.names)
			continue;
		cursor_items(&module, TEXT_WORD - 2, key.word_size, "other fields");
		return cursor_le(&module, key.word_size, "text");
	}
	return 0;
}

static uint64_t addend_at(Elf_Data *relocations, uint64_t address)
{
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if (relocation.r_offset == address)
			return (uint64_t)relocation.r_addend;
	return 0;
}

/* lld leaves a pointer 0 if the loader is to fill it. */
static uint64_t text_in_relocations(Elf_Data *relocations, struct go_module_key key)
{
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if ((uint64_t)relocation.r_addend == key.table)
			return addend_at(relocations, relocation.r_offset + key.word_size) ==
					       key.names
				       ? addend_at(relocations,
						   relocation.r_offset + TEXT_WORD * key.word_size)
				       : 0;
	return 0;
}

/* The address of runtime.text, or 0. An external linker puts other code before it in .text. */
static uint64_t go_module_text(const struct elf_file *file, struct go_module_key key)
{
	static const char *const data[] = { ".go.module", ".noptrdata", ".data" };
	static const char *const relocations[] = { ".rela.dyn", ".rela" };
	uint64_t text = 0;

	for (size_t i = 0; !text && i < COUNT_OF(data); i++)
		text = text_in_data(elf_file_section_data(file, data[i]).bytes, key);
	for (size_t i = 0; !text && i < COUNT_OF(relocations); i++)
		text = text_in_relocations(
			elf_getdata(elf_file_section(file, relocations[i]), NULL), key);
	return text;
}

static unsigned version_of(uint32_t magic)
{
	return magic == MAGIC_1_16 ? 16 : magic == MAGIC_1_18 ? 18 : magic == MAGIC_1_20 ? 20 : 0;
}

static bool is_word_size(size_t size)
{
	return size == sizeof(uint32_t) || size == sizeof(uint64_t);
}

/* Its magic number and its word size have been checked. */
static struct go_table table_at(const struct elf_file *file, struct cursor whole, uint64_t address)
{
	struct cursor head = whole;
	struct go_table table = { .version = version_of(cursor_u32(&head, "magic")) };
	struct cursor *parts[] = { &table.names, &table.unit_files, &table.file_names,
				   &table.values, &table.functions };
	size_t word_size;

	cursor_u16(&head, "padding");
	table.instruction_size = cursor_u8(&head, "instruction size");
	word_size = cursor_u8(&head, "pointer size");
	table.entry_size = table.version >= 18 ? sizeof(uint32_t) : (unsigned)word_size;
	table.function_count = cursor_le(&head, word_size, "functions");
	cursor_le(&head, word_size, "files");
	table.text_start = table.version >= 18 ? cursor_le(&head, word_size, "text") : 0;
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		*parts[i] = cursor_from(whole, cursor_le(&head, word_size, "offset"));
	if (!cursor_ok(&head) ||
	    table.function_count >= cursor_left(&table.functions) / 2 / table.entry_size)
		return (struct go_table){ 0 };
	/* The start of the text may be left to the loader, and since Go 1.26 it is never here. */
	if (table.version >= 18 && !table.text_start)
		table.text_start =
			go_module_text(file, (struct go_module_key){ .table = address,
								     .names = address + whole.size -
									      table.names.size,
								     .word_size = word_size });
	return table.version < 18 || table.text_start ? table : (struct go_table){ 0 };
}

static struct go_table table_within(const struct elf_file *file, const char *section_name)
{
	const struct elf_section section = elf_file_section_data(file, section_name);
	struct go_table table = { 0 };

	for (size_t offset = 0, tries = 0;
	     offset < section.bytes.size && !table.function_count && tries < MAX_FALSE_HEADERS;
	     offset += sizeof(uint32_t)) {
		struct cursor rest = cursor_from(section.bytes, offset), head = rest;

		if (!version_of(cursor_u32(&head, "magic")) || cursor_u16(&head, "padding") ||
		    !cursor_u8(&head, "instruction size") ||
		    !is_word_size(cursor_u8(&head, "pointer size")))
			continue;
		table = table_at(file, rest, section.address + offset);
		tries++;
	}
	return table;
}

/* In position-independent code, an external linker merges the table into .data.rel.ro. */
struct go_table go_table_open(const struct elf_file *file)
{
	struct go_table table = table_within(file, ".gopclntab");

	if (!table.function_count)
		table = table_within(file, ".data.rel.ro.gopclntab");
	if (!table.function_count &&
	    (elf_file_section(file, ".go.buildinfo") || elf_file_section(file, ".note.go.buildid")))
		table = table_within(file, ".data.rel.ro");
	return table;
}

/* One past the last function, it gives that function's end. */
static uint64_t start_of(const struct go_table *table, uint64_t number)
{
	struct cursor entry = cursor_from(table->functions, 2 * number * table->entry_size);

	return table->text_start + cursor_le(&entry, table->entry_size, "start");
}

static struct function function_at(const struct go_table *table, uint64_t number)
{
	struct cursor entry = cursor_from(table->functions, (2 * number + 1) * table->entry_size);
	struct cursor fields = cursor_from(table->functions,
					   cursor_le(&entry, table->entry_size, "function")),
		      name;
	struct function function = { .span = span_clip(ALL_ADDRESSES, start_of(table, number),
						       start_of(table, number + 1)) };

	cursor_le(&fields, table->entry_size, "start");
	name = cursor_from(table->names, cursor_u32(&fields, "name"));
	function.name = cursor_string(&name, "name");
	cursor_u64(&fields, "arguments and deferred calls");
	function.frame_sizes = cursor_u32(&fields, "frame sizes");
	function.files = cursor_u32(&fields, "files");
	function.lines = cursor_u32(&fields, "lines");
	cursor_u32(&fields, "other tables");
	function.first_file = cursor_u32(&fields, "first file");
	function.start_line = table->version >= 20 ? cursor_u32(&fields, "start line") : 0;
	return function;
}

static bool find_function(const struct go_table *table, uint64_t address, struct function *function)
{
	uint64_t low = 0, high = table->function_count;

	if (!high)
		return false;
	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		if (start_of(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	*function = function_at(table, low);
	return span_holds(function->span, address);
}

static struct runs runs_of(const struct go_table *table, const struct function *function,
			   uint32_t offset)
{
	return (struct runs){ .bytes = offset ? cursor_from(table->values, offset)
					      : cursor_over(NULL, 0),
			      .end = function->span.address,
			      .value = UINT32_MAX };
}

/* Moves on to the run that holds the address. False if the runs end before it. */
static bool runs_reach(struct runs *runs, const struct go_table *table, uint64_t address)
{
	while (runs->end <= address) {
		uint64_t change = cursor_varint(&runs->bytes, "value");

		if (!cursor_ok(&runs->bytes) || (!change && runs->start))
			return false;
		runs->value += (uint32_t)unzigzag(change);
		runs->start = runs->end;
		runs->end += cursor_varint(&runs->bytes, "length") * table->instruction_size;
	}
	return true;
}

bool go_table_add_symbols(const struct go_table *table, struct contents *out)
{
	for (uint64_t number = 0; number < table->function_count; number++) {
		struct function function = function_at(table, number);

		if (function.span.size &&
		    !array_append(&out->symbols, ((struct symbol){ .span = function.span,
								   .name = function.name })))
			return false;
	}
	return true;
}

static const char *file_name(const struct go_table *table, uint64_t number)
{
	struct cursor entry = cursor_from(table->unit_files, number * sizeof(uint32_t));
	struct cursor name = cursor_from(table->file_names, cursor_u32(&entry, "file"));

	return cursor_ok(&entry) ? cursor_string(&name, "file") : "";
}

bool go_table_add_lines(const struct go_table *table, struct span span, struct contents *out)
{
	struct function function;
	struct runs files, lines;

	if (!find_function(table, span.address, &function))
		return true;
	files = runs_of(table, &function, function.files);
	lines = runs_of(table, &function, function.lines);
	for (uint64_t address = span.address;
	     address < span_end(span) && runs_reach(&files, table, address) &&
	     runs_reach(&lines, table, address);
	     address = min_u64(files.end, lines.end)) {
		struct source_line line = {
			.span = span_clip(span, address, min_u64(files.end, lines.end)),
			.file = file_name(table, (uint64_t)function.first_file + files.value),
			.line = lines.value
		};

		if (*line.file && (int32_t)line.line > 0 && !contents_add_line(out, line))
			return false;
	}
	return true;
}

bool go_table_add_scope(const struct go_table *table, struct span span, struct contents *out)
{
	struct function function;

	return !find_function(table, span.address, &function) || !function.start_line ||
	       array_append(&out->scopes, ((struct scope){ .span = span,
							   .name = "",
							   .call_file = "",
							   .start_line = function.start_line }));
}

bool go_table_frame_size(const struct go_table *table, uint64_t address, uint64_t *size)
{
	struct function function;
	struct runs sizes;

	if (!find_function(table, address, &function))
		return false;
	sizes = runs_of(table, &function, function.frame_sizes);
	if (!runs_reach(&sizes, table, address))
		return false;
	*size = sizes.value;
	return true;
}
