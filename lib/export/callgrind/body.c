/* SPDX-License-Identifier: MIT */
#include "export/callgrind/body.h"

#include <inttypes.h>

#include "base/sort.h"
#include "export/functions.h"

/* What Callgrind calls an unknown file or object. */
#define UNKNOWN_NAME "???"

/* A record is one of these, with its number, packed into a word. */
enum record_type {
	RECORD_SITE,
	RECORD_CALL,
	RECORD_JUMP
};

struct body_writer {
	const struct callgrind_profile *profile;
	struct symbolizer *symbolizer;
	struct buffer *out;
	struct string_table objects, files;
	struct key_table functions;
	const char *file; /* that the reader takes the next line to be in */
};

struct position {
	const char *object;
	uint64_t address;
	struct source_line line;
};

static struct position position_from(const struct symbolized *where, struct source_line line)
{
	if (!line.file || !*line.file)
		line = (struct source_line){ .file = UNKNOWN_NAME };
	return (struct position){ .object = where->object && *where->object ? where->object
									    : UNKNOWN_NAME,
				  .address = where->address,
				  .line = line };
}

static struct position site_position(const struct body_writer *writer, uint32_t site)
{
	struct symbolized where =
		symbolize(writer->symbolizer, writer->profile->sites.items[site].location);

	return position_from(&where, symbolized_line(&where));
}

static struct position entry_position(const struct body_writer *writer, uint32_t function)
{
	struct symbolized start =
		symbolize_group(writer->symbolizer, writer->profile->functions.items[function]);

	return position_from(&start, function_entry_line(writer->symbolizer, &start));
}

/* A name is spelt out the first time, and its number stands for it afterwards. */
static void put_path(struct body_writer *writer, const char *key, struct string_table *known,
		     const char *path)
{
	size_t count = known->strings.count;
	uint32_t number = string_table_add(known, path);

	writer->out->failed |= number == KEY_NONE;
	put_format(writer->out, "%s=(%" PRIu32 ")%s", key, number + 1, number == count ? " " : "");
	put_shown(writer->out, number == count ? path : "");
	put_plain(writer->out, "\n");
}

/* KCachegrind binds the number to the file and the object that were given just before it. */
static void put_function(struct body_writer *writer, const char *key, uint32_t function)
{
	const struct location start = writer->profile->functions.items[function];
	const uint64_t known[] = { function };
	uint32_t count = writer->functions.count,
		 number = key_table_add(&writer->functions, &known);

	writer->out->failed |= number == KEY_NONE;
	put_format(writer->out, "%s=(%" PRIu32 ")", key, number + 1);
	if (number == count && !start.object && start.offset == UNKNOWN_CALLER) {
		put_plain(writer->out, " [unknown caller]");
	} else if (number == count) {
		struct symbolized where = symbolize_group(writer->symbolizer, start);

		put_plain(writer->out, " ");
		put_function_name(writer->out, writer->symbolizer, &where);
	}
	put_plain(writer->out, "\n");
}

/* callgrind_annotate shortens the current file's path but not a target's, so it is not repeated. */
static void put_target_file(struct body_writer *writer, const char *key, const char *file)
{
	if (strcmp(file, writer->file) != 0)
		put_path(writer, key, &writer->files, file);
}

static void put_position(struct buffer *out, struct position position)
{
	put_hex(out, position.address);
	put_plain(out, " ");
	put_decimal(out, position.line.line);
}

static void put_costs(struct body_writer *writer, const uint64_t *costs)
{
	for (size_t type = 0; type < writer->profile->types.count; type++) {
		put_plain(writer->out, " ");
		put_decimal(writer->out, costs[type]);
	}
}

static uint64_t count_of_call(const struct cost_call *call)
{
	return call->samples ? call->samples : call->entries;
}

static void put_call(struct body_writer *writer, const struct cost_call *call,
		     struct position source)
{
	struct position callee = entry_position(writer, call->callee);

	if (strcmp(callee.object, source.object) != 0)
		put_path(writer, "cob", &writer->objects, callee.object);
	put_target_file(writer, "cfi", callee.line.file);
	put_function(writer, "cfn", call->callee);
	put_format(writer->out, "calls=%" PRIu64 " ", count_of_call(call));
	put_position(writer->out, callee);
	put_plain(writer->out, "\n");
}

