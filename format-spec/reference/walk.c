/* SPDX-License-Identifier: MIT */
#include "walk.h"

#include <inttypes.h>

#include "fail.h"

struct walk walk_start(const struct tables *tables, const struct addresses *addresses,
		       size_t entry_count)
{
	struct walk walk = {
		.arena = tables->arena,
		.addresses = addresses,
		.stacks = queue_of(tables, TABLE_STACKS),
		.wide_rows = queue_of(tables, TABLE_WIDE_CHOICES),
	};

	walk.root = graph_read(tables, entry_count);
	walk.root_choices = integers(table_of(tables, TABLE_STACKS), "root", NULL);
	walk.wide_choices = integers(table_of(tables, TABLE_WIDE_CHOICES), "wide", NULL);
	return walk;
}

static struct arc *choose_arc(const struct node *origin, uint64_t choice)
{
	if (choice >= origin->degree)
		fail("a stack makes choice %" PRIu64 " among %zu arcs", choice, origin->degree);
	return &origin->arcs[choice];
}

static struct use next_use(struct arc *arc)
{
	if (arc->uses_walked == arc->use_count)
		fail("arc %zu is used more often than its count", arc->row);
	return arc->uses[arc->uses_walked++];
}

static bool goes_forward(const struct walk *walk, const struct node *node, uint64_t pid)
{
	return address_at_run_time(walk->addresses, node->target, pid) >
	       address_at_run_time(walk->addresses, node->source, pid);
}

const struct entry *walk_stack(struct walk *walk, size_t depth, uint64_t pid)
{
	if (depth == 0)
		return NULL;

	struct entry *entries = arena_array(walk->arena, depth, sizeof(*entries));
	const struct node *origin = walk->root;
	uint64_t choice = walk->root_choices[queue_take(&walk->stacks, 1)];

	for (size_t i = 0; i < depth; i++) {
		struct arc *arc = choose_arc(origin, choice);
		struct use use = next_use(arc);
		bool newest = i + 1 == depth;
		bool logged_twice =
			newest && arc->node == origin && goes_forward(walk, origin, pid);

		if (logged_twice != ((arc->marks & MARK_LOGGED_TWICE) != 0))
			fail("bit 1 of ymrk is wrong for a use of arc %zu", arc->row);
		entries[i].node = arc->node;
		entries[i].flags = arc->flags | (uint64_t)use.cycles << CYCLES_SHIFT;
		origin = arc->node;
		if (!newest && origin->degree > MOST_NARROW_DEGREE)
			choice = walk->wide_choices[queue_take(&walk->wide_rows, 1)];
		else
			choice = use.choice;
	}
	return entries;
}

/* No arc has uses to spare: they add up to the entries, and none was used too often. */
void walk_expect_end(const struct walk *walk)
{
	queue_expect_end(&walk->stacks);
	queue_expect_end(&walk->wide_rows);
}
