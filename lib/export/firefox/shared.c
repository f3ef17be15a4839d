/* SPDX-License-Identifier: MIT */
#include "export/firefox/shared.h"

#include "export/firefox/libs.h"
#include "export/functions.h"
#include "export/stacks.h"

#define COLUMNS(...) ((const struct firefox_column[]){ __VA_ARGS__, { 0 } })
/* clang-format off */
#define OWN(column) { .name = (column) }
#define ALWAYS(column, json) { .name = (column), .constant = (json) }
/* clang-format on */

static const struct {
	const char *name;
	const struct firefox_column *columns;
} layouts[SHARED_TABLE_COUNT] = {
	[SHARED_STACKS] = { .name = "stackTable",
			    .columns = COLUMNS(OWN("frame"), OWN("prefixOffset")) },
	[SHARED_FRAMES] = { .name = "frameTable",
			    .columns = COLUMNS(
				    OWN("func"), OWN("lib"), OWN("address"), OWN("nativeSymbol"),
				    OWN("inlineDepth"), OWN("category"), OWN("line"),
				    OWN("originalLocation"), ALWAYS("subcategory", "0"),
				    ALWAYS("innerWindowID", "0"), ALWAYS("column", "null")) },
	[SHARED_FUNCTIONS] = { .name = "funcTable",
			       .columns = COLUMNS(OWN("name"), OWN("resource"), OWN("source"),
						  OWN("lineNumber"), ALWAYS("columnNumber", "null"),
						  ALWAYS("originalLocation", "null"),
						  ALWAYS("isJS", "false"),
						  ALWAYS("relevantForJS", "false")) },
	/* Type 1 is a library. */
	[SHARED_RESOURCES] = { .name = "resourceTable",
			       .columns = COLUMNS(OWN("name"), ALWAYS("host", "null"),
						  ALWAYS("type", "1")) },
	[SHARED_SYMBOLS] = { .name = "nativeSymbols",
			     .columns = COLUMNS(OWN("libIndex"), OWN("address"), OWN("name"),
						OWN("functionSize")) },
	[SHARED_SOURCES] = { .name = "sources",
			     .columns = COLUMNS(
				     OWN("filename"), ALWAYS("id", "null"),
				     ALWAYS("startLine", "1"), ALWAYS("startColumn", "1"),
				     ALWAYS("sourceMapURL", "null"), ALWAYS("content", "null")) },
	[SHARED_SOURCE_LINES] = { .name = "sourceLocationTable",
				  .columns = COLUMNS(OWN("source"), OWN("line"),
						     ALWAYS("column", "1")) },
};

/* What the frames at one address have in common. */
struct frame_site {
	struct symbolized where;
	int64_t lib; /* also its resource; -1 for none */
	int64_t name, symbol;
	struct source_line entry;
};

void firefox_shared_init(struct firefox_shared *shared, struct sampled_stacks *stacks)
{
	*shared = (struct firefox_shared){ .stacks = stacks };
	for (size_t i = 0; i < SHARED_TABLE_COUNT; i++)
		shared->tables[i].columns = layouts[i].columns;
}

/* Gives the row that has this key. If there is none, `values` become it. */
static uint32_t row_of(struct firefox_shared *shared, size_t table, uint64_t first, uint64_t second,
		       const int64_t *values)
{
	const uint64_t key[] = { first, second };
	uint32_t row = key_table_add(&shared->keys[table], &key);

	shared->failed |= row == KEY_NONE;
	return row == shared->tables[table].count
		       ? firefox_table_add(&shared->tables[table], values)
		       : row;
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
	uint32_t number;

	buffer_put_string(&shared->text, "");
	shared->failed |= shared->text.failed;
	number = string_of(shared, shared->failed ? "" : (const char *)shared->text.data);
	buffer_clear(&shared->text);
	return number;
}

static int64_t source_of(struct firefox_shared *shared, const char *file)
{
	uint32_t name = file ? string_of(shared, file) : 0;

	return file ? row_of(shared, SHARED_SOURCES, name, 0, (const int64_t[]){ name }) : NO_VALUE;
}

static int64_t lib_of(struct firefox_shared *shared, const struct code_group *group)
{
	const struct identities *identities = shared->stacks->ips.identities;
	uint32_t count = shared->tables[SHARED_RESOURCES].count, row;
	const struct pebt_object *object;

	if (!group->location.object)
		return -1;
	object = catalog_object(identities->catalog, group->location.object);
	row = row_of(shared, SHARED_RESOURCES, group->location.object, 0,
		     (const int64_t[]){ string_of(shared, path_file_name(object->path)) });
	if (row == count) {
		put_plain(&shared->libs, row ? ",\n" : "");
		put_firefox_lib(&shared->libs, object,
				identities_cpu(identities, group->event_kind)->architecture);
	}
	return row;
}

