/* SPDX-License-Identifier: MIT */
#include "analysis/blocks/path.h"

#include "model/range_faults.h"

static uint32_t instruction_at(struct path_finder *finder, struct location location)
{
	const uint64_t key[] = { location.offset, location_space(location) };
	uint32_t number = key_table_add(&finder->locations, &key);
	struct known_instruction known = { 0 };

	if (number == KEY_NONE || number < finder->known.count)
		return number;
	known.where = symbolize(finder->symbolizer, location);
	known.decoded = dso_instruction(known.where.dso, known.where.address);
	if (known.decoded.length)
		known.text = arena_string(&finder->arena, instruction_format(&known.decoded).text);
	return array_append(&finder->known, known) ? number : KEY_NONE;
}

/*
 * Adds the instructions from `start` up to and including `end`, or returns why they cannot have
 * run.
 */
static enum range_fault add_instructions(struct path_finder *finder, struct pebt_frame start,
					 struct pebt_frame end, bool ends_in_branch)
{
	struct location at = location_of(start.address, start.mapping),
			last = location_of(end.address, end.mapping);
	enum range_fault fault = range_fault_of(at, last);

	for (uint64_t address = start.address; !fault;) {
		uint32_t number = instruction_at(finder, at);
		const struct known_instruction *known =
			number == KEY_NONE ? NULL : &finder->known.items[number];

		finder->arena.failed |=
			!known || !array_append(&finder->steps,
						((struct path_step){ .address = address,
								     .instruction = number }));
		if (!known || !known->text)
			return RANGE_PASSES_UNKNOWN;
		if (at.offset == last.offset)
			return ends_in_branch && !known->decoded.may_branch
				       ? RANGE_ENDS_AT_NO_BRANCH
				       : RANGE_SOUND;
		if (!known->decoded.may_fall_through)
			return RANGE_PASSES_JUMP;
		address += known->decoded.length;
		at.offset += known->decoded.length;
		fault = at.offset > last.offset ? RANGE_STARTS_INSIDE : RANGE_SOUND;
	}
	return fault;
}

static void add_range(struct path_finder *finder, struct pebt_frame start, struct pebt_frame end,
		      bool ends_in_branch)
{
	size_t before = finder->steps.count;
	enum range_fault fault = add_instructions(finder, start, end, ends_in_branch);

	if (!fault)
		return;
	finder->steps.count = before;
	finder->arena.failed |= !array_append(
		&finder->steps, ((struct path_step){ .address = start.address,
						     .instruction = KEY_NONE,
						     .gap = range_fault_text(fault) }));
}

static bool is_artefact(const struct pebt_sample *sample, const struct pebt_event *event,
			size_t age)
{
	const struct pebt_branch *branch = &sample->branches[age];

	return !(branch->from | branch->to) ||
	       (!age && sample->branch_count > 1 && event_has_unfiltered_hardware_stacks(event) &&
		branch->to > branch->from && branch->from == branch[1].from &&
		branch->to == branch[1].to);
}

bool path_find(struct path_finder *finder, const struct pebt_sample *sample,
	       const struct pebt_event *event)
{
	const struct pebt_frame ip = { .address = sample->ip, .mapping = sample->ip_mapping };
	bool has_ip = sample->has & PEBT_HAS_IP,
	     started = has_ip && event->branch_source == PEBT_BRANCHES_STEPPED;
	struct pebt_frame start = ip;

	finder->steps.count = 0;
	for (size_t age = sample->branch_count; age-- > 0;) {
		const struct pebt_branch *branch = &sample->branches[age];
		const struct pebt_frame source = { .address = branch->from,
						   .mapping = branch->from_mapping };

		if (is_artefact(sample, event, age))
			continue;
		add_range(finder, started ? start : source, source, true);
		start = (struct pebt_frame){ .address = branch->to, .mapping = branch->to_mapping };
		started = true;
	}
	/* Add the code from the newest branch to the IP, unless an exact IP is that branch. */
	if (started && has_ip && event->branch_source == PEBT_BRANCHES_STACK &&
	    !(sample->exact && sample->ip == sample->branches->from))
		add_range(finder, start, ip, false);
	return !finder->arena.failed;
}

void path_finder_free(struct path_finder *finder)
{
	key_table_free(&finder->locations);
	array_free(&finder->known);
	array_free(&finder->steps);
	arena_free(&finder->arena);
}
