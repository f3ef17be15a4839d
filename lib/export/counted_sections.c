/* SPDX-License-Identifier: MIT */
/* llvm-profgen's and AutoFDO's texts: sections of "ADDRESS:COUNT" lines, each led by its length. */
#include "export/object_profile.h"

enum {
	LLVM_OUTSIDE = 1
};

struct section_writer {
	const struct object_profile *profile;
	struct sink *sink;
	enum {
		AS_LINKED,
		FROM_FIRST_SEGMENT,
		AS_FILE_OFFSETS
	} convention;
	uint64_t first_segment;
};

static void put_address(const struct section_writer *writer, uint64_t address, const char *after)
{
	const struct segment *segment =
		writer->convention == AS_FILE_OFFSETS
			? spans_find(&dso_layout(writer->profile->dso)->segments, address)
			: NULL;

	if (segment)
		address += segment->offset - segment->span.address;
	put_bare_hex(&writer->sink->bytes,
		     address == OUTSIDE ? LLVM_OUTSIDE : address - writer->first_segment);
	put_plain(&writer->sink->bytes, after);
}

static void end_line(const struct section_writer *writer, uint64_t number)
{
	put_decimal(&writer->sink->bytes, number);
	put_plain(&writer->sink->bytes, "\n");
	sink_pass_on(writer->sink);
}

static void put_ranges(const struct section_writer *writer)
{
	end_line(writer, writer->profile->ranges.count);
	array_each (range, &writer->profile->ranges) {
		put_address(writer, range->start, "-");
		put_address(writer, range->end, ":");
		end_line(writer, count_at_period(range->weight, writer->profile->stack_period));
	}
}

static void put_ips(const struct section_writer *writer)
{
	end_line(writer, writer->profile->ips.count);
	array_each (ip, &writer->profile->ips) {
		put_address(writer, ip->address, ":");
		end_line(writer, count_at_period(ip->weight, writer->profile->ip_period));
	}
}

/* llvm-profgen counts a function's entries from other objects too. */
static bool is_wanted(const struct section_writer *writer, const struct profiled_branch *branch)
{
	return branch->to != OUTSIDE &&
	       (branch->from != OUTSIDE || writer->convention == AS_LINKED);
}

static void put_branches(const struct section_writer *writer)
{
	uint64_t count = 0;

	array_each (branch, &writer->profile->branches)
		count += is_wanted(writer, branch);
	end_line(writer, count);
	array_each (branch, &writer->profile->branches) {
		if (!is_wanted(writer, branch))
			continue;
		put_address(writer, branch->from, "->");
		put_address(writer, branch->to, ":");
		end_line(writer,
			 count_at_period(branch->tally.weight, writer->profile->stack_period));
	}
}

void write_llvm(const struct object_profile *profile, struct sink *sink)
{
	const struct section_writer writer = { .profile = profile,
					       .sink = sink,
					       .convention = AS_LINKED };

	put_ranges(&writer);
	put_branches(&writer);
}

void write_autofdo(const struct object_profile *profile, bool as_file_offsets, struct sink *sink)
{
	const struct contents *layout = dso_layout(profile->dso);
	const struct section_writer writer = {
		.profile = profile,
		.sink = sink,
		.convention = as_file_offsets ? AS_FILE_OFFSETS : FROM_FIRST_SEGMENT,
		.first_segment = as_file_offsets ? 0 : layout->segments.items->span.address
	};

	put_ranges(&writer);
	put_ips(&writer);
	put_branches(&writer);
}
