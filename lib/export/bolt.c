/* SPDX-License-Identifier: MIT */
#include "export/optimisers.h"

struct bolt_writer {
	const struct object_profile *profile;
	struct sink *sink;
	/* Later BOLTs want a library's build-id, and none for a program. */
	struct build_id_text prefix;
};

static void put_addresses(const struct bolt_writer *writer, char type, const uint64_t *addresses,
			  size_t count)
{
	struct buffer *out = &writer->sink->bytes;

	buffer_put(out, &type, 1);
	for (size_t i = 0; i < count; i++) {
		put_plain(out, " ");
		put_plain(out, addresses[i] == OUTSIDE ? "X" : writer->prefix.text);
		put_plain(out, addresses[i] == OUTSIDE || *writer->prefix.text ? ":" : "");
		put_bare_hex(out, addresses[i] == OUTSIDE ? 0 : addresses[i]);
	}
	put_plain(out, " ");
}

static void end_line(const struct bolt_writer *writer, uint64_t number)
{
	put_decimal(&writer->sink->bytes, number);
	put_plain(&writer->sink->bytes, "\n");
	sink_pass_on(writer->sink);
}

static void put_branch(const struct bolt_writer *writer, const struct profiled_branch *branch,
		       uint64_t count)
{
	put_addresses(writer, 'B', (const uint64_t[]){ branch->from, branch->to }, 2);
	put_decimal(&writer->sink->bytes, count);
	put_plain(&writer->sink->bytes, " ");
	end_line(writer, branch->mispredicts);
}

static void put_range(const struct bolt_writer *writer, char type,
		      const struct profiled_range *range, uint64_t count)
{
	if (!count)
		return;
	put_addresses(writer, type, (const uint64_t[]){ range->start, range->end }, 2);
	end_line(writer, count);
}

static void put_ranges(const struct bolt_writer *writer)
{
	const struct object_profile *profile = writer->profile;
	uint64_t inside = 0, outside = 0;

	for (size_t i = 0; i < profile->ranges.count; i++) {
		const struct profiled_range *range = &profile->ranges.items[i];
		uint64_t *sum = range->is_entered_from_outside ? &outside : &inside;

		*sum = saturating_add(*sum, range->count);
		if (i + 1 < profile->ranges.count && range[1].start == range->start &&
		    range[1].end == range->end)
			continue;
		put_range(writer, 'F', range, inside);
		put_range(writer, 'f', range, outside);
		inside = outside = 0;
	}
}

/* A trace record counts its branch too, so subtract that count from the branch's in `left`. */
static void put_traces(const struct bolt_writer *writer, uint64_t *left)
{
	const struct object_profile *profile = writer->profile;

	array_each (range, &profile->ranges) {
		const struct profiled_branch *branch =
			object_profile_branch(profile, range->origin, range->start);
		uint64_t *count = branch ? &left[branch - profile->branches.items] : NULL;

		if (!count || range->origin == OUTSIDE) {
			put_range(writer, range->follows_return ? 'r' : 'f', range, range->count);
			continue;
		}
		*count -= min_u64(*count, range->count);
		put_addresses(writer, range->follows_return ? 'R' : 'T',
			      (const uint64_t[]){ range->origin, range->start, range->end }, 3);
		end_line(writer, range->count);
	}
}

bool write_bolt(const struct object_profile *profile, bool as_traces, struct sink *sink)
{
	const struct pebt_object *object = profile->dso->object;
	struct bolt_writer writer = { .profile = profile, .sink = sink };
	u64_array left = { 0 };

	if (!array_resize(&left, profile->branches.count))
		return false;
	if (library_name_length(path_file_name(object->path)))
		writer.prefix = build_id_text(object->build_id);
	for (size_t i = 0; i < left.count; i++)
		left.items[i] = profile->branches.items[i].count;
	if (as_traces)
		put_traces(&writer, left.items);
	else
		put_ranges(&writer);
	/* All BOLTs take mispredicts in a branch record; only the newest do in a trace record. */
	for (size_t i = 0; i < left.count; i++)
		if (left.items[i] || profile->branches.items[i].mispredicts)
			put_branch(&writer, &profile->branches.items[i], left.items[i]);
	array_free(&left);
	return true;
}
