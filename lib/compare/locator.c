/* SPDX-License-Identifier: MIT */
#include "compare/locator.h"

#include "base/hash.h"
#include "base/words.h"
#include "query/naming/source_frames.h"
#include "symbols/names/demangle.h"
#include "symbols/names/function_names.h"

enum {
	LOWEST_FIXED_ADDRESS = 1 << 16, /* a file that is linked lower is position-independent */
	USUAL_BSS_SIZE = 1 << 20,       /* a trace does not have the true size */
};

/* Strips the version: "libc.so" for both libc.so.6 and libc-2.31.so. */
static const char *library_name(struct locator *locator, const char *file_name)
{
	size_t end = library_name_length(file_name) - strlen(".so"), start = end;
	char *name;

	while (start && strchr("0123456789.", file_name[start - 1]))
		start--;
	/* A version has a dot. The number in libfoo-2.so may well be part of the name. */
	if (start > 1 && file_name[start - 1] == '-' && memchr(file_name + start, '.', end - start))
		end = start - 1;
	name = arena_copy(&locator->arena, file_name, end + strlen(".so"));
	if (name)
		memcpy(name + end, ".so", sizeof(".so"));
	return name;
}

/*
 * The name by which objects are matched. It omits the folder and a library's version, which may
 * change from one build to the next.
 */
static const char *object_name(struct locator *locator, const char *path)
{
	struct word name = word_of(!path || !*path           ? "[unmapped]"
				   : path_is_anonymous(path) ? path
							     : path_file_name(path));

	array_each (renaming, locator->renamings)
		if (word_is(name, renaming->from))
			name = word_of(renaming->to);
	if (library_name_length(name.text))
		return library_name(locator, name.text);
	word_take_suffix(&name, " (deleted)");
	return arena_copy(&locator->arena, name.text, name.size);
}

static const char *function_name(struct locator *locator, const char *symbol)
{
	const char *base = arena_copy(&locator->arena, symbol, symbol_base_length(symbol));

	return base ? demangle(base, &locator->arena) : NULL;
}

struct compared_name locator_name(struct locator *locator, const struct symbolized *where)
{
	bool is_named = where->symbol && *where->symbol->name;

	return (struct compared_name){
		.object = object_name(locator, where->object),
		.function = is_named ? function_name(locator, where->symbol->name) : NULL
	};
}

/* Call targets are left out, since they change when other functions move. */
static uint32_t shape_of_block(const struct block *block)
{
	return block->instructions << 12 | (uint32_t)block->last_length << 4 | block->type;
}

static uint64_t shape_of(const block_list *blocks, struct span function)
{
	uint64_t hash = hash_word(0, function.size);

	array_each (block, blocks) {
		if (!span_holds(function, block->span.address))
			continue;
		hash = hash_word(hash, block->span.size << 32 | shape_of_block(block));
		hash = hash_word(hash, block->is_direct && span_holds(function, block->target)
					       ? block->target - function.address
					       : 0);
	}
	return hash;
}

static struct outline outline_of(const block_list *blocks, struct arena *arena)
{
	struct outlined_block *kept =
		blocks->count ? arena_alloc(arena, blocks->count * sizeof(*kept)) : NULL;

	if (!kept)
		return (struct outline){ 0 };
	for (size_t i = 0; i < blocks->count; i++)
		kept[i] =
			(struct outlined_block){ .offset =
							 (uint32_t)(blocks->items[i].span.address -
								    blocks->items->span.address),
						 .size = (uint32_t)blocks->items[i].span.size,
						 .shape = shape_of_block(&blocks->items[i]) };
	return (struct outline){ .start = blocks->items->span.address,
				 .blocks = kept,
				 .count = blocks->count };
}

/* The block that holds an address, or NULL. */
static const struct outlined_block *outline_find(const struct outline *outline, uint64_t address)
{
	const struct outlined_block *block = outline->blocks;
	uint64_t offset = address - outline->start;

	for (size_t count = outline->count; count > 1; count -= count / 2)
		block += block[count / 2].offset <= offset ? count / 2 : 0;
	return block && offset - block->offset < block->size ? block : NULL;
}

/* The addresses that an object's code may hold as plain numbers. */
static struct span fixed_image_of(const struct contents *layout)
{
	const struct segment *segments = layout->segments.items;
	size_t count = layout->segments.count;

	if (!count || segments->span.address < LOWEST_FIXED_ADDRESS)
		return (struct span){ 0 };
	return (struct span){ .address = segments->span.address,
			      .size = span_end(segments[count - 1].span) + USUAL_BSS_SIZE -
				      segments->span.address };
}

uint64_t fingerprint_of_code(struct dso *dso, struct span span)
{
	struct pebt_bytes code;

	if (!span.size)
		return 0;
	code = dso_code(dso, span.address);
	code.size = min_u64(code.size, span.size);
	return isa_fingerprint(dso_machine(dso), code, fixed_image_of(dso_layout(dso)));
}

