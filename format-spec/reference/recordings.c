/* SPDX-License-Identifier: MIT */
#include "recordings.h"

#include <inttypes.h>
#include <stdio.h>

#include "fail.h"
#include "fields.h"
#include "print.h"

enum {
	MOST_DESCRIPTION_BYTES = 1 << 24
};
enum {
	TAG_ID = 1,
	TAG_CPU = 10,
	TAG_EVENTS = 11,
	TAG_OMISSIONS = 12,
	TAG_REGIONS = 18,
	TAG_LABELS = 23,
	TAG_SETTINGS = 24,
	TAG_CORE_TYPES = 18 /* of a CPU */
};

struct recording {
	struct recording *next;
	uint64_t revision;
	size_t event_count, region_count;
	struct bytes fields;
};

static const struct field_rule core_type_rules[] = {
	{ 1, 2, KIND_STRING, NULL }, /* PMU, CPUs */
	{ 3, 4, KIND_FACT, NULL },   /* LBR depth, capabilities */
	{ 0 },
};

static const struct field_rule cpu_rules[] = {
	{ 1, 4, KIND_STRING, NULL }, /* architecture, vendor, brand, CPUID */
	{ 5, 17, KIND_FACT, NULL },  /* family to TSC shift */
	{ TAG_CORE_TYPES, TAG_CORE_TYPES, KIND_LIST, core_type_rules },
	{ 0 },
};

/* An event's fields since version 1.1, which have a line of their own in the listing. */
static const struct field_rule time_rules[] = {
	{ 15, 16, KIND_NUMBER, NULL }, /* time enabled, time running */
	{ 0 },
};

/* An event's fields since version 1.2, each of which has a line of its own too. */
static const struct field_rule detail_rules[] = {
	{ 17, 17, KIND_NUMBER, NULL }, /* details */
	{ 0 },
};

static const struct field_rule model_rules[] = {
	{ 18, 18, KIND_STRING, NULL },
	{ 0 },
};

static const struct field_rule event_rules[] = {
	{ 1, 2, KIND_STRING, NULL },  /* name, core type */
	{ 3, 13, KIND_NUMBER, NULL }, /* type to group leader */
	{ 14, 14, KIND_BYTES, NULL }, /* perf_event_attr */
	{ 0 },
};

static const struct field_rule omission_rules[] = {
	{ 1, 1, KIND_STRING, NULL }, /* what */
	{ 2, 2, KIND_NUMBER, NULL }, /* how many */
	{ 0 },
};

static const struct field_rule region_rules[] = {
	{ 1, 1, KIND_STRING, NULL }, /* name */
	{ 2, 3, KIND_NUMBER, NULL }, /* the region around it, how often it was entered */
	{ 0 },
};

static const struct field_rule label_rules[] = {
	{ 1, 2, KIND_STRING, NULL }, /* key, value */
	{ 0 },
};

static const struct field_rule recording_rules[] = {
	{ TAG_ID, TAG_ID, KIND_BYTES, NULL },
	{ 2, 2, KIND_NUMBER, NULL }, /* flags */
	{ 3, 7, KIND_STRING, NULL }, /* source, tool, command, host, kernel */
	{ 8, 9, KIND_NUMBER, NULL }, /* time origin, start time */
	{ TAG_CPU, TAG_CPU, KIND_STRUCT, cpu_rules },
	{ TAG_EVENTS, TAG_EVENTS, KIND_LIST, event_rules },
	{ TAG_OMISSIONS, TAG_OMISSIONS, KIND_LIST, omission_rules },
	{ TAG_REGIONS, TAG_REGIONS, KIND_LIST, region_rules },
	{ TAG_LABELS, TAG_SETTINGS, KIND_LIST, label_rules },
	{ 0 },
};

/* The recording's fields since version 1.1. Each group has a line of its own in the listing. */
static const struct field_rule more_rules[] = {
	{ 13, 15, KIND_NUMBER, NULL }, /* how it ended, status or signal, pseudonyms */
	{ 0 },
};

static const struct field_rule software_rules[] = {
	{ 16, 17, KIND_STRING, NULL }, /* CPU level, function */
	{ 0 },
};

/* And those since version 1.2. */
static const struct field_rule commit_rules[] = {
	{ 19, 20, KIND_STRING, NULL }, /* the commit, its parent */
	{ 21, 22, KIND_NUMBER, NULL }, /* its time, whether files differed */
	{ 0 },
};

static void check_later_event_fields(struct bytes fields)
{
	struct cursor cursor = cursor_over("a struct of recd", fields);
	struct bytes event;

	while (fields_next(&cursor, TAG_EVENTS, &event)) {
		fields_check(event, time_rules);
		fields_check(event, detail_rules);
		fields_check(event, model_rules);
	}
}

struct description description_read(const struct columns *columns)
{
	struct cursor column = columns_open(columns, "recd");
	struct description description;

	if (cursor_left(&column) > MOST_DESCRIPTION_BYTES)
		fail("recd is larger than 2^24 bytes");
	description.revision = cursor_varint(&column);
	description.fields = cursor_bytes(&column, cursor_left(&column));
	fields_check(description.fields, recording_rules);
	fields_check(description.fields, more_rules);
	fields_check(description.fields, software_rules);
	fields_check(description.fields, commit_rules);
	check_later_event_fields(description.fields);
	description.id = field_bytes(description.fields, TAG_ID);
	if (description.id.size != RECORDING_ID_SIZE)
		fail("the recording's id has %zu bytes", description.id.size);
	description.event_count = fields_count(description.fields, TAG_EVENTS);
	description.region_count = fields_count(description.fields, TAG_REGIONS);
	return description;
}

