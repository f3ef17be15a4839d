/* SPDX-License-Identifier: MIT */
#include "export/firefox/shared.h"

#include <stdio.h>

#include "export/stacks.h"
#include "model/mappings.h"
#include "model/object_list.h"

/* What the frames at one address have in common. Its rows may be KEY_NONE. */
struct frame_site {
	struct symbolized where;
	int32_t lib; /* also its resource; -1 for none */
	uint32_t name, symbol;
	struct source_line entry;
};

struct firefox_frame {
	uint32_t function, line;
	uint32_t elsewhere; /* its source line, if that is not in its function's file */
	size_t depth;
};

/* The distance of a link address from the first segment, or -1 if it has none that fits. */
static int32_t relative_address(const struct dso *dso, uint64_t address)
{
	uint64_t distance;

	if (!dso || dso_address_kind(dso) != ADDRESS_LINK || !dso_layout(dso)->segments.count)
		return -1;
	distance = address - dso_layout(dso)->segments.items->span.address;
	return distance <= INT32_MAX ? (int32_t)distance : -1;
}

/* Breakpad reads a build-id's first 16 bytes as a little-endian GUID, and adds an age of 0. */
static struct build_id_text breakpad_id(struct pebt_bytes build_id)
{
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	struct build_id_text id = { 0 };

	for (size_t i = 0; build_id.size && i < COUNT_OF(order); i++)
		snprintf(id.text + 2 * i, sizeof("FF0"), "%02X0",
			 order[i] < build_id.size ? build_id.data[order[i]] : 0);
	return id;
}

/* How a symbol server knows a binary. */
static void put_lib(struct json *json, const struct pebt_object *object, const char *architecture)
{
	json_open(json, NULL, '{');
	json_string(json, "arch", architecture ? architecture : "");
	json_string(json, "name", path_file_name(object->path));
	json_string(json, "path", object->path);
	json_string(json, "debugName", path_file_name(object->path));
	json_string(json, "debugPath", object->path);
	json_string(json, "breakpadId", breakpad_id(object->build_id).text);
	json_string(json, "codeId", unless_empty(build_id_text(object->build_id).text));
	json_close(json, '}');
}

static enum firefox_category category_of(const struct symbolized *where)
{
	if (!where->object)
		return CATEGORY_OTHER;
	if (where->dso && dso_is_kernel(where->dso))
		return CATEGORY_KERNEL;
	if (where->dso && object_is_anonymous(where->dso->object))
		return CATEGORY_GENERATED;
	return path_is_system_library(where->object) ? CATEGORY_SYSTEM_LIBRARY : CATEGORY_PROGRAM;
}

static void add_stack(struct result_table *table, uint32_t frame, size_t distance_to_prefix)
{
	COUNT_COLUMN(table, "frame", true, frame);
	COUNT_COLUMN(table, "prefixOffset", true, distance_to_prefix);
	table_end_row(table);
}

static void add_frame(struct result_table *table, const struct frame_site *site,
		      struct firefox_frame frame)
{
	COUNT_COLUMN(table, "func", true, frame.function);
	ID_COLUMN(table, "lib", true, site->lib);
	ID_COLUMN(table, "address", true, relative_address(site->where.dso, site->where.address));
	ROW_COLUMN(table, "nativeSymbol", site->symbol);
	COUNT_COLUMN(table, "inlineDepth", true, frame.depth);
	COUNT_COLUMN(table, "category", true, category_of(&site->where));
	COUNT_COLUMN(table, "line", frame.line && frame.elsewhere == KEY_NONE, frame.line);
	ROW_COLUMN(table, "originalLocation", frame.elsewhere);
	COUNT_COLUMN(table, "subcategory", true, 0);
	COUNT_COLUMN(table, "innerWindowID", true, 0);
	TEXT_COLUMN(table, "column", NULL);
	table_end_row(table);
}

static void add_function(struct result_table *table, uint32_t name, int32_t lib, uint32_t source,
			 uint32_t line)
{
	COUNT_COLUMN(table, "name", true, name);
	ID_COLUMN(table, "resource", true, lib);
	ROW_COLUMN(table, "source", source);
	COUNT_COLUMN(table, "lineNumber", line, line);
	TEXT_COLUMN(table, "columnNumber", NULL);
	TEXT_COLUMN(table, "originalLocation", NULL);
	BOOLEAN_COLUMN(table, "isJS", true, false);
	BOOLEAN_COLUMN(table, "relevantForJS", true, false);
	table_end_row(table);
}

static void add_resource(struct result_table *table, uint32_t name)
{
	COUNT_COLUMN(table, "name", true, name);
	TEXT_COLUMN(table, "host", NULL);
	COUNT_COLUMN(table, "type", true, 1); /* a library */
	table_end_row(table);
}