static void put_jump(struct body_writer *writer, const struct cost_jump *jump)
{
	const struct cost_site *sites = writer->profile->sites.items;
	uint32_t function = sites[jump->target].function;
	struct position target = site_position(writer, jump->target);

	if (function == sites[jump->site].function) {
		put_target_file(writer, "jfi", target.line.file);
	} else {
		struct source_line entry = entry_position(writer, function).line;

		/* One name gives both the function's file and the target's. */
		if (strcmp(entry.file, target.line.file) != 0)
			target.line = entry;
		put_path(writer, "jfi", &writer->files, entry.file);
		put_function(writer, "jfn", function);
	}
	/* As Callgrind writes it and KCachegrind reads it, which is not as the manual has it.
	 */
	if (jump->is_conditional)
		put_format(writer->out, "jcnd=%" PRIu64 "/%" PRIu64 " ", jump->taken,
			   sites[jump->site].reached);
	else
		put_format(writer->out, "jump=%" PRIu64 " ", jump->taken);
	put_position(writer->out, target);
	put_plain(writer->out, "\n");
}

static uint32_t site_of(const struct callgrind_profile *profile, uint64_t record)
{
	uint32_t number = (uint32_t)record;

	return record >> 32 == RECORD_CALL   ? profile->calls.items[number].site
	       : record >> 32 == RECORD_JUMP ? profile->jumps.items[number].site
					     : number;
}

static void put_record(struct body_writer *writer, uint64_t record)
{
	const struct callgrind_profile *profile = writer->profile;
	struct position source = site_position(writer, site_of(profile, record));
	enum record_type type = (enum record_type)(record >> 32);
	uint32_t number = (uint32_t)record;

	put_target_file(writer, "fi", source.line.file);
	writer->file = source.line.file;
	if (type == RECORD_CALL)
		put_call(writer, &profile->calls.items[number], source);
	if (type == RECORD_JUMP)
		put_jump(writer, &profile->jumps.items[number]);
	put_position(writer->out, source);
	if (type != RECORD_JUMP)
		put_costs(writer,
			  costs_at(profile,
				   type == RECORD_CALL ? &profile->inclusive : &profile->self,
				   number));
	put_plain(writer->out, "\n");
}

static void begin_function(struct body_writer *writer, uint32_t function)
{
	struct position entry = entry_position(writer, function);

	put_plain(writer->out, "\n");
	put_path(writer, "ob", &writer->objects, entry.object);
	put_path(writer, "fl", &writer->files, entry.line.file);
	put_function(writer, "fn", function);
	writer->file = entry.line.file;
}

static bool list_record(const struct callgrind_profile *profile, sort_list *records,
			enum record_type type, size_t number)
{
	struct sort_item item = { .value = pack_pair(type, (uint32_t)number) };

	item.key = profile->sites.items[site_of(profile, item.value)].location.offset;
	return array_append(records, item);
}

static bool has_cost(const struct callgrind_profile *profile, size_t site)
{
	for (size_t type = 0; type < profile->types.count; type++)
		if (costs_at(profile, &profile->self, site)[type])
			return true;
	return false;
}

/* Sorts them by function, which is left in their keys, and then by address. */
static bool list_records(const struct callgrind_profile *profile, sort_list *records)
{
	bool ok = true;

	for (size_t i = 0; ok && i < profile->sites.count; i++)
		ok = !has_cost(profile, i) || list_record(profile, records, RECORD_SITE, i);
	for (size_t i = 0; ok && i < profile->calls.count; i++)
		ok = !count_of_call(&profile->calls.items[i]) ||
		     list_record(profile, records, RECORD_CALL, i);
	for (size_t i = 0; ok && i < profile->jumps.count; i++)
		ok = list_record(profile, records, RECORD_JUMP, i);
	if (!ok || !sort_items(records->items, records->count))
		return false;
	array_each (record, records)
		record->key = profile->sites.items[site_of(profile, record->value)].function;
	return sort_items(records->items, records->count);
}

static void put_totals(struct buffer *out, const struct callgrind_profile *profile)
{
	put_plain(out, "\ntotals:");
	for (size_t type = 0; type < profile->types.count; type++) {
		uint64_t total = 0;

		for (size_t site = 0; site < profile->sites.count; site++)
			cost_add(&total, costs_at(profile, &profile->self, site)[type]);
		put_format(out, " %" PRIu64, total);
	}
	put_plain(out, "\n");
}

bool write_callgrind_body(const struct callgrind_profile *profile, struct sink *sink)
{
	struct body_writer writer = { .profile = profile,
				      .symbolizer = query_symbolizer(profile->query),
				      .out = &sink->bytes };
	sort_list records = { 0 };
	bool ok = list_records(profile, &records);

	for (size_t i = 0; ok && i < records.count && sink_pass_on(sink); i++) {
		if (!i || records.items[i].key != records.items[i - 1].key)
			begin_function(&writer, (uint32_t)records.items[i].key);
		put_record(&writer, records.items[i].value);
	}
	put_totals(writer.out, profile);
	array_free(&records);
	string_table_free(&writer.objects);
	string_table_free(&writer.files);
	key_table_free(&writer.functions);
	return ok;
}
