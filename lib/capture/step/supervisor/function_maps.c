/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/function_maps.h"

#include "model/mappings.h"
#include "symbols/elf/elf_symbols.h"
#include "symbols/names/demangle.h"
#include "symbols/names/function_names.h"

struct inlined_copy {
	struct span span;
	const char *region;
};

struct function_map {
	ARRAY(struct mapped_function) functions;
	bool has_regions;

	/* It stays open only to be asked for inlined copies, one function at a time. */
	struct binary binary;
	struct key_table searched;
	ARRAY(struct inlined_copy) copies;
};

/* False if the address is in no code. */
static bool offset_of(const struct contents *contents, uint64_t address, uint64_t *offset)
{
	array_each (segment, &contents->segments) {
		if (segment->executable && span_holds(segment->span, address)) {
			*offset = address - segment->span.address + segment->offset;
			return true;
		}
	}
	return false;
}

static bool add_function(struct function_map *map, struct span span, uint32_t flags)
{
	return !offset_of(&map->binary.contents, span.address, &span.address) ||
	       array_append(&map->functions,
			    ((struct mapped_function){
				    .span = span, .entry = span.address, .flags = flags }));
}

static struct mapped_function *function_of(struct function_map *map, uint64_t address)
{
	uint64_t offset;
	const struct mapped_function *function = offset_of(&map->binary.contents, address, &offset)
							 ? spans_find(&map->functions, offset)
							 : NULL;

	return function ? &map->functions.items[function - map->functions.items] : NULL;
}

static uint32_t flags_of(const struct symbol *symbol, struct span plt, bool is_go)
{
	if (span_holds(plt, symbol->span.address) || strstr(symbol->name, "@plt"))
		return FUNCTION_IS_STUB;
	return is_go && strcmp(symbol->name, "gogo") == 0 ? FUNCTION_RESUMES_GOROUTINE : 0;
}

/* Each entry of a PLT has a symbol, but the code that they share has none. */
static bool add_functions(struct function_map *map)
{
	struct elf_section plt = elf_file_section_data(&map->binary.code, ".plt");
	struct span shared = { .address = plt.address, .size = plt.bytes.size };
	bool is_go = elf_file_section(&map->binary.code, ".go.buildinfo");
	bool ok = !shared.size || add_function(map, shared, FUNCTION_IS_STUB);

	array_each (symbol, &map->binary.contents.symbols)
		ok = ok && add_function(map, symbol->span, flags_of(symbol, shared, is_go));
	return ok && spans_sort(&map->functions);
}

static const char *cold_suffix(const char *name)
{
	return strstr(name, ".cold");
}

struct split_function {
	uint64_t cold, hot;
	uint32_t hot_count;
};

/* A cold part whose function shares its name with another is left as a function of its own. */
static bool join_cold_parts(struct function_map *map)
{
	const struct contents *contents = &map->binary.contents;
	struct key_table names = { 0 };
	ARRAY(struct split_function) parts = { 0 };
	bool ok = true;

	array_each (symbol, &contents->symbols) {
		const char *suffix = cold_suffix(symbol->name);
		uint64_t key[1];
		uint32_t number;

		if (!suffix)
			continue;
		key[0] = hash_bytes(0, symbol->name, (size_t)(suffix - symbol->name));
		number = key_table_add(&names, &key);
		ok = ok && number != KEY_NONE && array_extend(&parts, number + 1);
		if (ok)
			parts.items[number].cold = symbol->span.address;
	}
	for (size_t i = 0; ok && parts.count && i < contents->symbols.count; i++) {
		const struct symbol *symbol = &contents->symbols.items[i];
		const uint64_t key[] = { hash_bytes(0, symbol->name, strlen(symbol->name)) };
		uint32_t number = key_table_find(&names, &key);

		if (number != KEY_NONE) {
			parts.items[number].hot = symbol->span.address;
			parts.items[number].hot_count++;
		}
	}
	array_each (part, &parts) {
		struct mapped_function *cold = function_of(map, part->cold),
				       *hot = function_of(map, part->hot);

		if (part->hot_count == 1 && cold && hot) {
			cold->entry = hot->entry;
			cold->region = hot->region;
		}
	}
	key_table_free(&names);
	array_free(&parts);
	return ok;
}

/* The name of the symbol's region, if it has one. A compiler's copies of a function share that. */
static const char *region_of(struct function_maps *maps, const char *symbol)
{
	struct arena arena = { 0 };
	const char *name = demangle(symbol, &arena), *region = NULL;

	for (size_t i = 0; *symbol && !region && i < maps->orders->within_count; i++) {
		char *base = function_matches(maps->orders->within[i], symbol, name)
				     ? strndup(symbol, symbol_base_length(symbol))
				     : NULL;

		if (base)
			region = regions_name(maps->regions, demangle(base, &arena));
		free(base);
	}
	arena_free(&arena);
	return region;
}

static void match_symbols(struct function_maps *maps, struct function_map *map,
			  const struct contents *list)
{
	array_each (symbol, &list->symbols) {
		const char *region =
			cold_suffix(symbol->name) ? NULL : region_of(maps, symbol->name);
		struct mapped_function *function =
			region ? function_of(map, symbol->span.address) : NULL;

		if (function && !function->region && !(function->flags & FUNCTION_IS_STUB)) {
			function->region = region;
			map->has_regions = true;
		}
	}
}

