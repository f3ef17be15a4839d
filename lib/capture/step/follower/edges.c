/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/edges.h"

#include "base/huge_pages.h"
#include "base/numbers.h"

enum {
	LEAST_SLOTS = 1 << 7,
	SPARSE_SLOTS = 1 << 16, /* up to here, room is cheaper than collisions */
};

/* The slot at home that an edge should have instead of its own, since it is far busier; or NULL. */
static struct edge *better_slot(const struct edges *edges, const struct edge *edge)
{
	struct edge *home = edges_home(edges, edge->key),
		    *colder = &home[home[1].count < home[0].count];

	return edge != home && edge != home + 1 && edge->count > 2 * colder->count ? colder : NULL;
}

struct edge *edges_find_away(const struct edges *edges, uint64_t key)
{
	struct edge *edge = edges_search(edges, key);

	return edge->key && !better_slot(edges, edge) ? edge : NULL;
}

/* No free slot lies between the two that change places, so a search still finds both. */
struct edge *edges_find(struct edges *edges, uint64_t key)
{
	struct edge *edge = edges->count ? edges_search(edges, key) : NULL, *better, other;

	if (!edge || !edge->key)
		return NULL;
	better = better_slot(edges, edge);
	if (!better)
		return edge;
	other = *better;
	*better = *edge;
	*edge = other;
	return better;
}

static bool grow(struct edges *edges)
{
	struct edges grown = { .count = edges->count,
			       .slot_count =
				       edges->slot_count ? 4 * edges->slot_count : LEAST_SLOTS };

	if (edges->slot_count >= SPARSE_SLOTS)
		grown.slot_count /= 2;
	grown.hash_shift = 64 - (unsigned)__builtin_ctz(grown.slot_count / 2);
	grown.slots = allocate_table(grown.slot_count, sizeof(*grown.slots));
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

/*
 * A detour is counted as a whole fragment, so an edge to it ends at the joint before its parent.
 * Otherwise the last point takes whatever no other one leads to.
 */
static uint8_t find_exit(const struct code_records *records, const struct edge *edge,
			 const struct fragment_record *to)
{
	const struct fragment_record *from = &records->fragments.items[edge_source(edge)];
	const struct point_record *points = &records->points.items[from->first_point];
	uint32_t way = edge->key >> 32 & WAY_OF_LAST_BRANCH,
		 next = to && to->parent ? to->parent : edge_target(edge);
	uint8_t exit = 0;

	if (to && to->parent == edge_source(edge))
		return NO_EXIT;
	for (uint8_t joint = 0; to && joint < from->point_count; joint++)
		if (points[joint].next == next)
			return joint;
	while (exit + 1U < from->point_count && (points[exit].next || points[exit].way != way ||
						 points[exit].target != (to ? to->pc : 0)))
		exit++;
	return exit;
}

static void add_costs(struct edge *edge, const struct code_records *records,
		      const struct point_record *point)
{
	edge->instructions += point->count;
	edge->cycles +=
		(uint16_t)(code_records_cycles_before(records,
						      &records->fragments.items[point->fragment],
						      point->count) +
			   (is_taken_branch(point) ? work_prices[WORK_TAKEN_BRANCH].cycles : 0));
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
	edge->exit = find_exit(records, edge, to);
	edge->ending = ENDS_WITHOUT_BRANCH;
	if (edge->exit == NO_EXIT)
		return true;
	for (point = &records->points.items[from->first_point];
	     point < &records->points.items[edge_point(edge, records)]; point++)
		if (point->next)
			add_costs(edge, records, point);
	add_costs(edge, records, point);
	from = &records->fragments.items[point->fragment];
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
