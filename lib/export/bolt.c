/* SPDX-License-Identifier: MIT */
#include "export/object_profile.h"

#include <string.h>

struct bolt_writer {
	const struct object_profile *profile;
	struct sink *sink;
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
		       uint64_t weight)
{
	uint64_t period = writer->profile->stack_period,
		 mispredicts = mispredicts_at_period(&branch->tally, period);

	if (!weight && !mispredicts)
		return;
	put_addresses(writer, 'B', (const uint64_t[]){ branch->from, branch->to }, 2);
	put_decimal(&writer->sink->bytes, count_at_period(weight, period));
	put_plain(&writer->sink->bytes, " ");
	end_line(writer, mispredicts);
}

static void put_range(const struct bolt_writer *writer, char type,
		      const struct profiled_range *range, uint64_t weight)
{
	if (!weight)
		return;
	put_addresses(writer, type, (const uint64_t[]){ range->start, range->end }, 2);
	end_line(writer, count_at_period(weight, writer->profile->stack_period));
}

static void put_ranges(const struct bolt_writer *writer)
{
	const struct object_profile *profile = writer->profile;
	uint64_t inside = 0, outside = 0;

	for (size_t i = 0; i < profile->ranges.count; i++) {
		const struct profiled_range *range = &profile->ranges.items[i];
		uint64_t *sum = range->is_entered_from_outside ? &outside : &inside;

		*sum = saturating_add(*sum, range->weight);
		if (i + 1 < profile->ranges.count && range[1].start == range->start &&
		    range[1].end == range->end)
			continue;
		put_range(writer, 'F', range, inside);
		put_range(writer, 'f', range, outside);
		inside = outside = 0;
	}
}

/* A trace record counts its branch too, so subtract its weight from the branch's in `left`. */
static void put_traces(const struct bolt_writer *writer, uint64_t *left)
{
	const struct object_profile *profile = writer->profile;

	array_each (range, &profile->ranges) {
		const struct profiled_branch *branch =
			object_profile_branch(profile, range->origin, range->start);
		uint64_t *weight = branch ? &left[branch - profile->branches.items] : NULL;

		if (!weight || range->origin == OUTSIDE) {
			put_range(writer, range->follows_return ? 'r' : 'f', range, range->weight);
			continue;
		}
		*weight -= min_u64(*weight, range->weight);
		put_addresses(writer, range->follows_return ? 'R' : 'T',
			      (const uint64_t[]){ range->origin, range->start, range->end }, 3);
		end_line(writer, count_at_period(range->weight, profile->stack_period));
	}
}

/*
 * BOLTs from March 2026 on drop a shared object's addresses that lack its build-id, and any other
 * file's that have one. They tell the two by the file's headers; without it, its name must serve.
 */
static bool needs_build_id(struct dso *dso)
{
	const char *name = path_file_name(dso->object->path);

	dso_file_contents(dso);
	if (dso->binary.code.elf)
		return elf_file_is_shared_object(&dso->binary.code);
	/* glibc names an interpreter, so BOLT takes it for a program. */
	return library_name_length(name) && strncmp(name, "libc.so", strlen("libc.so")) != 0;
}

bool write_bolt(const struct object_profile *profile, bool as_traces, struct sink *sink)
{
	const struct pebt_object *object = profile->dso->object;
	struct bolt_writer writer = { .profile = profile, .sink = sink };
	u64_array left = { 0 };

	if (!array_resize(&left, profile->branches.count))
		return false;
	if (needs_build_id(profile->dso))
		writer.prefix = build_id_text(object->build_id);
	for (size_t i = 0; i < left.count; i++)
		left.items[i] = profile->branches.items[i].tally.weight;
	if (as_traces)
		put_traces(&writer, left.items);
	else
		put_ranges(&writer);
	/* All BOLTs take mispredicts in a branch record; only the newest do in a trace record. */
	for (size_t i = 0; i < left.count; i++)
		put_branch(&writer, &profile->branches.items[i], left.items[i]);
	array_free(&left);
	return true;
}
