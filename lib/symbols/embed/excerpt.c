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

/* Many rows have one name, and so they share its copy. */
static void copy_name(struct excerpt *excerpt, const char **name)
{
	struct arena *arena = &excerpt->contents.arena;
	const uint64_t key[] = { (uintptr_t)*name };
	uint32_t number = key_table_add(&excerpt->originals, &key);

	if (number == excerpt->copies.count)
		arena->failed |= !array_append(&excerpt->copies, arena_string(arena, *name));
	arena->failed |= number == KEY_NONE;
	*name = arena->failed ? "" : excerpt->copies.items[number];
}

static bool take_source(struct excerpt *excerpt, struct span function)
{
	struct contents *out = &excerpt->contents;
	size_t first_line = out->lines.count, first_scope = out->scopes.count;

	if (!binary_add_lines(excerpt->binary, function, out) ||
	    !binary_add_scopes(excerpt->binary, function, out))
		return false;
	for (size_t i = first_line; i < out->lines.count; i++)
		copy_name(excerpt, &out->lines.items[i].file);
	for (size_t i = first_scope; i < out->scopes.count; i++) {
		copy_name(excerpt, &out->scopes.items[i].name);
		copy_name(excerpt, &out->scopes.items[i].call_file);
	}
	return true;
}

static bool take(struct excerpt *excerpt, const struct symbol *function)
{
	struct contents *out = &excerpt->contents;
	uint32_t known = excerpt->taken.count,
		 number = key_table_add(&excerpt->taken, &function->span);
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
	    !take_source(excerpt, function->span) ||
	    (code.span.size && !array_append(&out->code, code)))
		return false;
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

bool excerpt_extend(struct excerpt *excerpt, u64_array *offsets, enum offset_kind kind)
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
	offsets->count = excerpt->copies.count = 0;
	key_table_clear(&excerpt->originals);
	ok = ok && sort_items(addresses.items, addresses.count) &&
	     (kind == OFFSETS_WITHIN_CALLS ||
	      bound_by_samples(excerpt->binary, addresses.items, addresses.count));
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
	key_table_free(&excerpt->originals);
	array_free(&excerpt->copies);
	contents_free(&excerpt->contents);
}