static uint64_t hash_of_file_name(const char *path)
{
	const char *name = path ? path_file_name(path) : "";

	return hash_bytes(0, name, strlen(name));
}

static bool is_in_own_source(struct symbolized where)
{
	struct source_frames frames;

	symbolize_frames(&(struct symbolizer){ 0 }, &where, &frames);
	return frames.items[frames.count - 1].is_own;
}

static bool describe(struct locator *locator, const struct symbolized *where,
		     struct known_function *function)
{
	const struct compared_name name = locator_name(locator, where);
	const struct symbol *symbol = where->symbol;
	struct sort_item start = { .key = symbol ? symbol->span.address : 0 };
	const struct branch_ends ends = { .targets = { .items = &start, .count = 1 } };

	function->object = name.object;
	function->name = name.function;
	function->is_in_program = where->object && path_is_program(where->object);
	function->is_in_system_library = where->object && (path_is_system_library(where->object) ||
							   path_is_system_calls(where->object));
	function->build = where->dso ? dso_build(where->dso) : 0;
	locator->decoded.count = 0;
	if (symbol && !decode_blocks(where->dso, &locator->decoder, &ends, 1, &locator->decoded))
		return false;
	function->outline = outline_of(&locator->decoded, &locator->arena);
	if (symbol && *symbol->name) {
		struct source_line first = dso_line(where->dso, symbol->span.address);

		function->start = symbol->span.address;
		function->file = hash_of_file_name(first.file);
		function->shape =
			hash_word(shape_of(&locator->decoded, symbol->span), function->file);
		function->dso = where->dso;
		function->size = symbol->span.size;
		function->first_line = first.line;
		function->starts_in_own_source =
			is_in_own_source(symbolize_in(where->dso, function->start));
	} else {
		/* Code with no name is matched by its address, so only within one build. */
		function->shape = function->build;
	}
	return !locator->arena.failed;
}

struct known_function *locator_function(struct locator *locator, const struct symbolized *where)
{
	const uint64_t key[] = { (uintptr_t)where->object, (uintptr_t)where->symbol };
	uint32_t number = key_table_add(&locator->keys, &key);

	if (number == KEY_NONE || (number == locator->functions.count &&
				   !(array_extend(&locator->functions, number + 1) &&
				     describe(locator, where, &locator->functions.items[number]))))
		return NULL;
	return &locator->functions.items[number];
}

const struct known_function *locator_find(const struct locator *locator,
					  const struct symbolized *where)
{
	const uint64_t key[] = { (uintptr_t)where->object, (uintptr_t)where->symbol };
	uint32_t number = key_table_find(&locator->keys, &key);

	return number == KEY_NONE ? NULL : &locator->functions.items[number];
}

static uint32_t key_from(uint64_t hash)
{
	return (uint32_t)(hash_word(hash, 0) >> 32) | 1;
}

static struct source_line own_line_at(const struct symbolized *where, uint64_t address)
{
	struct symbolized there = *where;

	there.address = address;
	return symbolize_origin(&(struct symbolizer){ 0 }, &there).own_line;
}

/* Lines count from the function's first, so that an edit above it changes nothing. */
static struct part_position position_of(const struct known_function *function,
					const struct symbolized *where, struct span span,
					uint64_t line_address)
{
	struct source_line line =
		where->dso ? dso_line(where->dso, line_address) : (struct source_line){ 0 };
	struct part_position position = { .function_shape = function->shape,
					  .offset = span.address - function->start,
					  .size = span.size,
					  .line = line,
					  .address = span.address };
	const struct outline *outline = &function->outline;
	const struct outlined_block *block = outline_find(outline, span.address);
	uint64_t shape = 0;

	if (!function->name)
		return position;
	position.own_line = own_line_at(where, line_address);
	if (line.file)
		position.line_key =
			key_from(hash_word(function->file, line.line - function->first_line));
	if (!block)
		return position;
	for (; block < outline->blocks + outline->count &&
	       outline->start + block->offset <= line_address;
	     block++)
		shape = hash_word(shape, pack_pair(block->size, block->shape));
	position.shape_key = key_from(shape);
	return position;
}

struct part_position position_of_block(const struct known_function *function,
				       const struct symbolized *where)
{
	const struct outlined_block *block = outline_find(&function->outline, where->address);
	uint64_t start = block ? function->outline.start + block->offset : where->address;

	return position_of(function, where, (struct span){ .address = start }, start);
}

struct part_position position_ending_at(const struct known_function *function,
					const struct symbolized *where, uint64_t size)
{
	return position_of(function, where,
			   (struct span){ .address = where->address - size, .size = size },
			   where->address);
}

void locator_free(struct locator *locator)
{
	array_free(&locator->decoded);
	array_free(&locator->functions);
	key_table_free(&locator->keys);
	arena_free(&locator->arena);
	head_cache_free(&locator->decoder);
}
