/* SPDX-License-Identifier: MIT */
#include "model/contents.h"
#include <stdlib.h>
#include <string.h>

/*
 * Moves nameless symbols last, so that of two symbols with one span, the named one is kept. Named
 * symbols keep their order.
 */
static void put_nameless_last(struct contents *contents)
{
	struct symbol *symbols = contents->symbols.items;

	for (size_t i = 0, named = 0; i < contents->symbols.count; i++) {
		struct symbol symbol = symbols[i];

		if (*symbol.name) {
			symbols[i] = symbols[named];
			symbols[named++] = symbol;
		}
	}
}

static void drop_nameless_within_named(struct contents *contents)
{
	struct span named = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < contents->symbols.count; i++) {
		struct symbol symbol = contents->symbols.items[i];

		if (*symbol.name && !span_holds(named, span_end(symbol.span) - 1))
			named = symbol.span;
		if (*symbol.name || !span_holds(named, symbol.span.address))
			contents->symbols.items[kept++] = symbol;
	}
	contents->symbols.count = kept;
}

bool contents_add_line(struct contents *contents, struct source_line line)
{
	if (contents->lines.count) {
		struct source_line *last = &contents->lines.items[contents->lines.count - 1];

		if (span_end(last->span) == line.span.address && last->file == line.file &&
		    last->line == line.line) {
			last->span.size += line.span.size;
			return true;
		}
	}
	return array_append(&contents->lines, line);
}

/* Of two scopes at one place, the one that knows its call comes first. */
static int compare_scopes(const void *first, const void *second)
{
	const struct scope *a = first, *b = second;

	if (a->depth != b->depth)
		return compare_u64(a->depth, b->depth);
	if (a->span.address != b->span.address)
		return compare_u64(a->span.address, b->span.address);
	return a->call_line != b->call_line ? compare_u64(b->call_line, a->call_line)
					    : strcmp(a->name, b->name);
}

/* Afterwards, no two scopes of one depth start within each other. */
static void sort_scopes(struct contents *contents)
{
	struct scope *scopes = contents->scopes.items;
	size_t kept = 0;

	array_sort(&contents->scopes, compare_scopes);
	for (size_t i = 0; i < contents->scopes.count; i++)
		if (!kept || scopes[kept - 1].depth != scopes[i].depth ||
		    !span_holds(scopes[kept - 1].span, scopes[i].span.address))
			scopes[kept++] = scopes[i];
	contents->scopes.count = kept;
}

bool contents_sort(struct contents *contents)
{
	sort_scopes(contents);
	put_nameless_last(contents);
	if (!spans_sort(&contents->symbols))
		return false;
	drop_nameless_within_named(contents);
	return spans_sort(&contents->segments) && spans_sort(&contents->lines) &&
	       spans_sort(&contents->code) && spans_sort(&contents->variables) &&
	       spans_sort(&contents->fields);
}

bool contents_absorb(struct contents *contents, struct contents *more)
{
	bool ok = true;

	/* Offsets and link addresses cannot be mixed, so contents with segments win. */
	if (more->segments.count && !contents->segments.count)
		contents->symbols.count = contents->lines.count = contents->scopes.count =
			contents->code.count = contents->variables.count = contents->fields.count =
				0;
	if (more->segments.count || !contents->segments.count)
		ok = array_append_all(&contents->segments, &more->segments) &&
		     array_append_all(&contents->symbols, &more->symbols) &&
		     array_append_all(&contents->lines, &more->lines) &&
		     array_append_all(&contents->scopes, &more->scopes) &&
		     array_append_all(&contents->code, &more->code) &&
		     array_append_all(&contents->variables, &more->variables) &&
		     array_append_all(&contents->fields, &more->fields);
	if (!contents->machine)
		contents->machine = more->machine;
	if (!contents->file_hash)
		contents->file_hash = more->file_hash;
	arena_absorb(&contents->arena, &more->arena);
	contents_free(more);
	return ok;
}

bool contents_copy(struct contents *copy, const struct contents *original)
{
	const char *file = NULL, *copied_file = NULL;
	struct arena *arena = &copy->arena;

	copy->machine = original->machine;
	copy->file_hash = original->file_hash;
	if (!array_append_all(&copy->segments, &original->segments) ||
	    !array_append_all(&copy->symbols, &original->symbols) ||
	    !array_append_all(&copy->lines, &original->lines) ||
	    !array_append_all(&copy->scopes, &original->scopes) ||
	    !array_append_all(&copy->code, &original->code) ||
	    !array_append_all(&copy->variables, &original->variables) ||
	    !array_append_all(&copy->fields, &original->fields))
		return false;
	array_each (variable, &copy->variables)
		variable->name = arena_string(arena, variable->name);
	array_each (field, &copy->fields)
		field->name = arena_string(arena, field->name);
	array_each (symbol, &copy->symbols)
		symbol->name = arena_string(arena, symbol->name);
	/* Neighbouring lines mostly share their file. */
	array_each (line, &copy->lines) {
		if (line->file != file)
			copied_file = arena_string(arena, line->file);
		file = line->file;
		line->file = copied_file;
	}
	array_each (scope, &copy->scopes) {
		scope->name = arena_string(arena, scope->name);
		scope->call_file = arena_string(arena, scope->call_file);
	}
	array_each (code, &copy->code)
		code->bytes = arena_copy(arena, code->bytes, (size_t)code->span.size);
	return !arena->failed;
}

static void keep_within_functions(struct contents *contents)
{
	array_filter(line, &contents->lines, contents_symbol(contents, line->span.address));
	array_filter(code, &contents->code, contents_symbol(contents, code->span.address));
	array_filter(scope, &contents->scopes, contents_symbol(contents, scope->span.address));
}