static struct key id_key(struct bytes id)
{
	struct cursor cursor = cursor_over("the recording's id", id);
	struct key key = { { 0 } };

	key.words[0] = cursor_u64(&cursor);
	key.words[1] = cursor_u64(&cursor);
	return key;
}

static struct recording *append_recording(struct recordings *recordings, struct key key)
{
	struct recording *recording = arena_array(&recordings->arena, 1, sizeof(*recording));

	map_put(&recordings->by_id, &recordings->arena, key, recording);
	if (recordings->last)
		recordings->last->next = recording;
	else
		recordings->first = recording;
	recordings->last = recording;
	return recording;
}

static void check_nothing_removed(const struct recording *kept, const struct description *other)
{
	if ((other->revision > kept->revision && other->event_count < kept->event_count) ||
	    (other->revision < kept->revision && other->event_count > kept->event_count))
		fail("a revision of the recording removes events");
	if ((other->revision > kept->revision && other->region_count < kept->region_count) ||
	    (other->revision < kept->revision && other->region_count > kept->region_count))
		fail("a revision of the recording removes regions");
}

void recordings_add(struct recordings *recordings, const struct description *description)
{
	struct key key = id_key(description->id);
	struct recording *recording = map_get(&recordings->by_id, key);

	if (recording) {
		check_nothing_removed(recording, description);
		if (description->revision <= recording->revision)
			return;
	} else {
		recording = append_recording(recordings, key);
	}
	recording->revision = description->revision;
	recording->event_count = description->event_count;
	recording->region_count = description->region_count;
	recording->fields = bytes_copy(&recordings->arena, description->fields);
}

static void print_field(struct bytes fields, uint64_t tag, enum kind kind)
{
	if (kind == KIND_BYTES) {
		print_bytes(field_bytes(fields, tag));
	} else if (kind == KIND_NUMBER) {
		print_number(field_number(fields, tag));
	} else if (kind == KIND_STRING) {
		print_text(field_string(fields, tag));
	} else if (kind == KIND_FACT) {
		struct fact fact = field_fact(fields, tag);

		printf(" %" PRIx64 ":%" PRIx64, fact.origin, fact.number);
	}
}

/* Prints one line, which leaves out any structs and lists. */
static void print_struct(const char *keyword, struct bytes fields, const struct field_rule *rules)
{
	printf("%s", keyword);
	for (const struct field_rule *rule = rules; rule->first_tag != 0; rule++)
		for (uint64_t tag = rule->first_tag; tag <= rule->last_tag; tag++)
			print_field(fields, tag, rule->kind);
	putchar('\n');
}

/* Whether @rules name a number that is not 0, or a string that is present. */
static bool any_is_set(struct bytes fields, const struct field_rule *rules)
{
	for (const struct field_rule *rule = rules; rule->first_tag != 0; rule++)
		for (uint64_t tag = rule->first_tag; tag <= rule->last_tag; tag++)
			if ((rule->kind == KIND_NUMBER && field_number(fields, tag) != 0) ||
			    (rule->kind == KIND_STRING && field_string(fields, tag)))
				return true;
	return false;
}

static void print_list(const char *keyword, struct bytes fields, uint64_t tag,
		       const struct field_rule *rules)
{
	struct cursor cursor = cursor_over("a struct of recd", fields);
	struct bytes item;

	while (fields_next(&cursor, tag, &item))
		print_struct(keyword, item, rules);
}

static void print_events(struct bytes fields)
{
	struct cursor cursor = cursor_over("a struct of recd", fields);
	struct bytes event;

	while (fields_next(&cursor, TAG_EVENTS, &event)) {
		print_struct("event", event, event_rules);
		if (any_is_set(event, time_rules))
			print_struct("times", event, time_rules);
		if (any_is_set(event, detail_rules))
			print_struct("details", event, detail_rules);
		if (any_is_set(event, model_rules))
			print_struct("model", event, model_rules);
	}
}

void recordings_print(const struct recordings *recordings)
{
	for (const struct recording *each = recordings->first; each; each = each->next) {
		struct bytes cpu = field_bytes(each->fields, TAG_CPU);

		print_struct("recording", each->fields, recording_rules);
		if (any_is_set(each->fields, more_rules))
			print_struct("more", each->fields, more_rules);
		if (any_is_set(each->fields, software_rules))
			print_struct("software", each->fields, software_rules);
		if (any_is_set(each->fields, commit_rules))
			print_struct("commit", each->fields, commit_rules);
		print_struct("cpu", cpu, cpu_rules);
		print_list("core", cpu, TAG_CORE_TYPES, core_type_rules);
		print_events(each->fields);
		print_list("omission", each->fields, TAG_OMISSIONS, omission_rules);
		print_list("region", each->fields, TAG_REGIONS, region_rules);
		print_list("label", each->fields, TAG_LABELS, label_rules);
		print_list("setting", each->fields, TAG_SETTINGS, label_rules);
	}
}