static void add_symbol(struct result_table *table, const struct frame_site *site, int32_t start)
{
	ID_COLUMN(table, "libIndex", true, site->lib);
	ID_COLUMN(table, "address", true, start);
	COUNT_COLUMN(table, "name", true, site->name);
	COUNT_COLUMN(table, "functionSize", site->where.symbol,
		     min_u64(site->where.symbol->span.size, INT32_MAX));
	table_end_row(table);
}

static void add_source(struct result_table *table, uint32_t name)
{
	COUNT_COLUMN(table, "filename", true, name);
	TEXT_COLUMN(table, "id", NULL);
	COUNT_COLUMN(table, "startLine", true, 1);
	COUNT_COLUMN(table, "startColumn", true, 1);
	TEXT_COLUMN(table, "sourceMapURL", NULL);
	TEXT_COLUMN(table, "content", NULL);
	table_end_row(table);
}

static void add_source_line(struct result_table *table, uint32_t source, uint32_t line)
{
	ROW_COLUMN(table, "source", source);
	COUNT_COLUMN(table, "line", true, line);
	COUNT_COLUMN(table, "column", true, 1);
	table_end_row(table);
}

void firefox_shared_init(struct firefox_shared *shared, struct sampled_stacks *stacks)
{
	struct result_table *tables = shared->tables;
	const struct frame_site nowhere = { 0 };

	*shared = (struct firefox_shared){ .stacks = stacks, .libs.out = &shared->libs_text };
	/* The viewer needs every column, even of a table that stays empty. */
	for (size_t i = 0; i < SHARED_TABLE_COUNT; i++)
		tables[i].is_blank = true;
	add_stack(&tables[SHARED_STACKS], 0, 0);
	add_frame(&tables[SHARED_FRAMES], &nowhere, (struct firefox_frame){ 0 });
	add_function(&tables[SHARED_FUNCTIONS], 0, 0, 0, 0);
	add_resource(&tables[SHARED_RESOURCES], 0);
	add_symbol(&tables[SHARED_SYMBOLS], &nowhere, 0);
	add_source(&tables[SHARED_SOURCES], 0);
	add_source_line(&tables[SHARED_SOURCE_LINES], 0, 0);
}

/* Finds the row that has this key. If it is a new one, the caller must add it. */
static bool is_new_row(struct firefox_shared *shared, size_t table, uint64_t first, uint64_t second,
		       uint32_t *row)
{
	const uint64_t key[] = { first, second };

	*row = key_table_add(&shared->keys[table], &key);
	shared->failed |= *row == KEY_NONE;
	return *row == shared->tables[table].rows;
}

static uint32_t string_of(struct firefox_shared *shared, const char *text)
{
	uint32_t number = string_table_add(&shared->strings, text);

	shared->failed |= number == KEY_NONE;
	return number;
}

/* Gives the number of the name that has been put in `text`. */
static uint32_t take_name(struct firefox_shared *shared)
{
	uint32_t number = string_of(shared, buffer_text(&shared->text));

	shared->failed |= shared->text.failed;
	buffer_clear(&shared->text);
	return number;
}

static uint32_t source_of(struct firefox_shared *shared, const char *file)
{
	uint32_t name = file ? string_of(shared, file) : 0, row = KEY_NONE;

	if (file && is_new_row(shared, SHARED_SOURCES, name, 0, &row))
		add_source(&shared->tables[SHARED_SOURCES], name);
	return row;
}

static int32_t lib_of(struct firefox_shared *shared, const struct code_group *group)
{
	const struct identities *identities = shared->stacks->ips.identities;
	const struct pebt_object *object;
	uint32_t row;

	if (!group->location.object)
		return -1;
	object = catalog_object(identities->catalog, group->location.object);
	if (is_new_row(shared, SHARED_RESOURCES, group->location.object, 0, &row)) {
		add_resource(&shared->tables[SHARED_RESOURCES],
			     string_of(shared, path_file_name(object->path)));
		if (row)
			json_break_line(&shared->libs);
		put_lib(&shared->libs, object,
			identities_cpu(identities, group->event_kind)->architecture);
	}
	return (int32_t)row;
}

static struct frame_site site_of(struct firefox_shared *shared, uint32_t ip)
{
	const struct sampled_ips *ips = &shared->stacks->ips;
	struct frame_site site = { .where = symbolize(ips->symbolizer, ips->ips.items[ip].location),
				   .lib = lib_of(shared,
						 &ips->groups.items[ips->ips.items[ip].group]),
				   .symbol = KEY_NONE };
	const struct symbol *symbol = site.where.symbol;
	int32_t start = symbol ? relative_address(site.where.dso, symbol->span.address) : -1;

