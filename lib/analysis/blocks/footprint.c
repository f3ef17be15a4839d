/* SPDX-License-Identifier: MIT */
/* The cache lines or pages of code that ran, by the instructions that were run from each. */
#include "analysis/blocks/blocks.h"

/* Blocks come in order of address, so a unit that has been met is the last. NULL without memory. */
static struct code_unit *unit_at(struct footprint *footprint, const struct counted_blocks *counted,
				 uint64_t address)
{
	const struct code_unit unit = { .first = counted,
					.address = address & ~(footprint->unit_size - 1) };
	size_t count = footprint->units.count;
	struct code_unit *units;

	if (!array_reserve(&footprint->units, count + 1))
		return NULL;
	units = footprint->units.items;
	if (!count || units[count - 1].address != unit.address ||
	    units[count - 1].first->graph != counted->graph ||
	    units[count - 1].first->event_kind != counted->event_kind)
		units[footprint->units.count++] = unit;
	return &units[footprint->units.count - 1];
}

static bool add_block(struct footprint *footprint, const struct counted_blocks *counted)
{
	const struct block *block = block_of(counted);
	struct code_walk walk =
		dso_walk(block->instructions ? counted->graph->dso : NULL, block->span);
	uint64_t done = 0, passed = 0; /* bytes, and instructions */

	while (done < block->span.size) {
		struct code_unit *unit = unit_at(footprint, counted, block->span.address + done);
		uint64_t bytes, before = passed;

		if (!unit)
			return false;
		bytes = min_u64(block->span.size - done,
				footprint->unit_size -
					(block->span.address + done - unit->address));
		done += bytes;
		if (done == block->span.size || !block->instructions)
			passed = block_length(block) * done / block->span.size;
		else
			while (walk.next < block->span.address + done && code_walk_next(&walk))
				passed++;
		unit->bytes += bytes;
		tally_add(
			&unit->tally,
			&(struct tally){
				.count = saturating_multiply(counted->count, passed - before),
				.weight = saturating_multiply(counted->weight, passed - before) });
	}
	return true;
}

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct code_unit *unit = &((const struct footprint *)context)->units.items[number];

	rank_key->event_kind = unit->first->event_kind;
	rank_key->tally = unit->tally;
	rank_key->score = unit->tally.weight;
	rank_key->names[0].path = dso_path(unit->first->graph->dso);
	rank_key->names[0].number = unit->address;
}

bool footprint_make(struct footprint *footprint)
{
	array_each (counted, &footprint->blocks->blocks)
		if (counted_blocks_are_shown(footprint->blocks, counted) &&
		    !add_block(footprint, counted))
			return false;
	if (!rank(&footprint->rankings, footprint->blocks->counts->identities,
		  footprint->units.count, 0, describe, footprint))
		return false;
	array_each (ranking, &footprint->rankings) {
		uint64_t sum = 0;

		array_each (number, &ranking->top) {
			struct code_unit *unit = &footprint->units.items[*number];

			unit->cumulative = sum = saturating_add(sum, unit->tally.weight);
		}
	}
	return true;
}

size_t footprint_holding(const struct footprint *footprint, const struct ranking *ranking,
			 double share)
{
	size_t count = 1;

	while (count < ranking->top.count &&
	       (double)footprint->units.items[ranking->top.items[count - 1]].cumulative <
		       share * (double)ranking->total.weight)
		count++;
	return count;
}

void footprint_free(struct footprint *footprint)
{
	array_free(&footprint->units);
	rankings_free(&footprint->rankings);
}
