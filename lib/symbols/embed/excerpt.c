/* SPDX-License-Identifier: MIT */
#include "symbols/embed/excerpt.h"

#include "base/sort.h"
#include "symbols/isa/x86.h"

/* Code can fall from one function into the next, through the padding between them. */
static struct code_range code_of(const struct binary *binary, struct span function)
{
	struct pebt_bytes tail = binary_code(binary, span_end(function) - 1), code;

	function.size += tail.size ? x86_padding(binary->code.machine, code_after(tail, 1)) : 0;
	code = elf_file_code(&binary->code, function);
	return (struct code_range){ .span = { .address = function.address, .size = code.size },
				    .bytes = code.data };
}

/* Neighbouring lines mostly share their file, and so they share the copy of its name. */
static void copy_file_names(struct contents *out, size_t first_line)
{
	const char *original = NULL, *copy = NULL;

	for (size_t i = first_line; i < out->lines.count; i++) {
		struct source_line *line = &out->lines.items[i];

		if (line->file != original)
			copy = arena_string(&out->arena, line->file);
		original = line->file;
		line->file = copy;
	}
}

static bool take(struct excerpt *excerpt, const struct symbol *function)
{
	struct contents *out = &excerpt->contents;
	uint32_t known = excerpt->taken.count,
		 number = key_table_add(&excerpt->taken, &function->span);
	size_t first_line = out->lines.count;
	struct code_range code = { 0 };

	if (number != known)
		return number != KEY_NONE;
	if (excerpt->level == EMBED_CODE)
		code = code_of(excerpt->binary, function->span);
	if (code.span.size)
		code.bytes = arena_copy(&out->arena, code.bytes, (size_t)code.span.size);
	if (!array_append(&out->symbols,
			  ((struct symbol){ .span = function->span,
					    .name = arena_string(&out->arena, function->name) })) ||
	    !binary_add_lines(excerpt->binary, function->span, out) ||
	    (code.span.size && !array_append(&out->code, code)))
		return false;
	copy_file_names(out, first_line);
	return !out->arena.failed;
}

/* The straight-line code from an address on. Empty if the address is in a known function. */
static struct span run_from(const struct binary *binary, uint64_t address)
{
	if (contents_symbol(&binary->contents, address))
		return (struct span){ 0 };
	return (struct span){ .address = address,
			      .size = x86_run_length(binary->code.machine,
						     binary_code(binary, address)) };
}

/* Where no symbol or unwind entry bounds a function, adjacent sampled runs of code count as one. */
static bool bound_by_samples(struct binary *binary, const struct sort_item *addresses, size_t count)
{
	struct contents found = { 0 };
	struct span *last = NULL;
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++) {
		struct span run = { 0 };

		if (!last || !span_holds(*last, addresses[i].key))
			run = run_from(binary, addresses[i].key);
		if (run.size && last && span_end(*last) == run.address) {
			last->size += run.size;
		} else if (run.size) {
			ok = array_append(&found.symbols,
					  ((struct symbol){ .span = run, .name = "" }));
			last = ok ? &found.symbols.items[found.symbols.count - 1].span : NULL;
		}
	}
	ok = ok && (!last || (array_append_all(&binary->contents.symbols, &found.symbols) &&
			      contents_sort(&binary->contents)));
	contents_free(&found);
	return ok;
}

bool excerpt_extend(struct excerpt *excerpt, u64_array *offsets)
{
	struct contents *all = &excerpt->binary->contents;
	sort_list addresses = { 0 };
	const struct symbol *previous = NULL;
	bool ok = true;

	for (size_t i = 0; ok && i < offsets->count; i++) {
		struct sort_item item = { .value = offsets->items[i] };

		if (contents_address(all, item.value, &item.key))
			ok = array_append(&addresses, item);
	}
	offsets->count = 0;
	ok = ok && sort_items(addresses.items, addresses.count) &&
	     bound_by_samples(excerpt->binary, addresses.items, addresses.count);
	for (size_t i = 0; ok && i < addresses.count; i++) {
		const struct symbol *function = contents_symbol(all, addresses.items[i].key);

		if (!function)
			offsets->items[offsets->count++] = addresses.items[i].value;
		else if (function != previous)
			ok = take(excerpt, function);
		previous = function;
	}
	array_free(&addresses);
	return ok;
}

void excerpt_free(struct excerpt *excerpt)
{
	key_table_free(&excerpt->taken);
	contents_free(&excerpt->contents);
}
