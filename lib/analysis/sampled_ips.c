/* SPDX-License-Identifier: MIT */
#include "analysis/sampled_ips.h"

#include "base/error.h"
#include "base/string_table.h"
#include "format/records.h"

enum {
	LAST_FORMAT_WITHOUT_EVENTING_IP = 1,
	MAX_REWIND = 4096,
};

enum ip_state {
	IP_CALLER,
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

/* Early PEBS gives the instruction after the one that caused the event. */
static bool can_be_rewound(const struct sampled_ips *ips, const struct pebt_sample *sample)
{
	const struct pebt_recording *recording =
		catalog_recording(ips->symbolizer->catalog, sample->recording);
	const struct pebt_event *event = recording->events[sample->event];
	const struct pebt_cpu *cpu = recording->cpu;
	/* Where the machine did not say, only format 1 is known to be trap-like. */
	bool is_trap_like =
		cpu->pebs_trap.origin ? cpu->pebs_trap.value : cpu->pebs_format.value == 1;

	return event->precision && cpu->pebs_format.origin &&
	       cpu->pebs_format.value <= LAST_FORMAT_WITHOUT_EVENTING_IP && is_trap_like &&
	       event_has_unfiltered_hardware_stacks(event) && sample->branch_count &&
	       sample->branches->from && sample->branches->to &&
	       sample->ip - sample->branches->to <= MAX_REWIND;
}

static uint32_t add(struct sampled_ips *ips, struct location ip, uint32_t event_kind,
		    uint64_t state)
{
	struct ip_key key = { ip.offset, .state = state };

	if (ip.object && !(ip.object = identities_object(&ips->identities, ip.object)))
		return KEY_NONE;
	key.kind_and_space = pack_pair(event_kind, location_space(ip));
	return key_table_add(&ips->keys, &key);
}

uint32_t sampled_ips_add_caller(struct sampled_ips *ips, struct location call, uint32_t event_kind)
{
	return add(ips, call, event_kind, IP_CALLER);
}

uint32_t sampled_ips_add(struct sampled_ips *ips, const struct pebt_sample *sample,
			 uint32_t event_kind)
{
	struct location ip = location_of(sample->ip, sample->ip_mapping);
	uint64_t state = sample->exact ? IP_EXACT : IP_INEXACT;

	if (!sample->exact && can_be_rewound(ips, sample)) {
		state = IP_REWOUND + (sample->ip - sample->branches->to);
		if (state == IP_REWOUND)
			ip = location_of(sample->branches->from, sample->branches->from_mapping);
	}
	return add(ips, ip, event_kind, state);
}

static bool visit_batch(struct sampled_ips *ips, const struct scan_item *item,
			sample_visitor *visit, void *context)
{
	uint32_t event = UINT32_MAX, kind = 0;
	struct pebt_record record;

	records_begin(item->state, item->batch);
	while (records_next(item->state, &record)) {
		const struct pebt_sample *sample = record.sample;

		if (!sample)
			continue;
		if (sample->event != event)
			kind = identities_event_kind(&ips->identities, sample->recording,
						     sample->event);
		event = sample->event;
		if (sample->branch_count)
			symbolizer_offer_witness(
				ips->symbolizer,
				location_of(sample->branches->from, sample->branches->from_mapping),
				location_of(sample->branches->to, sample->branches->to_mapping));
		if (kind == KEY_NONE || !visit(context, sample, kind))
			return false;
	}
	ips->samples += item->batch->chosen->samples;
	return true;
}

int sampled_ips_read(struct sampled_ips *ips, struct inputs *inputs, sample_visitor *visit,
		     void *context, struct pebt_error *err)
{
	struct scan_item item;
	int ret;

	ips->identities.catalog = &inputs->catalog;
	inputs->settings.task = &brief_records_task;
	while ((ret = inputs_next(inputs, &item, err)) > 0)
		if (item.batch && !visit_batch(ips, &item, visit, context))
			return error_no_memory(err);
	return ret == 0 && !identities_settle(&ips->identities) ? error_no_memory(err) : ret;
}

/* Moves to the instruction that ends at the IP, if decoding from the branch's target finds one. */
static bool rewind_ip(struct symbolizer *symbolizer, struct location *ip, uint64_t distance)
{
	struct site target = symbolizer_site(
		symbolizer, location_in(location_space(*ip), ip->offset - distance));
	struct pebt_bytes code = site_code(&target);
	struct instruction instruction = { .may_fall_through = true };
	size_t done = 0;

	while (code.size && done < distance && instruction.may_fall_through &&
	       x86_decode(module_machine(target.module), code_after(code, done),
			  target.address + done, &instruction))
		done += instruction.length;
	if (done != distance || !instruction.may_fall_through)
		return false;
	ip->offset -= instruction.length;
	return true;
}

static uint32_t group_of(struct grouper *grouper, uint32_t event_kind, struct location location)
{
	struct sampled_ips *ips = grouper->ips;
	struct code_group group = { event_kind, location };
	uint64_t key[] = { pack_pair(event_kind, location_space(location)), location.offset, 0 };
	uint32_t number, file = 0;

	if (ips->grouping == CODE_BY_LINE) {
		struct site site = symbolizer_site(ips->symbolizer, location);
		struct source_line line = site_line(&site);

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
	struct grouper grouper = { ips };
	bool ok = array_reset(&ips->ips, ips->keys.count);

	ips->grouping = grouping;
	for (size_t i = 0; ok && i < ips->keys.count; i++) {
		struct location location =
			location_in((uint32_t)keys[i].kind_and_space, keys[i].offset);
		struct grouped_ip *ip = &ips->ips.items[i];

		if (location.object)
			location.object = identities_object(&ips->identities, location.object);
		ip->was_rewound =
			keys[i].state == IP_REWOUND ||
			(keys[i].state >= IP_PAST_TARGET &&
			 rewind_ip(ips->symbolizer, &location, keys[i].state - IP_REWOUND));
		ip->is_exact = ip->was_rewound || keys[i].state == IP_EXACT;
		ip->is_hidden = keys[i].state != IP_CALLER &&
				!symbolizer_shows_location(ips->symbolizer, location);
		if (ip->is_hidden)
			continue;
		ip->group = group_of(&grouper, (uint32_t)(keys[i].kind_and_space >> 32), location);
		ok = ip->group != KEY_NONE;
	}
	key_table_free(&grouper.keys);
	string_table_free(&grouper.files);
	return ok;
}

struct code_place sampled_ips_place(const struct sampled_ips *ips, uint32_t number)
{
	const struct code_group *group = &ips->groups.items[number];
	bool is_single = ips->grouping == CODE_BY_INSTRUCTION;
	struct code_place place = { (is_single ? symbolizer_site : symbolizer_group_site)(
		ips->symbolizer, group->location) };

	if (ips->grouping != CODE_BY_LINE || group->is_line)
		place.line = site_line(&place.site);
	if (is_single && place.site.module)
		place.instruction = x86_format(module_machine(place.site.module),
					       site_code(&place.site), place.site.address);
	return place;
}

void sampled_ips_free(struct sampled_ips *ips)
{
	identities_free(&ips->identities);
	key_table_free(&ips->keys);
	array_free(&ips->ips);
	array_free(&ips->groups);
}
