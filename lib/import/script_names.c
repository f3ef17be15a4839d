/* SPDX-License-Identifier: MIT */
#include "import/script_names.h"

#include <stdlib.h>

#include "base/error.h"
#include "model/location.h"
#include "model/mappings.h"

#define UNKNOWN "[unknown]"

struct named_object {
	/* Each runs from its function's start, if that is known, to just past one named byte. */
	ARRAY(struct symbol) sightings;
	struct contents contents;
};

static const char *intern(struct script_names *names, struct word word)
{
	char *text = word.size && !word_is(word, UNKNOWN) ? strndup(word.text, word.size) : NULL;
	const char *copy = text ? string_table_intern(&names->texts, text) : NULL;

	names->arena.failed |= !copy && word.size && !word_is(word, UNKNOWN);
	free(text);
	return copy;
}

static void describe(struct script_names *names, const struct script_line *line,
		     struct address_names *address)
{
	address->function = intern(names, line->symbol);
	address->object = intern(names, line->object);
	address->offset = line->symbol_offset;
	address->is_inlined = line->is_inlined;
}

bool script_names_begin(struct script_names *names, const struct script_line *line)
{
	names->frames.count = names->inlined.count = 0;
	names->ip = (struct address_names){ 0 };
	if (line->kind == LINE_SAMPLE && line->has & PEBT_HAS_IP)
		describe(names, line, &names->ip);
	return !names->arena.failed;
}

bool script_names_add_frame(struct script_names *names, size_t index,
			    const struct script_line *line)
{
	bool continues = index < names->frames.count;
	struct address_names *frame;

	if (!array_extend(&names->frames, index + 1))
		return false;
	frame = &names->frames.items[index];
	if (!continues) {
		frame->first_inlined = (uint32_t)names->inlined.count;
	} else if (frame->function && frame->inlined_count < MAX_SCOPE_DEPTH) {
		if (!array_append(&names->inlined, frame->function))
			return false;
		frame->inlined_count++;
	}
	describe(names, line, frame);
	return !names->arena.failed;
}

/*
 * The text does not say whether an address is a run-time one or an offset, so no file may be used.
 */
static int find_mapping(struct script_names *names, const char *path,
			const struct pebt_mapping **found, struct pebt_error *err)
{
	const struct pebt_object object = { .size = sizeof(object),
					    .path = path ? path : UNKNOWN,
					    .anchor = TEXT_ANCHOR };
	const uint64_t key[] = { (uintptr_t)path };
	uint32_t number = key_table_add(&names->paths, &key);

	if (number >= names->mappings.count) {
		struct pebt_mapping *mapping = arena_alloc(&names->arena, sizeof(*mapping));
		int ret = number != KEY_NONE && mapping && array_append(&names->mappings, mapping)
				  ? writer_add_variant(names->ingest->writer, &object, 0, err)
				  : error_no_memory(err);

		if (ret < 0)
			return ret;
		*mapping = (struct pebt_mapping){ .length = FIRST_CONTEXT_MARKER,
						  .object = (uint32_t)ret,
						  .flags = PEBT_MAPPING_ANONYMOUS };
	}
	*found = names->mappings.items[number];
	return 0;
}

static bool add_sighting(struct script_names *names, const struct address_names *given,
			 struct location location, uint64_t before)
{
	struct named_object *object = array_extend(&names->objects, location.object + 1)
					      ? &names->objects.items[location.object]
					      : NULL;
	struct scope scope = { .span = { .address = location.offset, .size = 1 }, .call_file = "" };
	bool ok = object &&
		  array_append(&object->sightings,
			       ((struct symbol){ .span = { .address = location.offset - before,
							   .size = before + 1 },
						 .name = given->function }));

	for (uint32_t i = given->inlined_count; ok && i-- > 0;) {
		scope.name = names->inlined.items[given->first_inlined + i];
		scope.depth++;
		ok = array_append(&object->contents.scopes, scope);
	}
	return ok;
}

int script_names_keep(struct script_names *names, const struct address_names *given,
		      struct pebt_frame *frame, bool is_return_address, struct pebt_error *err)
{
	uint32_t known = names->locations.count, number;
	struct location location;
	uint64_t before = given->offset - min_u64(given->offset, is_return_address);
	int ret = 0;

	if ((!given->function && !given->object) || !frame->address ||
	    frame_is_placeless(frame->address))
		return 0;
	if (!frame->mapping && (ret = find_mapping(names, given->object, &frame->mapping, err)) < 0)
		return ret;
	location = location_of(frame->address - is_return_address, frame->mapping);
	number = key_table_add_words(&names->locations,
				     (const uint64_t[]){ location.object, location.offset }, 2);
	return number < known || (number != KEY_NONE &&
				  add_sighting(names, given, location,
					       min_u64(before, location.offset)))
		       ? 0
		       : error_no_memory(err);
}

static int compare_sightings(const void *a, const void *b)
{
	return compare_u64(span_end(((const struct symbol *)a)->span),
			   span_end(((const struct symbol *)b)->span));
}

/* Neighbouring sightings of one name make a symbol. */
static bool make_symbols(struct named_object *object)
{
	struct contents *contents = &object->contents;
	struct symbol last = { 0 };

	array_sort(&object->sightings, compare_sightings);
	array_each (sighting, &object->sightings) {
		struct symbol symbol = { .span = span_clip(sighting->span, span_end(last.span),
							   UINT64_MAX),
					 .name = sighting->name };

		if (symbol.name && symbol.name == last.name) {
			struct span *span =
				&contents->symbols.items[contents->symbols.count - 1].span;

			span->size = span_end(symbol.span) - span->address;
		} else if (symbol.name && !array_append(&contents->symbols, symbol)) {
			return false;
		}
		last = symbol;
	}
	return contents_sort(contents);
}

int script_names_finish(struct script_names *names, struct pebt_error *err)
{
	int ret = 0;

	for (uint32_t number = 1; number < names->objects.count && ret == 0; number++) {
		struct named_object *object = &names->objects.items[number];

		if (!make_symbols(object))
			return error_no_memory(err);
		if (object->contents.symbols.count)
			ret = ingest_contents(names->ingest, number, &object->contents, err);
	}
	return ret;
}

void script_names_free(struct script_names *names)
{
	array_each (object, &names->objects) {
		array_free(&object->sightings);
		contents_free(&object->contents);
	}
	array_free(&names->objects);
	array_free(&names->frames);
	array_free(&names->inlined);
	array_free(&names->mappings);
	key_table_free(&names->paths);
	key_table_free(&names->locations);
	string_table_free(&names->texts);
	arena_free(&names->arena);
}
