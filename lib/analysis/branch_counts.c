/* SPDX-License-Identifier: MIT */
#include "analysis/branch_counts.h"

#include "analysis/arc_usage.h"
#include "base/error.h"

struct branch_key {
	uint64_t from, to, spaces, event_kind;
};

struct node_tally {
	uint32_t event, node;
	struct tally tally;
};

/* What a worker makes of one batch. */
struct batch_counts {
	struct arc_usage usage;
	ARRAY(struct node_tally) tallies;
	uint64_t artefacts[ARTEFACT_COUNT];
	ARRAY(struct location) slot_starts;
};

static struct tally tally_of(struct usage usage, uint64_t flags, bool timed)
{
	return (struct tally){
		.count = usage.count,
		.weight = usage.weight,
		.mispredicts = flags & PEBT_BRANCH_MISPREDICTED ? usage.count : 0,
		.predictions = flags & (PEBT_BRANCH_MISPREDICTED | PEBT_BRANCH_PREDICTED)
				       ? usage.count
				       : 0,
		.cycles = usage.cycles,
		.timed = timed ? usage.count : 0,
		.types = 1U << PEBT_BRANCH_TYPE(flags),
	};
}

static bool count_event(struct batch_counts *counts, const struct batch *batch, uint32_t event,
			bool raw)
{
	struct artefact_rules rules = artefact_rules_of(batch->stored.recording.events[event]);
	const struct graph *graph = &counts->usage.decoder.graph;
	size_t first = counts->tallies.count;
	struct node_tally *nodes;

	if (!array_extend(&counts->tallies, first + graph->nodes.count))
		return false;
	nodes = &counts->tallies.items[first];
	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc *arc = &graph->arcs.items[row];
		enum artefact artefact =
			raw ? ARTEFACT_NONE : artefact_of(batch, graph, arc, rules);
		struct tally tally =
			tally_of(arc_usage_of(&counts->usage, row),
				 batch_get(batch, COLUMN_STYLE_FLAGS, arc->style), arc->min_cycles);

		if (artefact)
			counts->artefacts[artefact] =
				saturating_add(counts->artefacts[artefact], tally.count);
		else if (tally.count)
			tally_add(&nodes[arc->node].tally, &tally);
	}
	counts->tallies.count = first;
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		if (nodes[node].tally.count)
			counts->tallies.items[counts->tallies.count++] =
				(struct node_tally){ event, node, nodes[node].tally };
	return true;
}

static int count_batch(struct batch *batch, void *state, const void *settings,
		       struct pebt_error *err)
{
	const struct counting_options *options = settings;
	struct batch_counts *counts = state;
	int ret = arc_usage_open(&counts->usage, batch, options->always_walk, err);

	counts->tallies.count = 0;
	memset(counts->artefacts, 0, sizeof(counts->artefacts));
	for (size_t i = 0; i < batch->summary.events.count && ret == 0; i++) {
		const struct event_summary *event = &batch->summary.events.items[i];

		if (event->entries &&
		    !(arc_usage_select(&counts->usage, batch, event) &&
		      count_event(counts, batch, (uint32_t)event->event, options->raw)))
			ret = error_no_memory(err);
	}
	return ret;
}

static void free_batch_counts(void *state)
{
	struct batch_counts *counts = state;

	arc_usage_free(&counts->usage);
	array_free(&counts->tallies);
	array_free(&counts->slot_starts);
}

static struct branch_key key_of(struct branch branch)
{
	return (struct branch_key){
		branch.from.offset, branch.to.offset,
		pack_pair(location_space(branch.from), location_space(branch.to)), branch.event_kind
	};
}

bool branch_counts_add(struct branch_counts *counts, struct branch branch,
		       const struct tally *tally)
{
	struct branch_key key = key_of(branch);
	uint32_t number = key_table_add(&counts->keys, &key);

	if (number == KEY_NONE || !array_extend(&counts->tallies, number + 1))
		return false;
	tally_add(&counts->tallies.items[number], tally);
	return true;
}

struct branch branch_counts_branch(const struct branch_counts *counts, size_t number)
{
	const struct branch_key *key =
		(const struct branch_key *)key_table_keys(&counts->keys) + number;

	return (struct branch){ (uint32_t)key->event_kind,
				location_in((uint32_t)(key->spaces >> 32), key->from),
				location_in((uint32_t)key->spaces, key->to) };
}

static bool locate_slots(struct branch_counts *counts, const struct batch *batch,
			 struct batch_counts *part)
{
	size_t slots = batch_rows(batch, TABLE_SLOTS);

