/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/contexts.h"

#include "base/huge_pages.h"
#include "base/numbers.h"

enum {
	LEAST_SLOTS = 1 << 6,
	MOST_CONTEXTS = 1 << 19,
	KEPT_CONTEXTS = 1 << 17, /* and as many again may stand for merged ones */

	NODE_MASK = (1 << NODE_BITS) - 1,
	SPARE_CONTEXTS = 1 << 10, /* that a block of the trail may add */

	/* Costs are ranked by their top bits. */
	RANK_BITS = 5,
	RANKS = 64 << RANK_BITS,
};

static uint32_t node_of(const struct context_slot *slot)
{
	return slot->calls_and_node & NODE_MASK;
}

static bool resize(struct contexts *contexts, size_t count)
{
	struct context_slot *old = contexts->slots, *slots = allocate_table(count, sizeof(*slots));
	size_t old_count = contexts->nodes.count > 1 ? contexts->slot_mask + 1 : 0;

	if (!slots)
		return false;
	contexts->slots = slots;

	contexts->slot_mask = (uint32_t)count - 1;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].path)
			*contexts_search(contexts, old[i].path) = old[i];
	free(old);
	return true;
}

/* NULL when memory runs out. */
static struct context_slot *add(struct contexts *contexts, struct context_node node)
{
	size_t slot_count = contexts->slot_mask + 1;
	struct context_slot *slot;

	if ((contexts->nodes.count > slot_count / (slot_count < MOST_CONTEXTS ? 4 : 2) &&
	     !resize(contexts, 4 * slot_count)) ||
	    contexts->nodes.count > NODE_MASK || !array_append(&contexts->nodes, node)) {
		contexts->failed = true;
		return NULL;
	}
	slot = contexts_search(contexts, node.path);
	*slot = (struct context_slot){ .path = node.path,
				       .calls_and_node = contexts->nodes.count - 1 };
	return slot;
}

struct context_slot *contexts_add(struct contexts *contexts, const struct context *context)
{
	uint32_t parent = context->parent ? node_of(contexts_search(contexts, context->parent)) : 0;
	struct context_slot *slot =
		add(contexts, (struct context_node){ .path = context->path,
						     .parent = parent,
						     .site = context->site,
						     .function = context->function,
						     .region = context->region,
						     .is_cut = context->is_cut ||
							       (context->parent && !parent) });

	return slot ? slot : &contexts->unkept;
}

static uint64_t next_generation(void)
{
	static atomic_ullong generations;

	return ++generations;
}

bool contexts_clear(struct contexts *contexts)
{
	contexts->generation = next_generation();

	contexts->more_costs.count = 0;
	return array_reset(&contexts->nodes, 1) && resize(contexts, LEAST_SLOTS);
}

/* NULL when memory runs out. */
static struct costs *more_costs_of(struct contexts *contexts, size_t node)
{
	if (node < contexts->more_costs.count || array_extend(&contexts->more_costs, node + 1))
		return &contexts->more_costs.items[node];
	contexts->failed = true;
	return NULL;
}

void contexts_add_work(struct contexts *contexts, uint64_t path, enum work work, uint64_t count)
{
	struct costs *costs = more_costs_of(contexts, node_of(contexts_search(contexts, path)));

	if (costs)
		costs_add_work(costs, work, (int64_t)count);
}

struct node_counts {
	struct costs costs;
	uint64_t calls;
	uint64_t inclusive;
};

/* By node. NULL when memory runs out. */
static struct node_counts *gather_counts(struct contexts *contexts)
{
	struct node_counts *counts =
		with_huge_pages(calloc(contexts->nodes.count, sizeof(*counts)));

	contexts->failed |= !counts;
	for (size_t i = 0; counts && i <= contexts->slot_mask; i++) {
		const struct context_slot *slot = &contexts->slots[i];

		if (slot->path)
			counts[node_of(slot)] =
				(struct node_counts){ .costs.of = { [COST_INSTRUCTIONS] =
									    slot->instructions,
								    [COST_CYCLES] = slot->cycles },
						      .calls = slot->calls_and_node >> NODE_BITS };
	}
	for (size_t i = 0; counts && i < contexts->more_costs.count; i++)
		costs_add(&counts[i].costs, &contexts->more_costs.items[i]);
	return counts;
}

static uint32_t rank_of(uint64_t cost)
{
	uint32_t shift = (uint32_t)(63 - __builtin_clzll(cost | 1 << RANK_BITS)) - RANK_BITS;

	return (shift << RANK_BITS) + (uint32_t)(cost >> shift);
}

/* Adds up the inclusive costs, and returns the least rank of those that are kept. */
static uint32_t least_rank_kept(const struct contexts *contexts, struct node_counts *counts)
{
	uint32_t sizes[RANKS] = { 0 }, least = RANKS;

	for (size_t i = contexts->nodes.count; --i;) {
		int64_t cycles = counts[i].costs.of[COST_CYCLES];

		counts[i].inclusive += cycles > 0 ? (uint64_t)cycles : 0;
		counts[contexts->nodes.items[i].parent].inclusive += counts[i].inclusive;
		sizes[rank_of(counts[i].inclusive)]++;
	}
	for (uint32_t kept = 0; least && kept + sizes[least - 1] <= KEPT_CONTEXTS;)
		kept += sizes[--least];
	return least;
}

