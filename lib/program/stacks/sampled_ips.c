/* SPDX-License-Identifier: MIT */
#include "program/stacks/sampled_ips.h"

#include "base/error.h"
#include "base/string_table.h"

enum ip_state {
	IP_CALLER,
	IP_CONTEXT,
	IP_INEXACT,
	IP_EXACT,
	IP_REWOUND,
	IP_PAST_TARGET, /* plus its distance from the newest branch's target, less 1 */
};

struct ip_key {
	uint64_t offset, kind_and_space, state;
};

struct grouper {
	struct sampled_ips *ips;
	struct key_table keys;
	struct string_table files;
};

static uint32_t add(struct sampled_ips *ips, struct location ip, uint32_t event_kind,
		    uint64_t state)
{
	struct ip_key key = { .offset = ip.offset, .state = state };

	if (ip.object && !(ip.object = identities_object(ips->identities, ip.object)))
		return KEY_NONE;
	key.kind_and_space = pack_pair(event_kind, location_space(ip));
	return key_table_add(&ips->keys, &key);
}

uint32_t sampled_ips_add_plain(struct sampled_ips *ips, struct location ip, uint32_t event_kind,
			       bool is_exact)
{
	return add(ips, ip, event_kind, is_exact ? IP_EXACT : IP_INEXACT);
}

uint32_t sampled_ips_add_caller(struct sampled_ips *ips, struct location call, uint32_t event_kind)
{
	return add(ips, call, event_kind, IP_CALLER);
}

uint32_t sampled_ips_add_context(struct sampled_ips *ips, struct location entry,
				 uint32_t event_kind)
{
	return add(ips, entry, event_kind, IP_CONTEXT);
}

uint32_t sampled_ips_add(struct sampled_ips *ips, const struct pebt_sample *sample,
			 uint32_t event_kind)
{
	const struct pebt_recording *recording =
		catalog_recording(ips->identities->catalog, sample->recording);
	uint64_t state = sample->exact ? IP_EXACT : IP_INEXACT;

	if (sample_is_context(sample))
		return sampled_ips_add_context(
			ips, location_of(sample->frames->address, sample->frames->mapping),
			event_kind);
	if (sample_can_be_rewound(recording, sample))
		state = IP_REWOUND + (sample->ip - sample->branches->to);
	return add(ips, sample_location(recording, sample), event_kind, state);
}

/*
 * Undoes the skid: moves `ip` back to the instruction that ends there, if decoding from the newest
 * branch's target, `distance` bytes earlier, finds one.
 */
static bool rewind_ip(struct symbolizer *symbolizer, struct location *ip, uint64_t distance)
{
	struct symbolized target =
		symbolize(symbolizer, location_in(location_space(*ip), ip->offset - distance));
	struct span between = { .address = target.address, .size = distance };
	struct code_walk walk = dso_walk(target.dso, between);

	while (code_walk_next(&walk))
		if (!walk.instruction.may_fall_through)
			return false;
	if (distance && (!walk.instruction.length || walk.next != span_end(between)))
		return false;
	ip->offset -= walk.instruction.length;
	return true;
}