static struct frame_site site_of(struct firefox_shared *shared, uint32_t ip)
{
	const struct sampled_ips *ips = &shared->stacks->ips;
	struct frame_site site = { .where = symbolize(ips->symbolizer, ips->ips.items[ip].location),
				   .lib = lib_of(shared,
						 &ips->groups.items[ips->ips.items[ip].group]),
				   .symbol = NO_VALUE };
	const struct symbol *symbol = site.where.symbol;
	int32_t start =
		symbol ? firefox_relative_address(site.where.dso, symbol->span.address) : -1;

	put_function_name(&shared->text, ips->symbolizer, &site.where);
	site.name = take_name(shared);
	site.entry = function_entry_line(ips->symbolizer, &site.where);
	if (start >= 0)
		site.symbol =
			row_of(shared, SHARED_SYMBOLS, (uint64_t)site.lib, (uint64_t)start,
			       (const int64_t[]){ site.lib, start, site.name,
						  (int64_t)min_u64(symbol->span.size, INT32_MAX) });
	return site;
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

static int64_t line_number(uint32_t line)
{
	return line ? line : NO_VALUE;
}

/* An inlined copy of a function is the same function, if its name, file and object are. */
static void add_frame(struct firefox_shared *shared, const struct frame_site *site,
		      const struct source_frame *frame, size_t depth)
{
	int64_t source = source_of(shared, frame->line.file), name = site->name;
	int64_t home = frame->inlined ? source : source_of(shared, site->entry.file);
	int64_t line = line_number(frame->line.file ? frame->line.line : 0), elsewhere = NO_VALUE;
	uint32_t function;

	if (frame->inlined) {
		put_frame_name(&shared->text, shared->stacks->ips.symbolizer, &site->where,
			       frame->inlined);
		name = take_name(shared);
	}
	function =
		row_of(shared, SHARED_FUNCTIONS, pack_pair((uint32_t)name, (uint32_t)site->lib),
		       (uint64_t)home,
		       (const int64_t[]){ name, site->lib, home, line_number(frame->start_line) });
	/* A frame's own line is read as one of its function's file. */
	if (source != home && line != NO_VALUE) {
		elsewhere = row_of(shared, SHARED_SOURCE_LINES, (uint64_t)source, (uint64_t)line,
				   (const int64_t[]){ source, line });
		line = NO_VALUE;
	}
	firefox_table_add(
		&shared->tables[SHARED_FRAMES],
		(const int64_t[]){ function, site->lib,
				   firefox_relative_address(site->where.dso, site->where.address),
				   site->symbol, (int64_t)depth, category_of(&site->where), line,
				   elsewhere });
}

/* The rows of the frame table have the numbers of the stacks' frames. */
static void add_new_frames(struct firefox_shared *shared)
{
	const struct stack_frame *frames = shared->stacks->frames.items;

	for (size_t next = shared->tables[SHARED_FRAMES].count;
	     next < shared->stacks->frames.count;) {
		struct frame_site site = site_of(shared, frames[next].ip);
		size_t real = next;

		while (frames[real].source.inlined)
			real++;
		for (; next <= real; next++)
			add_frame(shared, &site, &frames[next].source, real - next);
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
		int64_t distance = prefix ? shared->tables[SHARED_STACKS].count + 1 - prefix : 0;

		prefix = 1 + row_of(shared, SHARED_STACKS, prefix, shared->path.items[i],
				    (const int64_t[]){ shared->path.items[i], distance });
	}
	shared->rows.items[stack] = prefix;
	return prefix - 1;
}

void put_firefox_shared(struct sink *sink, const struct firefox_shared *shared)
{
	struct buffer *out = &sink->bytes;

	out->failed |= shared->failed || shared->libs.failed;
	put_plain(out, "\"libs\":[");
	buffer_put(out, shared->libs.data, shared->libs.size);
	put_plain(out, "],\n\"shared\":{");
	for (size_t i = 0; i < SHARED_TABLE_COUNT; i++)
		put_firefox_table(sink, layouts[i].name, &shared->tables[i]);
	put_plain(out, "\"stringArray\":[");
	for (size_t i = 0; i < shared->strings.strings.count && sink_pass_on(sink); i++) {
		put_plain(out, i ? "," : "");
		put_json_string(out, shared->strings.strings.items[i]);
	}
	put_plain(out, "]}");
}

void firefox_shared_free(struct firefox_shared *shared)
{
	for (size_t i = 0; i < SHARED_TABLE_COUNT; i++) {
		array_free(&shared->tables[i].values);
		key_table_free(&shared->keys[i]);
	}
	string_table_free(&shared->strings);
	buffer_free(&shared->libs);
	array_free(&shared->rows);
	array_free(&shared->path);
	buffer_free(&shared->text);
}