/* What a light node is merged into. Its `parent` is already what has become of its own. */
static struct context_slot *merged_into(struct contexts *kept, struct context_node light)
{
	const struct context_node *outer = &kept->nodes.items[light.parent];
	struct context_node merged = { .parent = outer->function == MERGED ? outer->parent
									   : light.parent,
				       .site = NO_SITE,
				       .function = MERGED,
				       .region = light.region };
	struct context_slot *slot;

	merged.path = context_path(kept->nodes.items[merged.parent].path, light.region, MERGED);
	slot = contexts_search(kept, merged.path);
	return slot->path ? slot : add(kept, merged);
}

/* Nodes only move towards the start, so the tree is rebuilt in its own place. */
static void prune(struct contexts *contexts)
{
	struct node_counts *counts = gather_counts(contexts);
	uint32_t *numbers = counts ? calloc(contexts->nodes.count, sizeof(*numbers)) : NULL;
	size_t count = contexts->nodes.count;
	uint32_t least = numbers ? least_rank_kept(contexts, counts) : 0;

	contexts->failed |= !numbers;
	if (numbers) {
		memset(contexts->slots, 0, (contexts->slot_mask + 1) * sizeof(*contexts->slots));
		contexts->nodes.count = 1;
		contexts->more_costs.count = 0;
		contexts->generation = next_generation();
	}
	for (size_t i = 1; !contexts->failed && i < count; i++) {
		struct context_node node = contexts->nodes.items[i];
		bool is_kept = node.function != MERGED &&
			       (!node.parent || rank_of(counts[i].inclusive) >= least);
		struct context_slot *slot;
		struct costs *costs;

		node.parent = numbers[node.parent];
		slot = is_kept ? add(contexts, node) : merged_into(contexts, node);
		if (slot && (costs = more_costs_of(contexts, node_of(slot)))) {
			costs_add(costs, &counts[i].costs);
			slot->calls_and_node += is_kept ? counts[i].calls << NODE_BITS : 0;
			numbers[i] = node_of(slot);
		}
	}
	free(numbers);
	free(counts);
}

void contexts_bound(struct contexts *contexts)
{
	if (contexts->nodes.count >= MOST_CONTEXTS - SPARE_CONTEXTS && !contexts->failed)
		prune(contexts);
}

static struct counted_context describe(const struct code_records *records,
				       const struct context_node *node, struct node_counts counts,
				       uint32_t depth)
{
	const struct code_address *sites = key_table_keys(&records->sites);
	struct counted_context counted = {
		.costs = counts.costs,
		.calls = counts.calls,
		.depth = depth,
		.region = node->region,
		.kind = node->function == FOLD     ? CONTEXT_FOLD
			: node->function == MERGED ? CONTEXT_MERGED
			: node->is_cut             ? CONTEXT_CUT
						   : CONTEXT_FUNCTION,
	};

	if (node->function != FOLD && node->function != MERGED)
		counted.entry = code_records_function(records, node->function)->entry;
	if (depth && node->site != NO_SITE)
		counted.site = sites[node->site];
	return counted;
}

struct relatives {
	uint32_t first_callee, next_sibling;
};

/* In the order of a walk, neighbours share most of their chains, and so compress well. */
static void list(const struct contexts *contexts, const struct code_records *records,
		 const struct node_counts *counts, struct relatives *relatives,
		 struct counted_context *out)
{
	const struct context_node *nodes = contexts->nodes.items;

	for (size_t i = contexts->nodes.count; --i;) {
		relatives[i].next_sibling = relatives[nodes[i].parent].first_callee;
		relatives[nodes[i].parent].first_callee = (uint32_t)i;
	}
	for (uint32_t at = 0, depth = 0; at || relatives[0].first_callee;) {
		uint32_t callee = relatives[at].first_callee;

		if (callee) {
			relatives[at].first_callee = relatives[callee].next_sibling;
			*out++ = describe(records, &nodes[callee], counts[callee], depth++);
			at = callee;
		} else {
			at = nodes[at].parent;
			depth--;
		}
	}
}

void contexts_report(struct contexts *contexts, struct code_records *records, struct outbox *outbox,
		     struct message message)
{
	struct node_counts *counts;
	struct relatives *relatives;
	struct counted_context *counted;
	size_t count;

	if (contexts->nodes.count > 2 * (size_t)KEPT_CONTEXTS)
		prune(contexts);
	count = contexts->nodes.count;
	counts = gather_counts(contexts);
	relatives = calloc(count, sizeof(*relatives));
	counted = malloc(count * sizeof(*counted));
	contexts->failed |= !relatives || !counted;
	if (counts && relatives && counted && count > 1) {
		pthread_mutex_lock(&records->lock);
		list(contexts, records, counts, relatives, counted);
		pthread_mutex_unlock(&records->lock);
		message.kind = MESSAGE_CONTEXTS;
		outbox_put(outbox, message, counted, (count - 1) * sizeof(*counted));
	}
	contexts->generation = next_generation();
	free(counted);
	free(relatives);
	free(counts);
}

void contexts_free(struct contexts *contexts)
{
	array_free(&contexts->nodes);
	array_free(&contexts->more_costs);
	free(contexts->slots);
}
