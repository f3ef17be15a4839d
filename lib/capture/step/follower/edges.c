/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/edges.h"

#include "base/huge_pages.h"
#include "base/numbers.h"

enum {
	LEAST_SLOTS = 1 << 7,
	SPARSE_SLOTS = 1 << 16, /* up to here, room is cheaper than collisions */
};

/* Of two edges that want one slot, the busier gets it. No free slot lies between them. */
struct edge *edges_find(struct edges *edges, uint64_t key)
{
	struct edge *edge = edges->count ? edges_search(edges, key) : NULL, *home, other;

	if (!edge || !edge->key)
		return NULL;
	home = edges_home(edges, key);
	if (edge->count <= 2 * home->count)
		return edge;
	other = *home;
	*home = *edge;
	*edge = other;
	return home;
}

static bool grow(struct edges *edges)
{
	struct edges grown = { .count = edges->count,
			       .slot_count =
				       edges->slot_count ? 4 * edges->slot_count : LEAST_SLOTS };

	if (edges->slot_count >= SPARSE_SLOTS)
		grown.slot_count /= 2;
	grown.hash_shift = 64 - (unsigned)__builtin_ctz(grown.slot_count);
	grown.slots = with_huge_pages(calloc(grown.slot_count, sizeof(*grown.slots)));
	if (!grown.slots)
		return false;
	for (size_t i = 0; i < edges->slot_count; i++)
		if (edges->slots[i].key)
			*edges_search(&grown, edges->slots[i].key) = edges->slots[i];
	free(edges->slots);
	*edges = grown;
	return true;
}

struct edge *edges_add(struct edges *edges, const struct edge *edge)
{
	struct edge *slot;

	if (edges->count >= edges->slot_count / (edges->slot_count < SPARSE_SLOTS ? 4 : 2) &&
	    !grow(edges))
		return NULL;
	slot = edges_search(edges, edge->key);
	*slot = *edge;
	edges->count++;
	return slot;
}

/* The last point takes whatever no other one leads to. */
static uint8_t find_exit(const struct code_records *records, const struct fragment_record *from,
			 uint32_t way, uint64_t target)
{
	const struct point_record *points = &records->points.items[from->first_point];
	uint8_t exit = 0;

	while (exit + 1U < from->point_count &&
	       (points[exit].way != way || points[exit].target != target))
		exit++;
	return exit;
}

static enum transfer_kind transfer_of(enum branch_type type, uint32_t from, uint32_t to)
{
	if (type == BRANCH_CALL || type == BRANCH_INDIRECT_CALL)
		return TRANSFER_CALL;
	if (type == BRANCH_RETURN)
		return TRANSFER_RETURN;
	if (are_one_function(from, to))
		return TRANSFER_NONE;
	return type == BRANCH_INDIRECT_JUMP ? TRANSFER_INDIRECT_JUMP : TRANSFER_JUMP;
}

static uint8_t ending_of(const struct point_record *point, uint32_t target)
{
	if (point->type == BRANCH_INDIRECT_JUMP || point->type == BRANCH_INDIRECT_CALL)
		return ENDS_INDIRECTLY;
	if (point->type == BRANCH_CONDITIONAL)
		return ENDS_CONDITIONALLY;
	return is_taken_branch(point) || (point->type && !target) ? ENDS_SURELY
								  : ENDS_WITHOUT_BRANCH;
}

bool edge_resolve(struct edge *edge, struct code_records *records)
{
	const struct fragment_record *from = code_records_fragment(records, edge_source(edge)),
				     *to = code_records_fragment(records, edge_target(edge));
	const struct point_record *point;

	if (!from || !from->point_count || (!to && edge_target(edge)))
		return false;
	edge->exit =
		find_exit(records, from, edge->key >> 32 & WAY_OF_LAST_BRANCH, to ? to->pc : 0);
	point = &records->points.items[edge_point(edge, records)];
	edge->instructions = point->count;
	edge->cycles =
		(uint16_t)(code_records_cycles_before(records, from, point->count) +
			   (is_taken_branch(point) ? work_prices[WORK_TAKEN_BRANCH].cycles : 0));
	edge->ending = ending_of(point, edge_target(edge));
	edge->shape = (uint8_t)(hash_word(0, pack_pair(from->shape, to ? to->shape : 0)) >> 56);
	if (!to || !records->follows_calls)
		return true;
	edge->transfer.kind = (uint8_t)transfer_of(point->type, from->function, to->function);
	if (!edge->transfer.kind)
		return true;
	edge->transfer.function = code_records_function_of(records, to);
	edge->transfer.site = code_records_add_site(
		records, (struct code_address){ .address = from->pc + point->end,
						.mapping = from->mapping });
	if (edge->transfer.function == KEY_NONE || edge->transfer.site == KEY_NONE)
		return false;
	edge->transfer.is_to_entry =
		to->function == FUNCTION_IS_UNBOUNDED
			? edge->transfer.kind != TRANSFER_RETURN
			: code_records_function(records, edge->transfer.function)->entry.address ==
				  to->pc;
	return true;
}

uint64_t edges_instructions(const struct edges *edges)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < edges->slot_count; i++)
		sum += edges->slots[i].count * edges->slots[i].instructions;
	return sum;
}

void edges_free(struct edges *edges)
{
	free(edges->slots);
	*edges = (struct edges){ 0 };
}
