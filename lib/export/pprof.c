/* SPDX-License-Identifier: MIT */
#include "base/gzip.h"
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
	uint32_t default_kind;
	struct buffer profile;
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
	put_message(&writer->profile, field, &writer->outer);
}

/* Moves the writer's text into the string table, and gives its number there. */
static uint32_t take_text(struct pprof_writer *writer)
{
	uint32_t number = string_table_add(&writer->strings, buffer_text(&writer->text));

	writer->failed |= number == KEY_NONE || writer->text.failed;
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
		 * The last four say that it has names, files, lines and inlining, so pprof seeks
		 * none.
		 */
		PUT_NUMBERS(&writer->outer, id, segment->span.address, span_end(segment->span),
			    segment->offset, path, build_id, true, true, true, true);
		end_message(writer, PROFILE_MAPPING);
	}
	return id;
}

static uint64_t function_of(struct pprof_writer *writer, const struct symbolized *where,
			    const struct source_frame *frame)
{
	uint64_t name, mangled = string_of(writer, frame->inlined  ? frame->inlined
						   : where->symbol ? where->symbol->name
								   : NULL);
	uint64_t path = string_of(writer, frame->line.file), id;
	bool is_new;

	put_frame_name(&writer->text, writer->report->stacks.ips.symbolizer, where, frame->inlined);
	name = take_text(writer);
	id = id_of(writer, &writer->functions, name << 32 | mangled, path << 32 | frame->start_line,
		   &is_new);
	if (is_new) {
		PUT_NUMBERS(&writer->outer, id, name, mangled, path, frame->start_line);
		end_message(writer, PROFILE_FUNCTION);
	}
	return id;
}

static struct symbolized site_of(const struct pprof_writer *writer, size_t group)
{
	const struct sampled_ips *ips = &writer->report->stacks.ips;

	return symbolize(ips->symbolizer, ips->groups.items[group].location);
}

static void put_location(struct pprof_writer *writer, size_t group)
{
	const struct sampled_ips *ips = &writer->report->stacks.ips;
	struct symbolized where = site_of(writer, group);
	uint64_t mapping = mapping_of(writer, &where), functions[MAX_SCOPE_DEPTH + 1];
	struct source_frames frames;

	sampled_ips_frames(ips, &where, ips->groups.items[group].is_context, &frames);
	for (size_t i = 0; i < frames.count; i++)
		functions[i] = function_of(writer, &where, &frames.items[i]);
	PUT_NUMBERS(&writer->outer, group + 1, mapping, where.address);
	for (size_t i = 0; i < frames.count; i++) {
		PUT_NUMBERS(&writer->inner, functions[i], frames.items[i].line.line);
		put_message(&writer->outer, LOCATION_LINE, &writer->inner);
	}
	end_message(writer, PROFILE_LOCATION);
}

/* Those that the stacks use. */
static void put_locations(struct pprof_writer *writer)
{
	const struct hot_report *report = writer->report;
	ARRAY(bool) is_caller = { 0 };

	writer->failed |= !array_reset(&is_caller, report->rows.count);
	array_each (ip, &report->stacks.ips.ips)
		if (is_caller.count && ip->is_caller)
			is_caller.items[ip->group] = true;
	for (size_t group = 0; group < is_caller.count; group++)
		if (is_caller.items[group] || report->rows.items[group].tally.samples)
			put_location(writer, group);
	array_free(&is_caller);
}

static bool put_if_program(struct pprof_writer *writer, size_t group)
{
	struct symbolized where = site_of(writer, group);

	return where.object && path_is_program(where.object) && mapping_of(writer, &where);
}

/* pprof takes the first mapping for the program. It may be no more than a caller. */
static void put_program_first(struct pprof_writer *writer)
{
	const struct hot_report *report = writer->report;

	array_each (ranking, &report->rankings)
		array_each (group, &ranking->top)
			if (put_if_program(writer, *group))
				return;
	for (size_t group = 0; group < report->stacks.ips.groups.count; group++)
		if (put_if_program(writer, group))
			return;
}

static void put_sample(struct pprof_writer *writer, size_t stack, const struct grouped_ip *leaf)
{
	uint32_t event_kind = leaf->event_kind;
	const struct hot_report *report = writer->report;
	struct sample_tally tally = report->stacks.by_stack.items[stack];

	for (struct call_node node = { .caller = stack + 1 }; node.caller;) {
		node = call_tree_node(&report->stacks.tree, node.caller - 1);
		buffer_put_varint(&writer->inner, report->stacks.ips.ips.items[node.ip].group + 1);
	}
	put_message(&writer->outer, SAMPLE_LOCATIONS, &writer->inner);
	for (uint32_t kind = 0; kind < report->stacks.ips.identities->events.count; kind++) {
		buffer_put_varint(&writer->inner,
				  kind == event_kind ? min_u64(tally.samples, INT64_MAX) : 0);
		buffer_put_varint(&writer->inner,
				  kind == event_kind ? min_u64(tally.events, INT64_MAX) : 0);
	}
	buffer_put_varint(&writer->inner, event_kind == writer->default_kind
						  ? min_u64(tally.samples, INT64_MAX)
						  : 0);
	put_message(&writer->outer, SAMPLE_VALUES, &writer->inner);
	end_message(writer, PROFILE_SAMPLE);
}

static void put_sample_types(struct pprof_writer *writer)
{
	uint64_t for_go;
	const struct identities *identities = writer->report->stacks.ips.identities;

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
		if (kind == writer->default_kind)
			put_number(&writer->profile, PROFILE_DEFAULT_SAMPLE_TYPE, name);
	}
	/* The default event's samples again, under the one name that Go's compiler looks for. */
	for_go = string_of(writer, "samples");
	PUT_NUMBERS(&writer->outer, for_go, string_of(writer, "count"));
	end_message(writer, PROFILE_SAMPLE_TYPE);
}

bool write_pprof(struct hot_report *report, uint32_t event_kind, struct sink *sink)
{
	struct pprof_writer writer = { .report = report, .default_kind = event_kind };

	string_of(&writer, "");
	put_sample_types(&writer);
	put_number(&writer.profile, PROFILE_TIME,
		   catalog_recording(report->stacks.ips.identities->catalog, 0)->start_time);
	put_program_first(&writer);
	put_locations(&writer);
	for (size_t stack = 0; stack < report->stacks.by_stack.count; stack++)
		if (chained_leaf(&report->stacks, stack))
			put_sample(&writer, stack, chained_leaf(&report->stacks, stack));
	array_each (string, &writer.strings.strings) {
		put_plain(&writer.outer, *string);
		end_message(&writer, PROFILE_STRING);
	}
	put_gzipped(&sink->bytes, &writer.profile);
	buffer_free(&writer.profile);
	string_table_free(&writer.strings);
	key_table_free(&writer.functions);
	key_table_free(&writer.mappings);
	buffer_free(&writer.outer);
	buffer_free(&writer.inner);
	buffer_free(&writer.text);
	return !writer.failed;
}