	if (!array_resize(&part->slot_starts, slots + 1))
		return false;
	part->slot_starts.items[0] = (struct location){ .is_run_time = true };
	for (size_t row = 0; row < slots; row++) {
		uint64_t flags = batch_get(batch, COLUMN_SLOT_FLAGS, row);
		uint32_t object =
			batch->object_numbers.items[batch_get(batch, COLUMN_SLOT_OBJECT, row)];

		object = identities_object(&counts->identities, object, false);
		if (!object)
			return false;
		part->slot_starts.items[row + 1] =
			(struct location){ batch_get(batch, COLUMN_SLOT_OFFSET, row), object,
					   flags & PEBT_MAPPING_ANONYMOUS };
		counts->uses_attributed |= (flags & PEBT_MAPPING_ATTRIBUTED) != 0;
	}
	return true;
}

/* Takes at most KEY_GROUP_SIZE tallies, all of one event. */
static bool merge_group(struct branch_counts *counts, const struct batch_counts *part,
			const struct node_tally *items, size_t count, uint32_t kind)
{
	struct branch_key keys[KEY_GROUP_SIZE];
	uint32_t numbers[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++) {
		const struct node *node = &part->usage.decoder.graph.nodes.items[items[i].node];
		struct branch branch = { kind, part->slot_starts.items[node->from_slot],
					 part->slot_starts.items[node->to_slot] };

		branch.from.offset += node->from;
		branch.to.offset += node->to;
		keys[i] = key_of(branch);
	}
	if (kind == KEY_NONE || !key_table_add_group(&counts->keys, keys, count, numbers) ||
	    !array_extend(&counts->tallies, counts->keys.count))
		return false;
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&counts->tallies.items[numbers[i]]);
	for (size_t i = 0; i < count; i++)
		tally_add(&counts->tallies.items[numbers[i]], &items[i].tally);
	return true;
}

static bool merge_batch(struct branch_counts *counts, const struct batch *batch,
			struct batch_counts *part)
{
	bool ok = locate_slots(counts, batch, part);

	counts->samples += batch->summary.samples;
	for (int i = 0; i < ARTEFACT_COUNT; i++)
		counts->artefacts[i] = saturating_add(counts->artefacts[i], part->artefacts[i]);
	for (size_t first = 0, count; ok && first < part->tallies.count; first += count) {
		const struct node_tally *items = &part->tallies.items[first];

		count = min_u64(part->tallies.count - first, KEY_GROUP_SIZE);
		while (items[count - 1].event != items->event)
			count--;
		ok = merge_group(
			counts, part, items, count,
			identities_event_kind(&counts->identities, batch->recording, items->event));
	}
	return ok;
}

static bool recount(struct branch_counts *counts, const uint32_t *final_objects)
{
	struct branch_counts old = *counts;
	bool ok = true;

	counts->keys = (struct key_table){ 0 };
	memset(&counts->tallies, 0, sizeof(counts->tallies));
	for (size_t i = 0; ok && i < old.tallies.count; i++) {
		struct branch branch = branch_counts_branch(&old, i);

		branch.from.object = final_objects[branch.from.object];
		branch.to.object = final_objects[branch.to.object];
		ok = branch_counts_add(counts, branch, &old.tallies.items[i]);
	}
	key_table_free(&old.keys);
	array_free(&old.tallies);
	return ok;
}

/* Only now is it known which objects have no build-id, or got theirs late. */
static bool unite_objects(struct branch_counts *counts)
{
	u32_array final = { 0 };
	bool ok = array_reset(&final, counts->identities.catalog->objects.count + 1),
	     changed = false;

	for (uint32_t object = 1; ok && object < final.count; object++) {
		final.items[object] = identities_object(&counts->identities, object, true);
		ok = final.items[object];
		changed |= final.items[object] != object;
	}
	ok = ok && (!changed || recount(counts, final.items));
	array_free(&final);
	return ok;
}

int branch_counts_read(struct branch_counts *counts, struct inputs *inputs, struct pebt_error *err)
{
	struct scan_item item;
	int ret;

	counts->task = (struct scan_task){ count_batch, free_batch_counts,
					   sizeof(struct batch_counts), &counts->options };
	counts->identities.catalog = &inputs->catalog;
	inputs->task = &counts->task;
	while ((ret = inputs_next(inputs, &item, err)) > 0)
		if (item.batch && !merge_batch(counts, item.batch, item.state))
			return error_no_memory(err);
	return ret == 0 && !unite_objects(counts) ? error_no_memory(err) : ret;
}

void branch_counts_free(struct branch_counts *counts)
{
	identities_free(&counts->identities);
	key_table_free(&counts->keys);
	array_free(&counts->tallies);
}