/* The binary keeps one name for each function, and the user may know another. */
static bool find_regions(struct function_maps *maps, struct function_map *map)
{
	struct contents aliases = { 0 };
	bool ok = elf_symbols_read(&map->binary.code, &aliases) &&
		  (!map->binary.debug.elf || elf_symbols_read(&map->binary.debug, &aliases));

	match_symbols(maps, map, &map->binary.contents);
	match_symbols(maps, map, &aliases);
	contents_free(&aliases);
	return ok;
}

struct hooking {
	struct function_map *map;
	const char *region;
};

static void take_hook(void *context, uint64_t address, enum hook hook)
{
	const struct hooking *hooking = context;
	struct mapped_function *function = function_of(hooking->map, address);

	if (function) {
		/* That one calls the benchmark. */
		if (hook != HOOK_GO_ITERATE)
			function->region = hooking->region;
		function->hook = hook;
	}
}

static bool find_hooks(struct function_maps *maps, struct function_map *map)
{
	struct hooking hooking = { .map = map,
				   .region = regions_name(maps->regions, REGION_LEFT_OUT) };

	hooks_find(&map->binary.contents, take_hook, &hooking);
	return hooking.region;
}

/* A system's library has no copy of the user's functions, and its debug file is slow to read. */
static bool may_have_copies(const struct function_maps *maps, const struct function_map *map,
			    const char *path)
{
	return maps->orders->within_count && binary_has_debug_information(&map->binary) &&
	       (map->has_regions || !path_is_system_library(path));
}

static bool read_map(struct function_maps *maps, struct function_map *map,
		     struct pebt_object object, struct elf_file *file)
{
	struct binary *binary = &map->binary;
	bool ok;

	binary->path = object.path;
	binary->code = *file;
	*file = (struct elf_file){ 0 };
	object.build_id = binary->code.build_id;
	ok = !binary->code.elf ||
	     (binary_find(binary, &object, &maps->orders->search, (struct evidence){ 0 }) &&
	      binary_read(binary, &object, &(struct contents){ 0 }) && add_functions(map) &&
	      (!maps->orders->within_count || find_regions(maps, map)) &&
	      (!maps->orders->finds_benchmarks || find_hooks(maps, map)) && join_cold_parts(map));
	if (!may_have_copies(maps, map, object.path)) {
		binary_close(binary);
		*binary = (struct binary){ 0 };
	}
	binary->path = NULL;
	return ok;
}

struct function_map *function_maps_read(struct function_maps *maps, struct pebt_object object,
					struct elf_file *file, uint64_t version)
{
	struct function_map *map = NULL;
	uint32_t number;

	pthread_mutex_lock(&maps->lock);
	number = key_table_add(&maps->files, &((uint64_t[]){ version }));
	if (number != KEY_NONE && array_extend(&maps->maps, number + 1)) {
		map = maps->maps.items[number];
		if (!map && (map = maps->maps.items[number] = calloc(1, sizeof(*map))) &&
		    !read_map(maps, map, object, file))
			map = NULL;
	}
	pthread_mutex_unlock(&maps->lock);
	return map;
}

const struct mapped_function *function_map_find(const struct function_map *map, uint64_t offset,
						uint64_t *end)
{
	const struct mapped_function *function = spans_find(&map->functions, offset);
	size_t next = spans_after(&map->functions, offset);

	*end = min_u64(function ? span_end(function->span) : UINT64_MAX,
		       next < map->functions.count ? map->functions.items[next].span.address
						   : UINT64_MAX);
	return function;
}

static void search_function(struct function_maps *maps, struct function_map *map,
			    const struct symbol *function)
{
	struct contents inside = { 0 };

	binary_add_scopes(&map->binary, function->span, &inside);
	array_each (scope, &inside.scopes) {
		struct inlined_copy copy = { .span = scope->span,
					     .region = scope->depth ? region_of(maps, scope->name)
								    : NULL };

		if (copy.region &&
		    offset_of(&map->binary.contents, copy.span.address, &copy.span.address))
			(void)array_append(&map->copies, copy);
	}
	contents_free(&inside);
}

const char *function_maps_find_inlined(struct function_maps *maps, struct function_map *map,
				       struct span *code)
{
	const struct inlined_copy *first = NULL;
	const struct symbol *function;
	uint64_t address;
	const char *region;

	if (!map->binary.code.elf ||
	    !contents_address(&map->binary.contents, code->address, &address) ||
	    !(function = contents_symbol(&map->binary.contents, address)))
		return NULL;
	pthread_mutex_lock(&maps->lock);
	if (key_table_find(&map->searched, &function->span) == KEY_NONE) {
		key_table_add(&map->searched, &function->span);
		search_function(maps, map, function);
	}
	array_each (copy, &map->copies)
		if (span_clip(copy->span, code->address, span_end(*code)).size &&
		    (!first || copy->span.address < first->span.address))
			first = copy;
	region = first ? first->region : NULL;
	if (first)
		code->address = max_u64(code->address, first->span.address);
	pthread_mutex_unlock(&maps->lock);
	return region;
}
