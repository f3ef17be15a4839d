/* SPDX-License-Identifier: MIT */
#include "base/string_table.h"
#include "export/stacks.h"

/* The field numbers of profile.proto. Those of the inner messages start at 1, and are in order. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	LOCATION_LINE = 4,

	WIRE_SIZED = 2,
};

struct pprof_writer {
	const struct hot_report *report;
	struct sink *sink;
	struct string_table strings;
	struct key_table functions, mappings;
	struct buffer outer, inner, text; /* `outer` and `inner` are messages being built */
	bool failed;
};

static void put_number(struct buffer *out, unsigned field, uint64_t value)
{
	buffer_put_varint(out, field << 3);
	buffer_put_varint(out, value);
}

/* As fields 1, 2, 3 and so on. */
static void put_numbers(struct buffer *out, const uint64_t *values, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (values[i])
			put_number(out, i + 1, values[i]);
}

#define PUT_NUMBERS(out, ...)                                                                      \
	put_numbers(out, (const uint64_t[]){ __VA_ARGS__ },                                        \
		    sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

/* Moves `message` into a field of `out`. */
static void put_message(struct buffer *out, unsigned field, struct buffer *message)
{
	buffer_put_varint(out, field << 3 | WIRE_SIZED);
	buffer_put_sized(out, message->data, message->size);
	out->failed |= message->failed;
	buffer_clear(message);
}

static void end_message(struct pprof_writer *writer, unsigned field)
{
	put_message(&writer->sink->bytes, field, &writer->outer);
	sink_pass_on(writer->sink);
}

/* Moves the writer's text into the string table, and gives its number there. */
static uint32_t take_text(struct pprof_writer *writer)
{
	uint32_t number;

	buffer_put_string(&writer->text, "");
	number = writer->text.failed
			 ? KEY_NONE
			 : string_table_add(&writer->strings, (const char *)writer->text.data);
	writer->failed |= number == KEY_NONE;
	buffer_clear(&writer->text);
	return number;
}

static uint32_t string_of(struct pprof_writer *writer, const char *text)
{
	put_shown(&writer->text, text ? text : "");
	return take_text(writer);
}

/* Gives the key's id, and whether it is new. */
static uint64_t id_of(struct pprof_writer *writer, struct key_table *table, uint64_t first,
		      uint64_t second, bool *is_new)
{
	const uint64_t key[] = { first, second };
	uint32_t count = table->count, number = key_table_add(table, &key);

	writer->failed |= number == KEY_NONE;
	*is_new = number == count;
	return (uint64_t)number + 1;
}

/* Gives a mapping that puts an object at its link addresses. */
static uint64_t mapping_of(struct pprof_writer *writer, const struct symbolized *where)
{
	const struct pebt_object *object = where->dso ? where->dso->object : NULL;
	const struct segment everywhere = { .span = { .address = 0, .size = UINT64_MAX } },
			     *segment;
	bool is_new;
	uint64_t id;

	if (!object)
		return 0;
	segment = spans_find(&dso_layout(where->dso)->segments, where->address);
	segment = segment ? segment : &everywhere;
	id = id_of(writer, &writer->mappings, (uintptr_t)where->dso, segment->span.address,
		   &is_new);
	if (is_new) {
		uint64_t path = string_of(writer, object->path);
		uint64_t build_id = string_of(writer, build_id_text(object->build_id).text);

		/*
		 * The last three fields say that it has names, files and lines, so pprof seeks
		 * none.
		 */
		PUT_NUMBERS(&writer->outer, id, segment->span.address, span_end(segment->span),
			    segment->offset, path, build_id, true, true, true);
		end_message(writer, PROFILE_MAPPING);
	}
	return id;
}

static uint64_t function_of(struct pprof_writer *writer, const struct symbolized *where,
			    const char *file)
{
	uint64_t name, mangled = string_of(writer, where->symbol ? where->symbol->name : NULL);
	uint64_t path = string_of(writer, file), id;
	bool is_new;

	put_frame_name(&writer->text, writer->report->ips.symbolizer, where);
	name = take_text(writer);
	id = id_of(writer, &writer->functions, name << 32 | mangled, path, &is_new);
	if (is_new) {
		PUT_NUMBERS(&writer->outer, id, name, mangled, path);
		end_message(writer, PROFILE_FUNCTION);
	}
	return id;
}

static struct symbolized site_of(const struct pprof_writer *writer, size_t group)
{
	const struct sampled_ips *ips = &writer->report->ips;

	return symbolize(ips->symbolizer, ips->groups.items[group].location);
}

static void put_location(struct pprof_writer *writer, size_t group)
{
	struct symbolized where = site_of(writer, group);
	struct source_line line = symbolized_line(&where);
	uint64_t function = function_of(writer, &where, line.file),
		 mapping = mapping_of(writer, &where);

	PUT_NUMBERS(&writer->outer, group + 1, mapping, where.address);
	PUT_NUMBERS(&writer->inner, function, line.line);
	put_message(&writer->outer, LOCATION_LINE, &writer->inner);
	end_message(writer, PROFILE_LOCATION);
}

/* pprof takes the first mapping for the program. */
static void put_program_first(struct pprof_writer *writer)
{
	const struct hot_report *report = writer->report;

	array_each (ranking, &report->rankings) {
		array_each (group, &ranking->top) {
			struct symbolized where = site_of(writer, *group);

			if (where.object && path_is_program(where.object) &&
			    mapping_of(writer, &where))
				return;
		}
	}
}

static void put_sample(struct pprof_writer *writer, size_t stack, uint32_t event_kind)
{
	const struct hot_report *report = writer->report;
	struct hot_tally tally = report->by_stack.items[stack];

	for (struct call_node node = { .caller = stack + 1 }; node.caller;) {
		node = call_tree_node(report->calls, node.caller - 1);
		buffer_put_varint(&writer->inner, report->ips.ips.items[node.ip].group + 1);
	}
	put_message(&writer->outer, SAMPLE_LOCATIONS, &writer->inner);
	for (uint32_t kind = 0; kind < report->ips.identities->events.count; kind++) {
		buffer_put_varint(&writer->inner,
				  kind == event_kind ? min_u64(tally.samples, INT64_MAX) : 0);
		buffer_put_varint(&writer->inner,
				  kind == event_kind ? min_u64(tally.events, INT64_MAX) : 0);
	}
	put_message(&writer->outer, SAMPLE_VALUES, &writer->inner);
	end_message(writer, PROFILE_SAMPLE);
}

static void put_sample_types(struct pprof_writer *writer, uint32_t default_kind)
{
	const struct identities *identities = writer->report->ips.identities;

	for (uint32_t kind = 0; kind < identities->events.count; kind++) {
		const struct pebt_event *event = identities_event(identities, kind);
		uint64_t count = string_of(writer, "count"), samples;
		uint64_t unit = event_is_clock(event) ? string_of(writer, "nanoseconds") : count;
		uint64_t name = string_of(writer, event_label(event));

		put_shown(&writer->text, event_label(event));
		put_plain(&writer->text, "_samples");
		samples = take_text(writer);
		PUT_NUMBERS(&writer->outer, samples, count);
		end_message(writer, PROFILE_SAMPLE_TYPE);
		PUT_NUMBERS(&writer->outer, name, unit);
		end_message(writer, PROFILE_SAMPLE_TYPE);
		if (kind == default_kind)
			put_number(&writer->sink->bytes, PROFILE_DEFAULT_SAMPLE_TYPE, name);
	}
}

bool write_pprof(const struct hot_report *report, uint32_t event_kind, struct sink *sink)
{
	struct pprof_writer writer = { .report = report, .sink = sink };

	string_of(&writer, "");
	put_sample_types(&writer, event_kind);
	put_number(&sink->bytes, PROFILE_TIME,
		   catalog_recording(report->ips.identities->catalog, 0)->start_time);
	put_program_first(&writer);
	for (size_t group = 0; group < report->ips.groups.count; group++)
		put_location(&writer, group);
	for (size_t stack = 0; stack < report->by_stack.count; stack++)
		if (sampled_leaf(report, stack))
			put_sample(&writer, stack, sampled_leaf(report, stack)->event_kind);
	array_each (string, &writer.strings.strings) {
		put_plain(&writer.outer, *string);
		end_message(&writer, PROFILE_STRING);
	}
	string_table_free(&writer.strings);
	key_table_free(&writer.functions);
	key_table_free(&writer.mappings);
	buffer_free(&writer.outer);
	buffer_free(&writer.inner);
	buffer_free(&writer.text);
	return !writer.failed;
}
