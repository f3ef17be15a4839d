/* SPDX-License-Identifier: MIT */
#include "format/stacks/stack_list.h"

#include "base/numbers.h"

/* Each is far enough below the format's limit, or that of a place, for one more stack to fit. */
enum {
	FULL_ENTRIES = 1 << 22,
	FULL_ARCS = 750000, /* there are no more nodes than arcs */
	FULL_STYLES = 1 << 15,
	FULL_WINDOWS = FIRST_LISTED_WINDOW - 2 * PEBT_MAX_LIST - 1,
};

enum {
	PLACE_BITS = 44,
	TAIL_BITS = 2 * PLACE_BITS - 64,
	ARC_WORDS = 3,
};

/* An arc's tally is one word, so that counting an entry touches one cache line. */
enum {
	COUNT_SHIFT = 24, /* below it is the arc's number */
	/* The least cycles, inverted, so that the greater of two words has the fewer cycles. */
	INVERTED_CYCLES_SHIFT = 48,
};

/* A placed branch, packed. */
struct node_key {
	uint64_t head, tail;
};

static uint32_t field_of(uint64_t tally, unsigned shift)
{
	return (tally >> shift) % (1 << COUNT_SHIFT);
}

uint64_t stack_list_far_place(struct stack_list *stacks, struct slot_address address)
{
	uint64_t within = address.displacement % (1 << WINDOW_BITS);
	uint32_t window;

	address.displacement -= within;
	window = key_table_add(&stacks->windows, &address);
	stacks->failed |= window == KEY_NONE;
	return window == KEY_NONE
		       ? 0
		       : (uint64_t)(FIRST_LISTED_WINDOW + window) << WINDOW_BITS | within;
}

static struct slot_address address_of_place(const struct stack_list *stacks, uint64_t place)
{
	const struct slot_address *windows = key_table_keys(&stacks->windows);
	struct slot_address address = { .slot = place >> WINDOW_BITS };

	if (address.slot >= FIRST_LISTED_WINDOW)
		address = windows[address.slot - FIRST_LISTED_WINDOW];
	address.displacement += place % (1 << WINDOW_BITS);
	return address;
}

static ALWAYS_INLINE struct node_key node_key_of(struct placed_branch branch)
{
	return (struct node_key){ .head = branch.from | branch.to << PLACE_BITS,
				  .tail = branch.to >> (64 - PLACE_BITS) };
}

static ALWAYS_INLINE uint64_t style_of(struct stack_list *stacks, uint64_t flags, uint64_t marks)
{
	uint64_t key[1] = { (flags & ~BRANCH_CYCLES_MASK) |
			    (marks | (flags & BRANCH_CYCLES_MASK ? MARK_TIMED : 0))
				    << PEBT_BRANCH_CYCLES_SHIFT };
	struct known_style *known =
		&stacks->known_styles[hash_word(0, *key) >> (64 - KNOWN_STYLE_BITS)];

	if (UNLIKELY(known->inverted_key != ~*key)) {
		uint32_t style = key_table_add(&stacks->styles, &key);

		stacks->failed |= style == KEY_NONE;
		*known = (struct known_style){ .inverted_key = ~*key, .style = (uint16_t)style };
	}
	return known->style;
}

struct new_stack {
	const struct pebt_branch *oldest;
	const struct placed_branch *oldest_place;
	uint32_t *arcs;
	uint16_t *cycles;
	size_t repeat; /* the entry that has MARK_FORWARD_REPEAT, or none */
};

/* Takes at most KEY_GROUP_SIZE entries, whose cache misses overlap. */
static void add_entries(struct stack_list *stacks, struct new_stack stack, size_t first, size_t end)
{
	const uint64_t below_cycles = (UINT64_C(1) << INVERTED_CYCLES_SHIFT) - 1;
	/* No place is in the last window, so it stands for the root. */
	struct node_key before = first ? node_key_of(*(stack.oldest_place - first + 1))
				       : (struct node_key){ .head = UINT64_MAX };
	struct word_map map = stacks->tallies; /* a local copy stays in registers */
	uint64_t keys[KEY_GROUP_SIZE][ARC_WORDS];
	uint32_t homes[KEY_GROUP_SIZE];

	for (size_t i = first; i < end; i++) {
		const struct node_key node = node_key_of(*(stack.oldest_place - i));
		uint64_t flags = (stack.oldest - i)->flags, *key = keys[i - first];

		key[0] = before.head;
		key[1] = node.head;
		key[2] = before.tail | node.tail << TAIL_BITS |
			 style_of(stacks, flags, i == stack.repeat ? MARK_FORWARD_REPEAT : 0)
				 << 2 * TAIL_BITS;
		homes[i - first] = word_map_home(&map, key, ARC_WORDS);
		stack.cycles[i] = (uint16_t)PEBT_BRANCH_CYCLES(flags);
		before = node;
	}
	for (size_t i = first; i < end; i++) {
		uint64_t *value =
				 word_map_value(&map, keys[i - first], ARC_WORDS, homes[i - first]),
			 tally = *value;

		if (UNLIKELY(!tally)) {
			tally = stacks->arcs.count++;
			stacks->arcs.items[tally] = (struct arc){
				.source = i ? stack.arcs[i - 1] + 1 : 0,
				.style = (uint16_t)(keys[i - first][2] >> 2 * TAIL_BITS)
			};
			stacks->arc_ends.items[tally] = *(stack.oldest_place - i);
		}
		tally += 1 << COUNT_SHIFT;
		*value = max_u64(tally, (tally & below_cycles) | ~(uint64_t)stack.cycles[i]
									 << INVERTED_CYCLES_SHIFT);
		stack.arcs[i] = field_of(tally, 0);
	}
	stacks->tallies.used = map.used;
}

