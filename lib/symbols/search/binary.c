/* SPDX-License-Identifier: MIT */
#include "symbols/search/binary.h"

#include "base/numbers.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/elf_symbols.h"

static const struct elf_file *file_with_symbols(const struct binary *binary)
{
	return binary->debug.elf ? &binary->debug : &binary->code;
}

bool binary_has_debug_information(const struct binary *binary)
{
	return elf_file_has_full_symbols(file_with_symbols(binary)) || binary_has_lines(binary) ||
	       elf_file_section(&binary->code, ".gnu_debugdata");
}

bool binary_has_lines(const struct binary *binary)
{
	return elf_file_has_lines(&binary->code) || elf_file_has_lines(&binary->debug) ||
	       elf_file_section(&binary->code, ".gopclntab");
}

bool binary_is_private(const struct binary *binary)
{
	return binary->is_private || binary->code.is_private || binary->debug.is_private;
}

bool binary_was_overwritten(const struct binary *binary)
{
	return elf_file_was_overwritten(&binary->code) || elf_file_was_overwritten(&binary->debug);
}

/* A kernel's offsets count from its anchor symbol, not from the start of the file. */
static bool read_layout(struct binary *binary, const char *anchor)
{
	struct segment whole = { .executable = true };

	if (!anchor)
		return elf_file_read_segments(&binary->code, &binary->contents);
	if (!elf_symbols_find(file_with_symbols(binary), anchor, &whole.span.address))
		return true;
	whole.span.size = ~whole.span.address;
	return array_append(&binary->contents.segments, whole);
}

/* The unwind table bounds the functions that have no symbol. */
static bool add_nameless_functions(const struct elf_file *file, struct contents *contents)
{
	struct contents nameless = { 0 };
	struct eh_frame table = eh_frame_open(file);
	struct span span;
	bool ok = true;

	while (ok && eh_frame_next(&table, &span)) {
		size_t next = spans_after(&contents->symbols, span.address);

		if (next < contents->symbols.count)
			span.size = min_u64(span.size, contents->symbols.items[next].span.address -
							       span.address);
		if (span.size && !contents_symbol(contents, span.address))
			ok = array_append(&nameless.symbols,
					  ((struct symbol){ .span = span, .name = "" }));
	}
	ok = ok && array_append_all(&contents->symbols, &nameless.symbols);
	contents_free(&nameless);
	return ok;
}

static bool read_symbols(struct binary *binary)
{
	const struct elf_file *file = file_with_symbols(binary);
	struct contents *contents = &binary->contents;

	binary->go = go_table_open(&binary->code);
	if (elf_file_has_full_symbols(file))
		return elf_symbols_read(file, contents);
	return go_table_add_symbols(&binary->go, contents) && elf_symbols_read(file, contents) &&
	       mini_debuginfo_open(&binary->code, &binary->mini_debuginfo) &&
	       elf_symbols_read(&binary->mini_debuginfo, contents);
}

bool binary_read(struct binary *binary, const struct pebt_object *object,
		 const struct contents *carried)
{
	const struct elf_file *symbols = file_with_symbols(binary);
	struct contents *contents = &binary->contents;

	if (!read_layout(binary, object->anchor))
		return false;
	if (binary->debug.elf && !contents->segments.count &&
	    !array_append_all(&contents->segments, &carried->segments))
		return false;
	if (binary->debug.elf && !contents->segments.count && !object->anchor &&
	    !debug_segments_read(&binary->debug, contents))
		return false;
	/* Without segments, nothing ties the file's addresses to the object's offsets. */
	if (!contents->segments.count)
		return !contents->arena.failed;
	contents->machine = symbols->machine;
	return read_symbols(binary) && contents_sort(contents) &&
	       elf_plt_read(&binary->code, contents) && contents_sort(contents) &&
	       add_nameless_functions(&binary->code, contents) && contents_sort(contents) &&
	       !contents->arena.failed;
}