static uint32_t group_of(struct grouper *grouper, const struct grouped_ip *ip)
{
	struct sampled_ips *ips = grouper->ips;
	const struct location location = ip->location;
	bool is_fine = ips->grouping == CODE_BY_LINE || ips->grouping == CODE_BY_INSTRUCTION;
	struct code_group group = { .event_kind = ip->event_kind,
				    .location = location,
				    .is_context = ip->is_context && is_fine };
	uint64_t key[] = { pack_pair(ip->event_kind, location_space(location)), location.offset,
			   group.is_context ? UINT64_MAX : 0 };
	uint32_t number, file = 0;

	if (ips->grouping == CODE_BY_LINE && !ip->is_context) {
		struct symbolized where = symbolize(ips->symbolizer, location);
		struct source_line line = symbolized_line(&where);

		group.is_line = line.file;
		file = line.file ? string_table_add(&grouper->files, line.file) : 0;
		key[2] = pack_pair(file, line.line);
	}
	if (ips->grouping != CODE_BY_INSTRUCTION)
		key[1] = ips->grouping == CODE_BY_OBJECT
				 ? ANYWHERE
				 : symbolizer_function_of(ips->symbolizer, location).offset;
	if (!group.is_line)
		group.location.offset = key[1];
	number = key_table_add(&grouper->keys, &key);
	if (file == KEY_NONE || number == KEY_NONE ||
	    (number == ips->groups.count && !array_append(&ips->groups, group)))
		return KEY_NONE;
	if (group.location.offset < ips->groups.items[number].location.offset)
		ips->groups.items[number].location = group.location;
	return number;
}

bool sampled_ips_group(struct sampled_ips *ips, enum code_grouping grouping)
{
	const struct ip_key *keys = key_table_keys(&ips->keys);
	const struct selection *selection = ips->symbolizer->selection;
	struct grouper grouper = { .ips = ips };
	bool ok = array_reset(&ips->ips, ips->keys.count);

	ips->grouping = grouping;
	ips->groups.count = 0;
	for (size_t i = 0; ok && i < ips->keys.count; i++) {
		struct location location =
			location_in((uint32_t)keys[i].kind_and_space, keys[i].offset);
		struct grouped_ip *ip = &ips->ips.items[i];

		if (location.object)
			location.object = identities_object(ips->identities, location.object);
		ip->was_rewound =
			keys[i].state == IP_REWOUND ||
			(keys[i].state >= IP_PAST_TARGET &&
			 rewind_ip(ips->symbolizer, &location, keys[i].state - IP_REWOUND));
		ip->is_exact = ip->was_rewound || keys[i].state == IP_EXACT;
		ip->event_kind = (uint32_t)(keys[i].kind_and_space >> 32);
		ip->is_context = keys[i].state == IP_CONTEXT;
		ip->is_caller = keys[i].state == IP_CALLER;
		ip->is_hidden =
			!ip->is_caller && !symbolizer_shows_location(ips->symbolizer, location);
		/* A context is a whole function, and so cannot be cut to a range of addresses. */
		ip->is_hidden |= ip->is_context && selection &&
				 selection->criteria[SELECT_ADDRESS].items.count;
		ip->location = location;
		if (ip->is_hidden)
			continue;
		ip->group = group_of(&grouper, ip);
		ok = ip->group != KEY_NONE;
	}
	key_table_free(&grouper.keys);
	string_table_free(&grouper.files);
	return ok;
}

void sampled_ips_frames(const struct sampled_ips *ips, const struct symbolized *where,
			bool is_context, struct source_frames *frames)
{
	symbolize_frames(ips->symbolizer, where, frames);
	if (is_context) {
		*frames->items = frames->items[frames->count - 1];
		frames->count = 1;
	}
}

struct code_label sampled_ips_label(const struct sampled_ips *ips, uint32_t number)
{
	const struct code_group *group = &ips->groups.items[number];
	bool is_single = ips->grouping == CODE_BY_INSTRUCTION;
	struct code_label label = { .where = (is_single ? symbolize : symbolize_group)(
					    ips->symbolizer, group->location) };

	if (ips->grouping != CODE_BY_LINE || group->is_line)
		label.line = symbolized_line(&label.where);
	if (is_single || group->is_line)
		label.inlined = symbolize_origin(ips->symbolizer, &label.where).inlined;
	if (is_single) {
		struct instruction instruction =
			dso_instruction(label.where.dso, label.where.address);

		label.instruction = instruction_format(&instruction);
	}
	return label;
}

void sampled_ips_free(struct sampled_ips *ips)
{
	key_table_free(&ips->keys);
	array_free(&ips->ips);
	array_free(&ips->groups);
}