void stack_list_add(struct stack_list *stacks, const struct pebt_branch *branches,
		    const struct placed_branch *places, size_t depth)
{
	size_t first = stacks->entry_arcs.count;
	bool repeats = depth > 1 && places[0].from == places[1].from &&
		       places[0].to == places[1].to && branches->to > branches->from;

	if (!array_resize(&stacks->entry_arcs, first + depth) ||
	    !array_resize(&stacks->entry_cycles, first + depth) ||
	    !array_reserve(&stacks->arcs, stacks->arcs.count + depth) ||
	    !array_reserve(&stacks->arc_ends, stacks->arcs.count + depth) ||
	    !word_map_reserve(&stacks->tallies, ARC_WORDS,
			      first ? depth : depth + stacks->expected_arcs)) {
		stacks->failed = true;
		return;
	}
	for (size_t done = 0; done < depth; done += KEY_GROUP_SIZE)
		add_entries(stacks,
			    (struct new_stack){ .oldest = &branches[depth - 1],
						.oldest_place = &places[depth - 1],
						.arcs = &stacks->entry_arcs.items[first],
						.cycles = &stacks->entry_cycles.items[first],
						.repeat = depth - repeats },
			    done, min_u64(done + KEY_GROUP_SIZE, depth));
}

bool stack_list_is_full(const struct stack_list *stacks)
{
	return stacks->entry_arcs.count >= FULL_ENTRIES || stacks->arcs.count >= FULL_ARCS ||
	       stacks->styles.count >= FULL_STYLES || stacks->windows.count >= FULL_WINDOWS;
}

static bool number_nodes(struct stack_list *stacks)
{
	const struct placed_branch *places;

	for (size_t first = 0; first < stacks->arcs.count; first += KEY_GROUP_SIZE) {
		size_t count = min_u64(stacks->arcs.count - first, KEY_GROUP_SIZE);
		struct arc *arc = &stacks->arcs.items[first];
		uint32_t nodes[KEY_GROUP_SIZE];

		if (!key_table_add_group(&stacks->node_keys, &stacks->arc_ends.items[first], count,
					 nodes))
			return false;
		for (size_t i = 0; i < count; i++, arc++) {
			arc->node = nodes[i];
			arc->source =
				arc->source ? stacks->arcs.items[arc->source - 1].node + 1 : 0;
		}
	}
	if (!array_resize(&stacks->nodes, stacks->node_keys.count))
		return false;
	places = key_table_keys(&stacks->node_keys);
	for (size_t i = 0; i < stacks->nodes.count; i++) {
		struct slot_address from = address_of_place(stacks, places[i].from),
				    to = address_of_place(stacks, places[i].to);

		stacks->nodes.items[i] = (struct node){ .from = from.displacement,
							.to = to.displacement,
							.from_slot = (uint32_t)from.slot,
							.to_slot = (uint32_t)to.slot };
	}
	return true;
}

bool stack_list_finish(struct stack_list *stacks)
{
	struct arc unused;
	bool ok;

	/* Which slots are free cannot be predicted, so this has no branch. */
	for (size_t at = 0; at < stacks->tallies.slot_count; at++) {
		uint64_t tally = word_map_slot(&stacks->tallies, ARC_WORDS, at)[ARC_WORDS];
		struct arc *arc = tally ? &stacks->arcs.items[field_of(tally, 0)] : &unused;

		arc->count = field_of(tally, COUNT_SHIFT);
		arc->min_cycles = (uint16_t)(~tally >> INVERTED_CYCLES_SHIFT);
	}
	ok = number_nodes(stacks);
	/* Encoding needs more memory than gathering, and can have this. */
	stacks->expected_arcs = stacks->arcs.count;
	word_map_free(&stacks->tallies);
	key_table_free(&stacks->node_keys);
	array_free(&stacks->arc_ends);
	return ok;
}

void stack_list_clear(struct stack_list *stacks)
{

	stacks->nodes.count = stacks->arcs.count = stacks->entry_arcs.count =
		stacks->entry_cycles.count = 0;
	key_table_clear(&stacks->styles);
	key_table_clear(&stacks->windows);
	memset(stacks->known_styles, 0, sizeof(stacks->known_styles));
}

void stack_list_free(struct stack_list *stacks)
{
	array_free(&stacks->nodes);
	array_free(&stacks->arcs);
	array_free(&stacks->arc_ends);
	array_free(&stacks->entry_arcs);
	array_free(&stacks->entry_cycles);
	key_table_free(&stacks->styles);
	key_table_free(&stacks->windows);
	key_table_free(&stacks->node_keys);
	word_map_free(&stacks->tallies);
}
