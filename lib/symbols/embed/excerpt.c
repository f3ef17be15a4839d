/* SPDX-License-Identifier: MIT */
#include "symbols/embed/excerpt.h"

#include "base/sort.h"
#include "symbols/isa/isa.h"

/* Code can fall from one function into the next, through the padding between them. */
static struct code_range code_of(const struct binary *binary, struct span function)
{
	struct pebt_bytes tail = binary_code(binary, span_end(function) - 1), code;

	function.size += tail.size ? isa_padding(binary->code.machine, code_after(tail, 1)) : 0;
	code = binary_bytes(binary, function);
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

/* The places in one function that are wanted, in ascending order. */
struct places {
	const struct symbol *function;
	sort_list addresses; /* borrowed; none for all of it */
};

/* Tables show a function's first line. */
static bool has_place(struct span span, struct places places)
{
	size_t next = sort_list_from(&places.addresses, span.address);

	return !places.addresses.count || span_holds(span, places.function->span.address) ||
	       (next < places.addresses.count &&
		span_holds(span, places.addresses.items[next].key));
}

static bool take_source(struct excerpt *excerpt, struct places places)
{
	struct contents *out = &excerpt->contents, all = { 0 };
	bool ok = binary_add_lines(excerpt->binary, places.function->span, &all) &&
		  binary_add_scopes(excerpt->binary, places.function->span, &all);

	array_each (line, &all.lines) {
		if (!has_place(line->span, places))
			continue;
		copy_name(excerpt, &line->file);
		ok = ok && array_append(&out->lines, *line);
	}
	array_each (scope, &all.scopes) {
		if (!has_place(scope->span, places))
			continue;
		copy_name(excerpt, &scope->name);
		copy_name(excerpt, &scope->call_file);
		ok = ok && array_append(&out->scopes, *scope);
	}
	contents_free(&all);
	return ok;
}

static bool take_code(struct excerpt *excerpt, struct span function)
{
	struct contents *out = &excerpt->contents;
	struct code_range code = code_of(excerpt->binary, function);

	if (!code.span.size)
		return true;
	code.bytes = arena_copy(&out->arena, code.bytes, (size_t)code.span.size);
	return array_append(&out->code, code);
}

static bool take_name(struct excerpt *excerpt, const struct symbol *function)
{
	struct contents *out = &excerpt->contents;

	return key_table_find(&excerpt->named, &function->span) != KEY_NONE ||
	       (key_table_add(&excerpt->named, &function->span) != KEY_NONE &&
		array_append(
			&out->symbols,
			((struct symbol){ .span = function->span,
					  .name = arena_string(&out->arena, function->name) })));
}

static bool take(struct excerpt *excerpt, struct places places)
{
	const struct span *span = &places.function->span;

	if (key_table_find(&excerpt->whole, span) != KEY_NONE)
		return true;
	if (!places.addresses.count &&
	    (key_table_add(&excerpt->whole, span) == KEY_NONE ||
	     (excerpt->level == EMBED_CODE && !take_code(excerpt, *span))))
		return false;
	return take_name(excerpt, places.function) && take_source(excerpt, places) &&
	       !excerpt->contents.arena.failed;
}

/* The straight-line code from an address on. Empty if the address is in a known function. */
static struct span run_from(const struct binary *binary, uint64_t address)
{
	if (contents_symbol(&binary->contents, address))
		return (struct span){ 0 };
	return (struct span){ .address = address,
			      .size = isa_run_length(binary->code.machine,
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

static bool take_variables(struct excerpt *excerpt, u64_array *lines)
{
	struct binary *binary = excerpt->binary;
	bool ok = !lines->count || binary_read_variables(binary);
	uint64_t address;

	for (size_t i = 0; ok && i < lines->count &&
			   contents_data_address(&binary->contents, lines->items[i], &address);
	     i++) {
		struct index_range found =
			spans_overlapping(&binary->data.all.variables, cache_line_at(address));

		for (; ok && found.first < found.end; found.first++) {
			struct variable variable = binary->data.all.variables.items[found.first];

			ok = key_table_find(&excerpt->whole, &variable.span) != KEY_NONE ||
			     (key_table_add(&excerpt->whole, &variable.span) != KEY_NONE &&
			      binary_add_variable(binary, variable, &excerpt->contents));
		}
	}
	lines->count = 0;
	return ok;
}

/* The addresses are sorted, and their values are the offsets. */
static bool take_functions(struct excerpt *excerpt, sort_list addresses, enum offset_kind kind,
			   u64_array *unknown)
{
	struct contents *all = &excerpt->binary->contents;
	bool ok = kind == OFFSETS_WITHIN_CALLS ||
		  bound_by_samples(excerpt->binary, addresses.items, addresses.count);

	for (size_t first = 0, end; ok && first < addresses.count; first = end) {
		const struct symbol *function = contents_symbol(all, addresses.items[first].key);

		for (end = first + 1; function && end < addresses.count &&
				      contents_symbol(all, addresses.items[end].key) == function;)
			end++;
		if (function)
			ok = take(excerpt,
				  (struct places){ .function = function,
						   .addresses.items = &addresses.items[first],
						   .addresses.count = kind == OFFSETS_WITHIN_CALLS
									      ? end - first
									      : 0 });
		else
			unknown->items[unknown->count++] = addresses.items[first].value;
	}
	return ok;
}

bool excerpt_extend(struct excerpt *excerpt, u64_array *offsets, enum offset_kind kind)
{
	struct contents *all = &excerpt->binary->contents;
	sort_list addresses = { 0 };
	bool ok = true;

	if (kind == OFFSETS_OF_CACHE_LINES)
		return take_variables(excerpt, offsets);
	for (size_t i = 0; ok && i < offsets->count; i++) {
		struct sort_item item = { .value = offsets->items[i] };

		if (contents_address(all, item.value, &item.key))
			ok = array_append(&addresses, item);
	}
	offsets->count = excerpt->copies.count = 0;
	key_table_clear(&excerpt->originals);
	ok = ok && sort_items(addresses.items, addresses.count);
	if (kind == OFFSETS_OF_ACCESSES)
		array_each (address, &addresses)
			ok = ok &&
			     binary_add_field(excerpt->binary, address->key, &excerpt->contents);
	else
		ok = ok && take_functions(excerpt, addresses, kind, offsets);
	array_free(&addresses);
	return ok;
}

void excerpt_free(struct excerpt *excerpt)
{
	key_table_free(&excerpt->named);
	key_table_free(&excerpt->whole);
	key_table_free(&excerpt->originals);
	array_free(&excerpt->copies);
	contents_free(&excerpt->contents);
}