bool binary_open_lines(struct binary *binary)
{
	return binary->units.is_open || !binary->contents.segments.count ||
	       dwarf_units_open(&binary->units,
				elf_file_has_lines(&binary->code) ? &binary->code : &binary->debug);
}

static bool add_generated_lines(const struct contents *all, struct span span, struct contents *out)
{
	struct index_range found = spans_overlapping(&all->lines, span);
	bool ok = true;

	for (; ok && found.first < found.end; found.first++) {
		struct source_line line = all->lines.items[found.first];

		line.span = span_clip(line.span, span.address, span_end(span));
		ok = !line.span.size || contents_add_line(out, line);
	}
	return ok;
}

bool binary_add_lines(struct binary *binary, struct span span, struct contents *out)
{
	if (binary->jit.loads.count)
		return add_generated_lines(&binary->contents, span, out);
	return binary_open_lines(binary) && (dwarf_units_find(&binary->units, span.address)
						     ? dwarf_lines_add(&binary->units, span, out)
						     : go_table_add_lines(&binary->go, span, out));
}

bool binary_add_scopes(struct binary *binary, struct span span, struct contents *out)
{
	return binary_open_lines(binary) && (dwarf_units_find(&binary->units, span.address)
						     ? dwarf_scopes_add(&binary->units, span, out)
						     : go_table_add_scope(&binary->go, span, out));
}

bool binary_read_variables(struct binary *binary)
{
	struct binary_data *data = &binary->data;

	if (data->is_read || !binary->contents.segments.count)
		return true;
	data->is_read = true;
	return elf_symbols_read_variables(file_with_symbols(binary), &data->all) &&
	       contents_sort(&data->all);
}

bool binary_add_variable(struct binary *binary, struct variable variable, struct contents *out)
{
	variable.name = arena_string(&out->arena, variable.name);
	return variable.name && binary_open_lines(binary) &&
	       dwarf_describe_variable(&binary->units, &variable, out) &&
	       array_append(&out->variables, variable);
}

bool binary_add_field(struct binary *binary, uint64_t address, struct contents *out)
{
	const struct symbol *function = contents_symbol(&binary->contents, address);
	move_list *moves = &binary->data.moves;

	if (!binary_open_lines(binary))
		return false;
	if (!function || !dwarf_units_find(&binary->units, address))
		return true;
	if ((!moves->count || moves->items->span.address != function->span.address) &&
	    !isa_list_moves(binary->code.machine, elf_file_code(&binary->code, function->span),
			    function->span.address, moves))
		return false;
	return dwarf_access_add(&(struct access_search){ .units = &binary->units,

							 .code = &binary->code,
							 .moves = moves },
				address, out);
}

struct pebt_bytes binary_bytes(const struct binary *binary, struct span span)
{
	struct pebt_bytes generated = contents_code(&binary->contents, span.address);

	generated.size = (size_t)min_u64(generated.size, span.size);
	return generated.size ? generated : elf_file_code(&binary->code, span);
}

struct pebt_bytes binary_code(const struct binary *binary, uint64_t address)
{
	const struct contents *contents = &binary->contents;
	const struct symbol *function = contents_symbol(contents, address);
	size_t next =
		spans_after(&contents->symbols, function ? span_end(function->span) - 1 : address);
	uint64_t end = next < contents->symbols.count ? contents->symbols.items[next].span.address
						      : UINT64_MAX;

	return binary_bytes(binary, (struct span){ .address = address, .size = end - address });
}

void binary_close(struct binary *binary)
{
	contents_free(&binary->data.all);
	array_free(&binary->data.moves);
	dwarf_units_close(&binary->units);
	elf_file_close(&binary->mini_debuginfo);
	contents_free(&binary->contents);
	jit_code_free(&binary->jit);
	elf_file_close(&binary->code);
	elf_file_close(&binary->debug);
	*binary = (struct binary){ 0 };
}
