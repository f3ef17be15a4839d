/* SPDX-License-Identifier: MIT */
/* Judges samples by where their IPs and branches lie, and by their mispredicts. */
#include "query/select/selection.h"

#include <pebt/sample.h>

#include "base/error.h"

enum {
	VERDICT_MISPREDICTED = VERDICT_UNWANTED << 1,
	VERDICT_ALL = 2 * VERDICT_MISPREDICTED - 1,
};

struct judged_slot {
	unsigned verdict; /* of --object */
	uint64_t offset;
	const struct judged_object *object; /* NULL if there is no layout or function to look up */
};

struct judge {
	const struct selection *selection;
	struct batch *batch;
	bool has_contexts;
	bool is_by_slot; /* no --symbol or --addr, so a slot's verdict is final */
	ARRAY(struct judged_slot) slots;
	ARRAY(uint8_t) branches, entries; /* a verdict for each distinct branch and entry */
};

/*
 * Combines the verdicts of --object, --symbol and --addr: an address is wanted if all want it, and
 * unwanted if any rejects it.
 */
static unsigned verdicts_join(unsigned a, unsigned b)
{
	return (a & b & VERDICT_WANTED) | ((a | b) & VERDICT_UNWANTED);
}

static unsigned judge_address(const struct judge *judge, struct slot_address at)
{
	const struct criterion *criteria = judge->selection->criteria;
	const struct judged_slot *slot = &judge->slots.items[at.slot];
	const struct judged_function *function = NULL;
	uint64_t address = slot->offset + at.displacement;

	if (judge->is_by_slot)
		return slot->verdict;
	if (slot->object && contents_address(&slot->object->layout, address, &address))
		function = spans_find(&slot->object->functions, address);
	return verdicts_join(
		verdicts_join(slot->verdict,
			      criterion_on_range(&criteria[SELECT_ADDRESS], address, address)),
		function ? function->verdict : criterion_on_nothing(&criteria[SELECT_SYMBOL]));
}

static int judge_slots(struct judge *judge, uint32_t trace, struct pebt_error *err)
{
	const struct selection *selection = judge->selection;
	int ret = 0;

	if (!array_reset(&judge->slots, batch_slot_count(judge->batch)))
		return error_no_memory(err);
	judge->slots.items[0].verdict = selection_on_object(selection, NULL);
	for (size_t i = 1; ret == 0 && i < judge->slots.count; i++) {
		struct judged_slot *judged = &judge->slots.items[i];
		struct slot slot = batch_slot(judge->batch, i);

		judged->offset = slot.start.offset;
		judged->verdict = selection_on_object(
			selection, judge->batch->objects.items[slot.start.object - 1].path);
		if (!judge->is_by_slot)
			ret = selection->find_object(selection->survey, judge->batch, trace, slot,
						     &judged->object, err);
	}
	return ret;
}

static bool judge_entries(struct judge *judge)
{
	const struct batch *batch = judge->batch;

	if (!array_resize(&judge->branches, batch_branch_count(batch)) ||
	    !array_resize(&judge->entries, batch_distinct_entry_count(batch)))
		return false;
	for (size_t i = 0; i < judge->branches.count; i++) {
		struct batch_branch branch = batch_branch(batch, i);

		judge->branches.items[i] = (uint8_t)(judge_address(judge, branch.from) |
						     judge_address(judge, branch.to));
	}
	for (size_t i = 0; i < judge->entries.count; i++) {
		struct distinct_entry entry = batch_distinct_entry(batch, i);

		judge->entries.items[entry.number] =
			(uint8_t)(judge->branches.items[entry.branch] |
				  (entry.flags & PEBT_BRANCH_MISPREDICTED ? VERDICT_MISPREDICTED
									  : 0));
	}
	return true;
}

static void judge_samples(const struct judge *judge)
{
	const struct criterion *criteria = judge->selection->criteria;
	struct batch *batch = judge->batch;
	const uint32_t *numbers = batch_entry_numbers(batch);
	const uint8_t *entries = judge->entries.items;
	bool judges_ips = selection_names_code(judge->selection);
	bool has_wanted = criteria[SELECT_OBJECT].has_wanted ||
			  criteria[SELECT_SYMBOL].has_wanted || criteria[SELECT_ADDRESS].has_wanted;
	unsigned given = (has_wanted ? 0U : VERDICT_WANTED) |
			 (judge->selection->needs_mispredict ? 0U : VERDICT_MISPREDICTED);

	for (size_t row = 0, end = 0, frames_end = 0; row < batch->kept.count; row++) {
		unsigned verdict = given;
		size_t first = end, first_frame = frames_end;

		end += batch_depth(batch, row);
		frames_end += judge->has_contexts ? batch_frame_count(batch, row) : 0;
		if (!batch->kept.items[row])
			continue;
		for (size_t entry = first; entry < end; entry++)
			verdict |= entries[numbers[entry]];
		if (judges_ips && batch_ip(batch, row))
			verdict |= judge_address(judge, *batch_ip(batch, row));
		else if (first_frame < frames_end) /* A context is the work of its first frame. */
			verdict |= judge_address(judge, batch_frame(batch, first_frame));
		batch->kept.items[row] = verdict == (VERDICT_ALL & ~VERDICT_UNWANTED);
	}
}

int judge_stacks(const struct selection *selection, struct batch *batch, uint32_t trace,
		 struct pebt_error *err)
{
	struct judge judge = { .selection = selection,
			       .batch = batch,
			       .has_contexts = selection_names_code(selection) &&
					       recording_has_contexts(&batch->stored.recording),
			       .is_by_slot = !selection_names_addresses(selection) };
	int ret = batch_decode(batch,
			       BATCH_STACKS | (selection_names_code(selection) ? BATCH_IPS : 0U) |
				       (judge.has_contexts ? BATCH_FRAMES : 0U),
			       err);

	if (ret == 0)
		ret = judge_slots(&judge, trace, err);
	if (ret == 0 && !judge_entries(&judge))
		ret = error_no_memory(err);
	if (ret == 0)
		judge_samples(&judge);
	array_free(&judge.slots);
	array_free(&judge.branches);
	array_free(&judge.entries);
	return ret;
}
