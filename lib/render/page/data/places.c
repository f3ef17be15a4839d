/* SPDX-License-Identifier: MIT */
#include "render/page/data/places.h"

#include "table/table.h"

static uint32_t checked(struct places *places, uint32_t number, bool ok)
{
	places->failed |= !ok || number == KEY_NONE;
	return places->failed ? KEY_NONE : number;
}

uint32_t places_text(struct places *places, const char *text)
{
	return text ? checked(places, string_table_add(&places->texts, text), true) : KEY_NONE;
}

static uint32_t add_frame(struct places *places, const struct source_frame *source, uint32_t caller)
{
	const struct page_frame frame = {
		.inlined = places_text(places,
				       symbolizer_demangle(places->symbolizer, source->inlined)),
		.file = places_text(places, source->line.file),
		.line = source->line.line,
		.caller = caller,
		.is_own = source->is_own,
	};
	const uint64_t key[] = { pack_pair(frame.inlined, frame.file),
				 pack_pair(frame.line, caller) };
	uint32_t number = key_table_add(&places->frame_keys, &key);

	return checked(places, number,
		       number != places->frames.count || array_append(&places->frames, frame));
}

uint32_t places_frame(struct places *places, const struct symbolized *where)
{
	struct source_frames frames;
	uint32_t frame = KEY_NONE;

	symbolize_frames(places->symbolizer, where, &frames);
	if (frames.count == 1 && !frames.items->line.file)
		return KEY_NONE;
	for (size_t i = frames.count; i-- > 0;)
		frame = add_frame(places, &frames.items[i], frame);
	return frame;
}

static bool add_function(struct places *places, uint32_t number)
{
	struct page_function function = { .start = places->numbered.all.items[number].start,
					  .frame = KEY_NONE,
					  .pack = KEY_NONE };

	if (function.start.symbol)
		function.frame = places_frame(places, &function.start);
	return array_append(&places->functions, function);
}

static bool add_part(struct places *places, uint32_t function, const struct symbolized *where)
{
	const struct page_part part = { .function = function,
					.span = where->symbol->span,
					.is_cold = !where->dso->is_run_time };
	const uint64_t key[] = { function, part.span.address };
	uint32_t number = key_table_add(&places->part_keys, &key);

	return number != KEY_NONE &&
	       (number < places->parts.count || array_append(&places->parts, part));
}

uint32_t places_function(struct places *places, const struct symbolized *where)
{
	uint32_t number;
	bool ok;

	places->numbered.symbolizer = places->symbolizer;
	number = functions_add(&places->numbered, where, NULL);
	ok = number < places->functions.count ||
	     (number == places->functions.count && add_function(places, number));
	if (ok && where->dso && where->symbol &&
	    where->symbol != places->functions.items[number].start.symbol)
		ok = add_part(places, number, where);
	return checked(places, number, ok);
}

uint32_t places_add(struct places *places, const struct symbolized *where, bool starts_instruction)
{
	struct place place = { .dso = where->dso,
			       .address = where->address,
			       .function = places_function(places, where),
			       .starts_instruction = starts_instruction };
	const uint64_t key[] = { place.function, place.address };
	uint32_t number = key_table_add(&places->place_keys, &key);

	if (number != places->all.count)
		return checked(places, number, true);
	place.frame = places_frame(places, where);
	return checked(places, number, array_append(&places->all, place));
}

void places_warm(struct places *places, uint32_t place, uint64_t count)
{
	struct page_function *function;

	if (place == KEY_NONE)
		return;
	function = &places->functions.items[places->all.items[place].function];
	function->heat = saturating_add(function->heat, count);
}

static const char *unless_same(const char *text, const char *other)
{
	return text && strcmp(text, other) != 0 ? text : NULL;
}

/* Adds the columns of a name, and of its shorter form if it has one. */
static void add_name(struct result_table *table, struct symbolizer *symbolizer, const char *name,
		     bool is_function)
{
	TEXT_COLUMN(table, "name", name);
	TEXT_COLUMN(table, "shortName",
		    name && is_function ? unless_same(symbolizer_label(symbolizer, name), name)
					: NULL);
}

