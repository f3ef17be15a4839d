/* SPDX-License-Identifier: MIT */
#include "edit/stack_verdicts.h"

#include <pebt/sample.h>

#include "base/error.h"

enum {
	VERDICT_MISPREDICTED = VERDICT_UNWANTED << 1,
	VERDICT_ALL = 2 * VERDICT_MISPREDICTED - 1,
};

struct judged_slot {
	unsigned verdict; /* on its object */
	uint64_t offset;
	const struct judged_object *object; /* NULL if offsets are addresses, in no function */
};

struct judge {
	const struct selection *selection;
	struct batch *batch;
	bool is_by_slot; /* nothing within an object makes a difference */
	ARRAY(struct judged_slot) slots;
	ARRAY(uint8_t) nodes, arcs; /* verdicts; the second by rank */
};

static struct judged_slot judge_slot(const struct judge *judge, uint32_t trace, size_t row)
{
	const struct selection *selection = judge->selection;
	const struct batch *batch = judge->batch;
	uint64_t object = batch_get(batch, COLUMN_SLOT_OBJECT, row);
	uint64_t key[] = { pack_pair(trace, (uint32_t)batch_get(batch, COLUMN_OBJECT_ID, object)),
			   (batch_get(batch, COLUMN_SLOT_FLAGS, row) & PEBT_MAPPING_ANONYMOUS) !=
				   0 };
	uint32_t known = key_table_find(&selection->object_ids, &key);

	return (struct judged_slot){
		selection_on_object(selection, batch->objects.items[object].path),
		batch_get(batch, COLUMN_SLOT_OFFSET, row),
		known == KEY_NONE ? NULL
				  : &selection->objects.items[selection->object_rows.items[known]]
	};
}

static unsigned judge_place(const struct judge *judge, uint64_t slot_number, uint64_t displacement)
{
	const struct criterion *criteria = judge->selection->criteria;
	const struct judged_slot *slot = &judge->slots.items[slot_number];
	const struct judged_function *function = NULL;
	uint64_t address = slot->offset + displacement;

	if (judge->is_by_slot)
		return slot->verdict;
	if (slot->object && contents_address(&slot->object->layout, address, &address))
		function = spans_find(&slot->object->functions, address);
	return verdicts_join(
		verdicts_join(slot->verdict,
			      criterion_on_range(&criteria[SELECT_ADDRESS], address, address)),
		function ? function->verdict : criterion_on_nothing(&criteria[SELECT_SYMBOL]));
}

static bool judge_slots(struct judge *judge, uint32_t trace)
{
	size_t count = batch_rows(judge->batch, TABLE_SLOTS);

	if (!array_resize(&judge->slots, count + 1))
		return false;
	judge->slots.items[0] = (struct judged_slot){ selection_on_object(judge->selection, NULL) };
	for (size_t row = 0; row < count; row++)
		judge->slots.items[row + 1] = judge_slot(judge, trace, row);
	return true;
}

static bool judge_arcs(struct judge *judge)
{
	const struct batch *batch = judge->batch;
	const struct graph *graph = &batch->decoder.graph;

	if (!array_resize(&judge->nodes, graph->nodes.count) ||
	    !array_resize(&judge->arcs, graph->arcs.count))
		return false;
	for (size_t row = 0; row < graph->nodes.count; row++) {
		const struct node *node = &graph->nodes.items[row];

		judge->nodes.items[row] =
			(uint8_t)(judge_place(judge, node->from_slot, node->from) |
				  judge_place(judge, node->to_slot, node->to));
	}
	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		bool is_mispredicted =
			batch_get(batch, COLUMN_STYLE_FLAGS, arc->style) & PEBT_BRANCH_MISPREDICTED;

		judge->arcs.items[batch->walk.ranks.items[row]] =
			(uint8_t)(judge->nodes.items[arc->node] |
				  (is_mispredicted ? VERDICT_MISPREDICTED : 0));
	}
	return true;
}

static void judge_samples(const struct judge *judge)
{
	const struct criterion *criteria = judge->selection->criteria;
	struct batch *batch = judge->batch;
	const uint32_t *ranks = batch->walk.entry_ranks.items;
	const uint8_t *arcs = judge->arcs.items;
	bool has_wanted = criteria[SELECT_OBJECT].has_wanted ||
			  criteria[SELECT_SYMBOL].has_wanted || criteria[SELECT_ADDRESS].has_wanted;
	unsigned given = (has_wanted ? 0U : VERDICT_WANTED) |
			 (judge->selection->needs_mispredict ? 0U : VERDICT_MISPREDICTED);

	for (size_t row = 0, end = 0; row < batch->kept.count; row++) {
		unsigned verdict = given;
		size_t first = end;

		end += batch_get(batch, COLUMN_DEPTH, row);
		if (!batch->kept.items[row])
			continue;
		for (size_t entry = first; entry < end; entry++)
			verdict |= arcs[ranks[entry]];
		if (batch->ips.count && batch_ip(batch, row))
			verdict |= judge_place(judge, batch->ips.items[row].slot,
					       batch->ips.items[row].displacement);
		batch->kept.items[row] = verdict == (VERDICT_ALL & ~VERDICT_UNWANTED);
	}
}

int judge_stacks(const struct selection *selection, struct batch *batch, uint32_t trace,
		 struct pebt_error *err)
{
	struct judge judge = { selection, batch,
			       !selection->criteria[SELECT_SYMBOL].items.count &&
				       !selection->criteria[SELECT_ADDRESS].items.count };
	/* Whatever counts the samples that are kept will need their uses. */
	int ret = batch_load_stacks(batch, STACKS_USES, err);

	if (ret == 0 && selection_has_places(selection))
		ret = batch_load_ips(batch, err);

	if (ret == 0 && !(judge_slots(&judge, trace) && judge_arcs(&judge)))
		ret = error_no_memory(err);
	if (ret == 0)
		judge_samples(&judge);
	array_free(&judge.slots);
	array_free(&judge.nodes);
	array_free(&judge.arcs);
	return ret;
}