bool contents_keep_around(struct contents *contents, const uint64_t *offsets, size_t count)
{
	ARRAY(bool) is_needed = { 0 };

	if (!array_reset(&is_needed, contents->symbols.count))
		return false;
	for (size_t i = 0; i < count; i++) {
		uint64_t address;
		const struct symbol *symbol = contents_address(contents, offsets[i], &address)
						      ? contents_symbol(contents, address)
						      : NULL;

		if (symbol)
			is_needed.items[symbol - contents->symbols.items] = true;
	}
	array_filter(symbol, &contents->symbols, is_needed.items[symbol - contents->symbols.items]);
	if (contents->symbols.count < is_needed.count)
		keep_within_functions(contents);
	array_free(&is_needed);
	return true;
}

static void keep_marked_data(struct contents *contents, const bool *needs_variable,
			     const bool *needs_field)
{
	array_filter(variable, &contents->variables,
		     needs_variable[variable - contents->variables.items]);
	array_filter(field, &contents->fields,
		     needs_field[field - contents->fields.items] ||
			     spans_find(&contents->variables, field->span.address));
}

bool contents_keep_data(struct contents *contents, const u64_array *lines,
			const u64_array *instructions)
{
	ARRAY(bool) needs_variable = { 0 }, needs_field = { 0 };
	bool ok = array_reset(&needs_variable, contents->variables.count) &&
		  array_reset(&needs_field, contents->fields.count);
	uint64_t address;

	for (size_t i = 0; ok && needs_variable.count && i < lines->count; i++) {
		struct index_range found;

		if (!contents_data_address(contents, lines->items[i], &address))
			break;
		found = spans_overlapping(&contents->variables, cache_line_at(address));
		while (found.first < found.end)
			needs_variable.items[found.first++] = true;
	}
	for (size_t i = 0; ok && i < instructions->count; i++) {
		const struct field *field =
			contents_address(contents, instructions->items[i], &address)
				? spans_find(&contents->fields, address)
				: NULL;

		if (field)
			needs_field.items[field - contents->fields.items] = true;
	}
	if (ok)
		keep_marked_data(contents, needs_variable.items, needs_field.items);
	array_free(&needs_variable);
	array_free(&needs_field);
	return ok;
}

uint64_t contents_size(const struct contents *contents)
{
	return contents->arena.size + contents->segments.count * sizeof(struct segment) +
	       contents->symbols.count * sizeof(struct symbol) +
	       contents->lines.count * sizeof(struct source_line) +
	       contents->scopes.count * sizeof(struct scope) +
	       contents->code.count * sizeof(struct code_range) +
	       contents->variables.count * sizeof(struct variable) +
	       contents->fields.count * sizeof(struct field);
}

bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address)
{
	const struct segment *found = NULL;

	/* Segments may share bytes of the file, and only an executable one can have been run. */
	array_each (segment, &contents->segments)
		if (offset - segment->offset < segment->span.size && !(found && found->executable))
			found = segment;
	*address = found ? offset - found->offset + found->span.address : offset;
	return found || !contents->segments.count;
}

bool contents_data_address(const struct contents *contents, uint64_t offset, uint64_t *address)
{
	bool found = false;

	array_each (segment, &contents->segments) {
		uint64_t candidate = offset - segment->offset + segment->span.address;

		if (!segment->executable)
			continue;
		if (found && candidate != *address)
			return false;
		*address = candidate;
		found = true;
	}
	return found;
}

const struct field *contents_field(const struct contents *contents, uint64_t address)
{
	const struct variable *variable = spans_find(&contents->variables, address);

	if (variable && variable->stride)
		address = variable->span.address +
			  (address - variable->span.address) % variable->stride;
	return spans_find(&contents->fields, address);
}

const struct symbol *contents_symbol(const struct contents *contents, uint64_t address)
{
	return spans_find(&contents->symbols, address);
}

const struct scope *contents_scope(const struct contents *contents, uint32_t depth,
				   uint64_t address)
{
	const struct scope *scopes = contents->scopes.items;
	size_t low = 0, high = contents->scopes.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (scopes[middle].depth < depth ||
		    (scopes[middle].depth == depth && scopes[middle].span.address <= address))
			low = middle + 1;
		else
			high = middle;
	}
	return low && scopes[low - 1].depth == depth && span_holds(scopes[low - 1].span, address)
		       ? &scopes[low - 1]
		       : NULL;
}

struct pebt_bytes contents_code(const struct contents *contents, uint64_t address)
{
	const struct code_range *range = spans_find(&contents->code, address);

	if (!range)
		return (struct pebt_bytes){ 0 };
	return (struct pebt_bytes){ .data = range->bytes + (address - range->span.address),
				    .size = (size_t)(span_end(range->span) - address) };
}

void contents_free(struct contents *contents)
{
	array_free(&contents->segments);
	array_free(&contents->symbols);
	array_free(&contents->lines);
	array_free(&contents->scopes);
	array_free(&contents->code);
	array_free(&contents->variables);
	array_free(&contents->fields);
	arena_free(&contents->arena);
	*contents = (struct contents){ 0 };
}

void embed_totals_add(struct embed_totals *totals, const struct contents *contents)
{
	totals->functions += contents->symbols.count;
	totals->lines += contents->lines.count;
	for (size_t i = 0; i < contents->code.count; i++)
		totals->code_bytes += contents->code.items[i].span.size;
}

const char *embed_totals_text(struct embed_totals totals)
{
	if (totals.lines)
		return totals.code_bytes ? "symbols, source lines and code"
					 : "symbols and source lines";
	return totals.code_bytes ? "symbols and code" : "symbols";
}