static void put_functions(struct places *places, struct json *json)
{
	struct result_table table = { 0 };

	array_each (function, &places->functions) {
		const struct symbolized *start = &function->start;
		const char *name = symbolizer_name(places->symbolizer, start->symbol);

		add_name(&table, places->symbolizer, name, true);
		TEXT_COLUMN(&table, "mangled",
			    name ? unless_same(start->symbol->name, name) : NULL);
		ROW_COLUMN(&table, "object", places_text(places, start->object));
		ADDRESS_COLUMN(&table, "start", true, start->address);
		COUNT_COLUMN(&table, "size", start->symbol, start->symbol->span.size);
		TEXT_COLUMN(&table, "addressKind", address_kind_name(start->kind));
		ROW_COLUMN(&table, "frame", function->frame);
		ROW_COLUMN(&table, "pack", function->pack);
		if (places->compared.comparison)
			places->failed |= !compared_name_columns(&table, places->compared, start,
								 function->pack != KEY_NONE);
		table_end_row(&table);
	}
	table_put_object(&table, json, "functions");
}

static void put_parts(const struct places *places, struct json *json)
{
	struct result_table table = { 0 };

	array_each (part, &places->parts) {
		COUNT_COLUMN(&table, "function", true, part->function);
		ADDRESS_COLUMN(&table, "start", true, part->span.address);
		COUNT_COLUMN(&table, "size", true, part->span.size);
		BOOLEAN_COLUMN(&table, "isCold", true, part->is_cold);
		table_end_row(&table);
	}
	table_put_object(&table, json, "parts");
}

static void put_frames(const struct places *places, struct json *json)
{
	struct result_table table = { 0 };

	array_each (frame, &places->frames) {
		ROW_COLUMN(&table, "inlined", frame->inlined);
		ROW_COLUMN(&table, "file", frame->file);
		COUNT_COLUMN(&table, "line", true, frame->line);
		ROW_COLUMN(&table, "caller", frame->caller);
		BOOLEAN_COLUMN(&table, "isOwn", true, frame->is_own);
		table_end_row(&table);
	}
	table_put_object(&table, json, "frames");
}

static void put_places(const struct places *places, struct json *json)
{
	struct result_table table = { 0 };

	array_each (place, &places->all) {
		COUNT_COLUMN(&table, "function", true, place->function);
		ADDRESS_COLUMN(&table, "address", true, place->address);
		ROW_COLUMN(&table, "frame", place->frame);
		table_end_row(&table);
	}
	table_put_object(&table, json, "places");
}

static void put_texts(const struct places *places, struct json *json)
{
	ARRAY(bool) is_function = { 0 };
	struct result_table table = { 0 };

	if (!array_reset(&is_function, places->texts.strings.count)) {
		json->out->failed = true;
		return;
	}
	array_each (frame, &places->frames)
		if (frame->inlined != KEY_NONE)
			is_function.items[frame->inlined] = true;
	for (size_t i = 0; i < is_function.count; i++) {
		add_name(&table, places->symbolizer, places->texts.strings.items[i],
			 is_function.items[i]);
		table_end_row(&table);
	}
	table_put_object(&table, json, "texts");
	array_free(&is_function);
}

/* A label shows what tells its function from all the others. */
static void offer_names(struct places *places)
{
	struct symbolizer *symbolizer = places->symbolizer;

	array_each (function, &places->functions)
		if (symbolizer_name(symbolizer, function->start.symbol))
			function_labels_add(&symbolizer->labels,
					    symbolizer_name(symbolizer, function->start.symbol));
	array_each (frame, &places->frames)
		if (frame->inlined != KEY_NONE)
			function_labels_add(&symbolizer->labels,
					    places->texts.strings.items[frame->inlined]);
}

void places_put(struct places *places, struct json *json)
{
	offer_names(places);
	put_functions(places, json);
	put_parts(places, json);
	put_frames(places, json);
	put_places(places, json);
	put_texts(places, json);
	json->out->failed |= places->failed;
}

void places_free(struct places *places)
{
	string_table_free(&places->texts);
	array_free(&places->functions);
	array_free(&places->parts);
	array_free(&places->frames);
	array_free(&places->all);
	functions_free(&places->numbered);
	key_table_free(&places->part_keys);
	key_table_free(&places->frame_keys);
	key_table_free(&places->place_keys);
}
