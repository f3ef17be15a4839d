/* SPDX-License-Identifier: MIT */
#include "symbols/jit/jit_code.h"

#include <string.h>

#include "base/hash.h"
#include "base/key_table.h"
#include "base/sort.h"
#include "model/address_space.h"
#include "symbols/names/demangle.h"

enum {
	MOST_GENERATIONS = (1 << 15) - 1, /* the top bit would make it a kernel's address */
	MOST_NAMES_LISTED = 3,
};

/* A piece's mapping has the number of its load for an offset. */
static struct jit_load *load_of(const struct jit_code *code, const struct piece *piece)
{
	return &code->loads.items[piece->mapping.offset];
}

/* Whether it only announces again what is there. */
static bool repeats_present(const struct jit_code *code, const struct address_space *present,
			    const struct jit_load *load)
{
	const struct piece *piece = address_space_find(present, load->span.address, UINT64_MAX);
	const struct jit_load *old = piece ? load_of(code, piece) : NULL;

	return old && old->span.address == load->span.address && piece->low == load->span.address &&
	       old->span.size == load->span.size && piece->high == span_end(load->span) &&
	       strcmp(old->name, load->name) == 0 && old->bytes && load->bytes &&
	       memcmp(old->bytes, load->bytes, (size_t)load->span.size) == 0;
}

static bool cover(struct jit_code *code, struct address_space *present, size_t number)
{
	struct jit_load *load = &code->loads.items[number];
	const struct piece *piece;

	load->generation = 1;
	for (uint64_t at = load->span.address;
	     (piece = piece_tree_first_reaching(present->images->pieces, at)) &&
	     piece->low < span_end(load->span);
	     at = piece->high) {
		struct jit_load *old = load_of(code, piece);

		old->shares_memory = load->shares_memory = true;
		load->generation = (uint32_t)max_u64(load->generation, old->generation + 1);
	}
	return address_space_map(present,
				 &(struct pebt_mapping){ .start = load->span.address,
							 .length = load->span.size,
							 .offset = number },
				 false, 0);
}

/* A generation depends only on earlier loads, so it stays the same while a dump grows. */
static bool count_generations(struct jit_code *code)
{
	struct address_space present = { 0 };
	struct key_table seen = { 0 };
	size_t kept = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < code->loads.count; i++) {
		struct jit_load load = code->loads.items[i];
		const uint64_t key[] = { load.span.address, load.span.size,
					 hash_bytes(0, load.name, strlen(load.name)) };
		/* A compiler may name its code both in a dump and in a map. */
		bool is_known = !load.bytes && key_table_find(&seen, &key) != KEY_NONE;

		if (span_end(load.span) <= load.span.address || is_known ||
		    repeats_present(code, &present, &load))
			continue;
		code->loads.items[kept] = load;
		ok = key_table_add(&seen, &key) != KEY_NONE && cover(code, &present, kept++);
	}
	code->loads.count = kept;
	key_table_free(&seen);
	address_space_free(&present);
	return ok;
}

static int compare_loads(const void *first, const void *second)
{
	const struct jit_load *a = first, *b = second;

	return a->span.address != b->span.address ? compare_u64(a->span.address, b->span.address)
						  : compare_u64(a->generation, b->generation);
}

static void order_by_address(struct jit_code *code)
{
	uint64_t reach = 0;

	array_sort(&code->loads, compare_loads);
	array_each (load, &code->loads)
		load->reach = reach = max_u64(reach, span_end(load->span));
}

const struct jit_load *jit_code_next_at(const struct jit_code *code, uint64_t address,
					const struct jit_load *last)
{
	size_t next =
		last ? (size_t)(last - code->loads.items) : spans_after(&code->loads, address);

	while (next-- > 0 && code->loads.items[next].reach > address)
		if (span_holds(code->loads.items[next].span, address))
			return &code->loads.items[next];
	return NULL;
}

uint64_t jit_load_displacement(const struct jit_load *load)
{
	return load->shares_memory && load->time && load->generation <= MOST_GENERATIONS &&
			       !(span_end(load->span) >> GENERATION_SHIFT)
		       ? (uint64_t)load->generation << GENERATION_SHIFT
		       : 0;
}

