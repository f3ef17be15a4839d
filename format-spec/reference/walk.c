/* SPDX-License-Identifier: MIT */
#include "walk.h"

#include <inttypes.h>

#include "fail.h"

enum {
	STACK_GROUP_SIZE = 32
};

struct walk {
	const struct addresses *addresses;
	const struct node *root;
	struct queue stack_rows, wide_rows;
	const uint64_t *root_choices, *wide_choices;
};

/* Where a stack stands while the others of its group take their turns. */
struct walker {
	const struct stack *stack;
	const struct node *origin;
	uint64_t choice;
};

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

/* The first @step is 1, as in the specification. */
static void take_step(struct walk *walk, struct walker *walker, size_t step)
{
	const struct stack *stack = walker->stack;
	struct arc *arc = choose_arc(walker->origin, walker->choice);
	struct use use = next_use(arc);
	bool newest = step == stack->depth;
	bool logged_twice =
		newest && arc->node == walker->origin && goes_forward(walk, arc->node, stack->pid);

	if (logged_twice != ((arc->marks & MARK_LOGGED_TWICE) != 0))
		fail("bit 1 of ymrk is wrong for a use of arc %zu", arc->row);
	stack->entries[step - 1].node = arc->node;
	stack->entries[step - 1].flags = arc->flags | (uint64_t)use.cycles << CYCLES_SHIFT;
	stack->entries[step - 1].arc_row = arc->row;
	walker->origin = arc->node;
	if (!newest && arc->node->degree > MOST_NARROW_DEGREE)
		walker->choice = walk->wide_choices[queue_take(&walk->wide_rows, 1)];
	else
		walker->choice = use.choice;
}

static void walk_stack_group(struct walk *walk, const struct stack *stacks, size_t count)
{
	struct walker walkers[STACK_GROUP_SIZE];
	size_t greatest_depth = 0;

	for (size_t i = 0; i < count; i++) {
		walkers[i] = (struct walker){
			.stack = &stacks[i],
			.origin = walk->root,
			.choice = walk->root_choices[queue_take(&walk->stack_rows, 1)],
		};
		if (stacks[i].depth > greatest_depth)
			greatest_depth = stacks[i].depth;
	}
	for (size_t step = 1; step <= greatest_depth; step++)
		for (size_t i = 0; i < count; i++)
			if (stacks[i].depth >= step)
				take_step(walk, &walkers[i], step);
}

void walk_stacks(const struct tables *tables, const struct addresses *addresses,
		 const struct stack *stacks, size_t stack_count, size_t entry_count)
{
	struct walk walk = {
		.addresses = addresses,
		.stack_rows = queue_of(tables, TABLE_STACKS),
		.wide_rows = queue_of(tables, TABLE_WIDE_CHOICES),
	};

	walk.root = graph_read(tables, entry_count);
	walk.root_choices = integers(table_of(tables, TABLE_STACKS), "root", NULL);
	walk.wide_choices = integers(table_of(tables, TABLE_WIDE_CHOICES), "wide", NULL);
	for (size_t first = 0; first < stack_count; first += STACK_GROUP_SIZE) {
		size_t left = stack_count - first;

		walk_stack_group(&walk, stacks + first,
				 left < STACK_GROUP_SIZE ? left : STACK_GROUP_SIZE);
	}

	/* No arc has uses to spare: they add up to the entries, and none was used too often. */
	queue_expect_end(&walk.stack_rows);
	queue_expect_end(&walk.wide_rows);
}
