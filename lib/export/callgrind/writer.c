/* SPDX-License-Identifier: MIT */
/* The text of a Callgrind file. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "export/callgrind/profile.h"
#include "export/stacks.h"

/* What Callgrind calls an unknown file or object. */
#define UNKNOWN_NAME "???"

enum {
	MAX_NAME_LENGTH = 64
};

struct body_writer {
	const struct callgrind_profile *profile;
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

/*
 * Gives a name of letters, digits and underscores, which `names` did not have before. NULL when
 * memory runs out.
 */
static const char *add_name(struct string_table *names, const char *label)
{
	char name[MAX_NAME_LENGTH + sizeof("_4294967295")] = "e";
	size_t length = !isalpha((unsigned char)*label);

	for (; *label && length < MAX_NAME_LENGTH; label++)
		name[length++] = isalnum((unsigned char)*label) ? *label : '_';
	for (unsigned copy = 2; string_table_find(names, name) != KEY_NONE; copy++)
		snprintf(name + length, sizeof(name) - length, "_%u", copy);
	return string_table_intern(names, name);
}

static void put_events(struct buffer *out, const struct callgrind_profile *profile)
{
	static const struct {
		const char *name, *meaning;
	} measures[] = {
		[COST_EVENTS] = { .name = NULL, .meaning = "" },
		[COST_EXECUTED] = { .name = "Executed",
				    .meaning = "instructions between the branches of " },
		[COST_MISPREDICTED] = { .name = "Mispredicted",
					.meaning = "mispredicts among the branches of " },
	};
	struct string_table names = { 0 };

	array_each (type, &profile->types) {
		const char *label = event_label(pebt_query_event(profile->query, type->event_kind));
		const char *name = measures[type->measure].name;

		name = add_name(&names, name ? name : label);
		out->failed |= !name;
		put_format(out, "event: %s : %s", name ? name : "",
			   measures[type->measure].meaning);
		put_shown(out, label);
		put_plain(out, "\n");
	}
	/* callgrind_annotate ends the header at this line. */
	put_plain(out, "events:");
	array_each (name, &names.strings)
		put_format(out, " %s", *name);
	put_plain(out, "\n");
	string_table_free(&names);
}

static void put_header(struct buffer *out, const struct callgrind_profile *profile)
{
	const struct catalog *catalog = query_catalog(profile->query);
	const struct pebt_event *event = pebt_query_event(profile->query, profile->branch_kind);

	put_plain(out, "# callgrind format\nversion: 1\ncreator: pebt " PACKAGE_VERSION "\n");
	if (catalog->recordings.count == 1 && catalog_recording(catalog, 0)->command) {
		put_plain(out, "cmd: ");
		put_shown(out, catalog_recording(catalog, 0)->command);
		put_plain(out, "\n");
	}
	if (event) {
		put_format(out, "desc: Branches: those %sthat ",
			   event_has_every_branch(event) ? "" : "in the stacks ");
		put_shown(out, event_label(event));
		put_format(out, " recorded%s%s\n",
			   event_has_software_branches(event) ? "; software-made" : "",
			   prediction_caveat(event));
	}
	if (profile->counts_samples)
		put_plain(out,
			  "desc: Call counts: a call in a chain counts the samples that had it\n");
	if (profile->has_estimates)
		put_plain(out, "desc: Inclusive costs: " ESTIMATE_CAVEAT "\n");
	put_plain(out, "positions: instr line\n");
	put_events(out, profile);
}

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
	const struct symbolized *where = &writer->profile->sites.items[site].where;

	return position_from(where, symbolized_line(where));
}

static struct position entry_position(const struct body_writer *writer, uint32_t function)
{
	const struct functions *functions = writer->profile->functions;
	const struct symbolized *start = &functions->all.items[function].start;

	return position_from(start, function_entry_line(functions->symbolizer, start));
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
	const struct functions *functions = writer->profile->functions;
	const uint64_t known[] = { function };
	uint32_t count = writer->functions.count,
		 number = key_table_add(&writer->functions, &known);