/* Describes a part of a load, which starts at `start`. Code can be decoded only from its start. */
static bool add_part(const struct jit_code *code, const struct jit_load *load, uint64_t start,
		     struct span part, struct contents *out)
{
	bool ok =
		array_append(&out->symbols, ((struct symbol){ .span = part, .name = load->name }));

	if (ok && load->bytes && part.address == start)
		ok = array_append(&out->code,
				  ((struct code_range){ .span = part, .bytes = load->bytes }));
	for (size_t i = load->lines.first; ok && i < load->lines.end; i++) {
		const struct jit_line *line = &code->lines.items[i];
		uint64_t end = i + 1 < load->lines.end ? min_u64(line[1].offset, load->span.size)
						       : load->span.size;
		struct span span = span_clip(part, start + min_u64(line->offset, end), start + end);

		if (span.size && line->line && *line->file)
			ok = contents_add_line(out, (struct source_line){ .span = span,
									  .file = line->file,
									  .line = line->line });
	}
	return ok;
}

static bool add_whole(const struct jit_code *code, const struct jit_load *load,
		      struct contents *out)
{
	struct span span = { .address = load->span.address + jit_load_displacement(load),
			     .size = load->span.size };

	return (load->shares_memory && !jit_load_displacement(load)) ||
	       add_part(code, load, span.address, span, out);
}

/* Copies of one function keep its name. NULL when memory runs out. */
static const char *name_of_all_at(struct jit_code *code, uint64_t address)
{
	const char *names[MOST_NAMES_LISTED + 1] = { "" }, *list;
	struct arena scratch = { 0 };
	size_t count = 0;

	for (const struct jit_load *load = NULL;
	     count <= MOST_NAMES_LISTED && (load = jit_code_next_at(code, address, load));) {
		size_t same = 0;

		names[count] = demangle(load->name, &scratch);
		while (same < count && strcmp(names[same], names[count]) != 0)
			same++;
		count += same == count;
	}
	list = names[0];
	for (size_t i = 1; list && i < count; i++)
		list = arena_printf(&scratch, "%s | %s", list,
				    i < MOST_NAMES_LISTED ? names[i] : "...");
	list = scratch.failed ? NULL
			      : arena_printf(&code->arena, "%s%s",
					     count > 1 ? SEVERAL_FUNCTIONS : "", list);
	arena_free(&scratch);
	return list;
}

/* No load starts or ends within the span. */
static bool add_stretch(struct jit_code *code, struct span span, struct contents *out)
{
	const struct jit_load *load = jit_code_next_at(code, span.address, NULL);
	struct symbol symbol = { .span = span };

	if (!span.size || !load || !load->shares_memory)
		return true;
	if (!jit_code_next_at(code, span.address, load))
		return add_part(code, load, load->span.address, span, out);
	symbol.name = name_of_all_at(code, span.address);
	return symbol.name && array_append(&out->symbols, symbol);
}

static bool add_shared_memory(struct jit_code *code, struct contents *out)
{
	sort_list bounds = { 0 };
	bool ok = true;

	array_each (load, &code->loads)
		if (ok && load->shares_memory)
			ok = array_append(&bounds,
					  ((struct sort_item){ .key = load->span.address })) &&
			     array_append(&bounds,
					  ((struct sort_item){ .key = span_end(load->span) }));
	ok = ok && sort_items(bounds.items, bounds.count);
	for (size_t i = 1; ok && i < bounds.count; i++)
		ok = add_stretch(
			code,
			span_clip(ALL_ADDRESSES, bounds.items[i - 1].key, bounds.items[i].key),
			out);
	array_free(&bounds);
	return ok;
}

bool jit_code_describe(struct jit_code *code, struct contents *out)
{
	bool ok = !code->arena.failed && count_generations(code);

	order_by_address(code);
	out->machine = code->machine;
	array_each (load, &code->loads)
		ok = ok && add_whole(code, load, out);
	return ok && add_shared_memory(code, out) && contents_sort(out);
}

bool jit_code_is_reused(const struct jit_code *code, const struct symbol *function)
{
	const struct jit_load *load = jit_code_next_at(code, function->span.address, NULL);

	return (load && load->shares_memory) ||
	       strncmp(function->name, SEVERAL_FUNCTIONS, strlen(SEVERAL_FUNCTIONS)) == 0;
}

void jit_code_free(struct jit_code *code)
{
	array_free(&code->loads);
	array_free(&code->lines);
	arena_free(&code->arena);
}
