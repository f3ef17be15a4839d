/* SPDX-License-Identifier: MIT */
#include "query/pass/branch_evidence.h"

static bool add_branch(struct branch_evidence *evidence, const struct catalog *catalog,
		       struct location from, struct location to)
{
	known_branch_list *list = &evidence->by_object.items[from.object];
	const uint64_t key[] = { from.offset, to.offset,
				 pack_pair(from.object, location_space(to)) };

	if (!to.object || known_branches_are_enough(list) ||
	    key_table_find(&evidence->seen, &key) != KEY_NONE)
		return true;
	return key_table_add(&evidence->seen, &key) != KEY_NONE &&
	       known_branches_offer(list, from, to, catalog_object(catalog, to.object));
}

bool branch_evidence_add(struct branch_evidence *evidence, const struct catalog *catalog,
			 const struct batch *batch)
{
	bool wants_any = false;

	if (!array_extend(&evidence->by_object, catalog->objects.count + 1) ||
	    !array_reset(&evidence->is_wanted, batch_slot_count(batch)))
		return false;
	for (size_t slot = 1; batch_branch_count(batch) && slot < batch_slot_count(batch); slot++) {
		struct location start = batch_locate(batch, (struct slot_address){ .slot = slot });

		evidence->is_wanted.items[slot] =
			!start.is_run_time &&
			!catalog_object(catalog, start.object)->build_id.size &&
			!known_branches_are_enough(&evidence->by_object.items[start.object]);
		wants_any |= evidence->is_wanted.items[slot];
	}
	for (size_t i = 0; wants_any && i < batch_branch_count(batch); i++) {
		struct batch_branch branch = batch_branch(batch, i);

		if (evidence->is_wanted.items[branch.from.slot] &&
		    !add_branch(evidence, catalog, batch_locate(batch, branch.from),
				batch_locate(batch, branch.to)))
			return false;
	}
	return true;
}

void branch_evidence_free(struct branch_evidence *evidence)
{
	array_each (list, &evidence->by_object)
		array_free(list);
	array_free(&evidence->by_object);
	key_table_free(&evidence->seen);
	array_free(&evidence->is_wanted);
}
