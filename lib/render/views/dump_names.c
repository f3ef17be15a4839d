/* SPDX-License-Identifier: MIT */
#include "render/views/dump_names.h"

struct field_names {
	const char *object, *addr, *addr_kind, *symbol, *symbol_offset;
	const char *file, *line, *inlined, *inlined_into;
};

#define FIELD_NAMES(prefix)                                                                        \
	{                                                                                          \
		.object = prefix "object", .addr = prefix "addr", .addr_kind = prefix "addr_kind", \
		.symbol = prefix "symbol", .symbol_offset = prefix "symbol_offset",                \
		.file = prefix "file", .line = prefix "line", .inlined = prefix "inlined",         \
		.inlined_into = prefix "inlined_into"                                              \
	}

static const struct field_names plain_fields = FIELD_NAMES(""),
				branch_fields[] = { FIELD_NAMES("from_"), FIELD_NAMES("to_") };

static const struct source_frame no_frame;

static void find_frames(struct symbolizer *symbolizer, const struct symbolized *where,
			struct source_frames *frames)
{
	symbolize_frames(symbolizer, where, frames);
	for (size_t i = 0; i < frames->count; i++)
		frames->items[i].inlined =
			symbolizer_demangle(symbolizer, frames->items[i].inlined);
}

static bool add_address(struct address_names *names, struct location location)
{
	struct named_address named = { .where = symbolize(names->symbolizer, location),
				       .first_frame = (uint32_t)names->frames.count };
	struct source_frames frames;

	find_frames(names->symbolizer, &named.where, &frames);
	named.symbol = symbolizer_name(names->symbolizer, named.where.symbol);
	named.frame_count = (uint32_t)frames.count;
	return array_append_all(&names->frames, &frames) && array_append(&names->addresses, named);
}

/* The result lives until the next look-up. It is NULL once memory has run out. */
static struct named_address *look_up(struct address_names *names, uint64_t address,
				     const struct pebt_mapping *mapping)
{
	struct location location = location_of(address, mapping);
	const uint64_t key[] = { location.offset, location_space(location) };
	uint32_t number = names->failed ? KEY_NONE : key_table_add(&names->locations, &key);

	names->failed = number == KEY_NONE ||
			(number == names->addresses.count && !add_address(names, location));
	return names->failed ? NULL : &names->addresses.items[number];
}

static struct named_address name_of(struct address_names *names, uint64_t address,
				    const struct pebt_mapping *mapping)
{
	const struct named_address *named = look_up(names, address, mapping);

	return named ? *named : (struct named_address){ 0 };
}

static const struct source_frame *frames_of(const struct address_names *names,
					    const struct named_address *named)
{
	return named->frame_count ? &names->frames.items[named->first_frame] : &no_frame;
}

/* `past` is how far the recorded address lies beyond the one that was looked up. */
static void dump_symbol(struct fields *out, const struct field_names *fields,
			const struct named_address *named, uint64_t past)
{
	const struct symbolized *where = &named->where;
	uint64_t address = where->address + past;
	bool has_offset = named->symbol && where->has_address;

	field_hex(out, fields->addr, where->has_address, address);
	field_text(out, fields->addr_kind,
		   where->has_address ? address_kind_name(where->kind) : NULL);
	field_text(out, fields->symbol, named->symbol);
	field_hex(out, fields->symbol_offset, has_offset,
		  has_offset ? address - where->symbol->span.address : 0);
}

static void dump_line(struct fields *out, const struct field_names *fields,
		      const struct source_frame *frame)
{
	field_text(out, fields->file, frame->line.file);
	field_number(out, fields->line, frame->line.file, frame->line.line);
	field_text(out, fields->inlined, frame->inlined);
}

/* Most code is not inlined, so the list is left out rather than empty. */
static void dump_outer_frames(struct fields *out, const struct field_names *fields,
			      const struct source_frame *frame)
{
	if (!frame->inlined)
		return;
	fields_begin_list(out, fields->inlined_into);
	while (frame++->inlined) {
		fields_begin_item(out, fields->inlined_into);
		dump_line(out, &plain_fields, frame);
		fields_end_item(out);
	}
	fields_end_list(out);
}

static void dump_frames(struct fields *out, const struct source_frame *frames)
{
	dump_line(out, &plain_fields, frames);
	dump_outer_frames(out, &plain_fields, frames);
}

void dump_code_names(struct fields *out, struct address_names *names,
		     const struct pebt_frame *address, bool is_return_address)
{
	struct named_address named =
		address ? name_of(names, address->address - is_return_address, address->mapping)
			: (struct named_address){ 0 };

	dump_symbol(out, &plain_fields, &named, is_return_address);
	dump_frames(out, frames_of(names, &named));
}

void dump_branch_names(struct fields *out, struct address_names *names,
		       const struct pebt_branch *branch)
{
	const struct named_address ends[] = { name_of(names, branch->from, branch->from_mapping),
					      name_of(names, branch->to, branch->to_mapping) };

	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		field_text(out, branch_fields[i].object, ends[i].where.object);
		dump_symbol(out, &branch_fields[i], &ends[i], 0);
		dump_line(out, &branch_fields[i], frames_of(names, &ends[i]));
	}
	/* In text, a list ends its owner's line. */
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		dump_outer_frames(out, &branch_fields[i], frames_of(names, &ends[i]));
}

void dump_instruction_lines(struct fields *out, struct symbolizer *symbolizer,
			    const struct symbolized *where)
{
	struct source_frames frames;

	if (where)
		find_frames(symbolizer, where, &frames);
	dump_frames(out, where ? frames.items : &no_frame);
}

enum branch_type named_branch_type(struct address_names *names, const struct pebt_branch *branch)
{
	enum branch_type logged = (enum branch_type)PEBT_BRANCH_TYPE(branch->flags);
	struct named_address *source =
		logged ? NULL : look_up(names, branch->from, branch->from_mapping);

	if (!source)
		return logged;
	if (!source->is_decoded)
		source->type = symbolized_branch_type(&source->where, &(struct tally){ 0 });
	source->is_decoded = true;
	return source->type;
}

void address_names_free(struct address_names *names)
{
	key_table_free(&names->locations);
	array_free(&names->addresses);
	array_free(&names->frames);
}