	writer->out->failed |= number == KEY_NONE;
	put_format(writer->out, "%s=(%" PRIu32 ")", key, number + 1);
	if (number == count) {
		put_plain(writer->out, " ");
		put_function_name(writer->out, functions->symbolizer,
				  &functions->all.items[function].start);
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

static void put_call(struct body_writer *writer, const struct cost_link *call,
		     struct position source)
{
	struct position callee = entry_position(writer, call->to);
	uint64_t count = call->entries && !(writer->profile->counts_samples && call->samples)
				 ? call->entries
				 : call->samples;

	if (strcmp(callee.object, source.object) != 0)
		put_path(writer, "cob", &writer->objects, callee.object);
	put_target_file(writer, "cfi", callee.line.file);
	put_function(writer, "cfn", call->to);
	/* callgrind_annotate would take the cost of no calls for the caller's own. */
	put_format(writer->out, "calls=%" PRIu64 " ", call->site ? max_u64(count, 1) : 1);
	put_position(writer->out, callee);
	put_plain(writer->out, "\n");
}

static void put_jump(struct body_writer *writer, const struct cost_link *jump)
{
	const struct cost_site *sites = writer->profile->sites.items;
	uint32_t function = sites[jump->to].function;
	struct position target = site_position(writer, jump->to);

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
	/*
	 * As Callgrind writes it and KCachegrind reads it, which is not as the manual has it.
	 */
	if (jump->type == LINK_CONDITIONAL_JUMP)
		put_format(writer->out, "jcnd=%" PRIu64 "/%" PRIu64 " ", jump->entries,
			   sites[jump->site].reached);
	else
		put_format(writer->out, "jump=%" PRIu64 " ", jump->entries);
	put_position(writer->out, target);
	put_plain(writer->out, "\n");
}

/* The records of a file are numbered: first the sites, and then the links. */
static const struct cost_link *link_of(const struct callgrind_profile *profile, size_t record)
{
	return record < profile->sites.count ? NULL
					     : &profile->links.items[record - profile->sites.count];
}

static uint32_t site_of(const struct callgrind_profile *profile, size_t record)
{
	return link_of(profile, record) ? link_of(profile, record)->site : (uint32_t)record;
}

static const uint64_t *costs_of(const struct callgrind_profile *profile, size_t record)
{
	return link_of(profile, record)
		       ? costs_at(profile, &profile->inclusive, record - profile->sites.count)
		       : costs_at(profile, &profile->self, record);
}

static void put_record(struct body_writer *writer, size_t record)
{
	const struct cost_link *link = link_of(writer->profile, record);
	struct position source = site_position(writer, site_of(writer->profile, record));

	put_target_file(writer, "fi", source.line.file);
	writer->file = source.line.file;
	if (link && link->type == LINK_CALL)
		put_call(writer, link, source);
	else if (link)
		put_jump(writer, link);
	put_position(writer->out, source);
	if (!link || link->type == LINK_CALL)
		put_costs(writer, costs_of(writer->profile, record));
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

static bool has_cost(const struct callgrind_profile *profile, size_t record)
{
	for (size_t type = 0; type < profile->types.count; type++)
		if (costs_of(profile, record)[type])
			return true;
	return false;
}

/*
 * Sorts them by function, which is left in their keys, and then by address. Readers take the calls
 * to a function, if it has any, for all of its cost. Only then does it need its unknown caller.
 */
static bool list_records(const struct callgrind_profile *profile, sort_list *records)
{
	ARRAY(bool) is_called = { 0 };
	bool ok = array_reset(&is_called, profile->functions->all.count);

	array_each (link, &profile->links)
		if (ok && link->type == LINK_CALL && link->site)
			is_called.items[link->to] = true;
	for (size_t i = 0; ok && i < profile->sites.count + profile->links.count; i++) {
		const struct cost_link *link = link_of(profile, i);

		if (link ? link->site || is_called.items[link->to] : has_cost(profile, i))
			ok = array_append(records,
					  ((struct sort_item){
						  .key = profile->sites.items[site_of(profile, i)]
								 .where.address,
						  .value = i }));
	}
	array_free(&is_called);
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

bool write_callgrind(const struct callgrind_profile *profile, struct sink *sink)
{
	struct body_writer writer = { .profile = profile, .out = &sink->bytes };
	sort_list records = { 0 };
	bool ok = list_records(profile, &records);

	put_header(writer.out, profile);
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