	put_function_name(&shared->text, ips->symbolizer, &site.where);
	site.name = take_name(shared);
	site.entry = function_entry_line(ips->symbolizer, &site.where);
	if (start >= 0 &&
	    is_new_row(shared, SHARED_SYMBOLS, (uint64_t)site.lib, (uint64_t)start, &site.symbol))
		add_symbol(&shared->tables[SHARED_SYMBOLS], &site, start);
	return site;
}

/* An inlined copy of a function is the same function, if its name, file and object are. */
static void add_source_frame(struct firefox_shared *shared, const struct frame_site *site,
			     const struct source_frame *frame, size_t depth)
{
	uint32_t source = source_of(shared, frame->line.file), name = site->name;
	uint32_t home = frame->inlined ? source : source_of(shared, site->entry.file);
	struct firefox_frame row = { .line = frame->line.file ? frame->line.line : 0,
				     .elsewhere = KEY_NONE,
				     .depth = depth };

	if (frame->inlined) {
		put_frame_name(&shared->text, shared->stacks->ips.symbolizer, &site->where,
			       frame->inlined);
		name = take_name(shared);
	}
	if (is_new_row(shared, SHARED_FUNCTIONS, pack_pair(name, (uint32_t)site->lib), home,
		       &row.function))
		add_function(&shared->tables[SHARED_FUNCTIONS], name, site->lib, home,
			     frame->start_line);
	if (source != home && row.line &&
	    is_new_row(shared, SHARED_SOURCE_LINES, source, row.line, &row.elsewhere))
		add_source_line(&shared->tables[SHARED_SOURCE_LINES], source, row.line);
	add_frame(&shared->tables[SHARED_FRAMES], site, row);
}

/* The rows of the frame table have the numbers of the stacks' frames. */
static void add_new_frames(struct firefox_shared *shared)
{
	const struct stack_frame *frames = shared->stacks->frames.items;

	for (size_t next = shared->tables[SHARED_FRAMES].rows;
	     next < shared->stacks->frames.count;) {
		struct frame_site site = site_of(shared, frames[next].ip);
		size_t real = next;

		while (frames[real].source.inlined)
			real++;
		for (; next <= real; next++)
			add_source_frame(shared, &site, &frames[next].source, real - next);
	}
}

uint32_t firefox_shared_stack(struct firefox_shared *shared, uint32_t stack)
{
	uint32_t prefix = 0; /* a row plus 1 */

	shared->failed |= !array_extend(&shared->rows, stack + 1);
	if (!shared->failed && shared->rows.items[stack])
		return shared->rows.items[stack] - 1;
	shared->failed =
		shared->failed || !sampled_stacks_path(shared->stacks, stack, &shared->path);
	if (shared->failed)
		return 0;
	add_new_frames(shared);
	for (size_t i = shared->path.count; i-- > 0;) {
		uint32_t row;

		if (is_new_row(shared, SHARED_STACKS, prefix, shared->path.items[i], &row))
			add_stack(&shared->tables[SHARED_STACKS], shared->path.items[i],
				  prefix ? row + 1 - prefix : 0);
		prefix = row + 1;
	}
	shared->rows.items[stack] = prefix;
	return prefix - 1;
}

void firefox_shared_finish(struct firefox_shared *shared, struct json *json, struct sink *sink)
{
	static const char *const names[SHARED_TABLE_COUNT] = {
		[SHARED_STACKS] = "stackTable",
		[SHARED_FRAMES] = "frameTable",
		[SHARED_FUNCTIONS] = "funcTable",
		[SHARED_RESOURCES] = "resourceTable",
		[SHARED_SYMBOLS] = "nativeSymbols",
		[SHARED_SOURCES] = "sources",
		[SHARED_SOURCE_LINES] = "sourceLocationTable",
	};

	json->out->failed |= shared->failed || shared->libs_text.failed;
	json_open(json, "libs", '[');
	buffer_put(json->out, shared->libs_text.data, shared->libs_text.size);
	json_close(json, ']');
	json_break_line(json);
	json_open(json, "shared", '{');
	for (size_t i = 0; i < SHARED_TABLE_COUNT; i++) {
		size_t rows = shared->tables[i].rows;

		json_open(json, names[i], '{');
		table_put_arrays(&shared->tables[i], json);
		json_number(json, "length", rows);
		json_close(json, '}');
		json_break_line(json);
		sink_pass_on(sink);
		key_table_free(&shared->keys[i]);
	}
	json_open(json, "stringArray", '[');
	for (size_t i = 0; i < shared->strings.strings.count && sink_pass_on(sink); i++)
		json_string(json, NULL, shared->strings.strings.items[i]);
	json_close(json, ']');
	json_close(json, '}');
	string_table_free(&shared->strings);
	buffer_free(&shared->libs_text);
	array_free(&shared->rows);
	array_free(&shared->path);
	buffer_free(&shared->text);
}
