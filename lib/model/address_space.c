/* SPDX-License-Identifier: MIT */
#include "model/address_space.h"

#include "base/numbers.h"

enum {
	MAX_RETIRED = 2048,
	HUGE_PAGE_SIZE = 2 << 20,
};

/* The first piece that ends past the address. */
static size_t first_reaching(const struct address_space *space, uint64_t address)
{
	size_t low = 0, high = space->live.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->live.items[middle].high <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool retire(struct address_space *space, struct piece piece, uint64_t time)
{
	if (piece.since >= time)
		return true;
	if (space->retired.count == MAX_RETIRED) {
		space->retired.count /= 2;
		memmove(space->retired.items, space->retired.items + space->retired.count,
			space->retired.count * sizeof(piece));
	}
	piece.until = time;
	return array_append(&space->retired, piece);
}

static bool is_file_text(const struct piece *piece)
{
	return piece->executable &&
	       !(piece->mapping.flags & (PEBT_MAPPING_ANONYMOUS | PEBT_MAPPING_KERNEL));
}

static bool may_be_moved_text(const struct piece *piece)
{
	return piece->executable && piece->mapping.flags == PEBT_MAPPING_ANONYMOUS &&
	       (piece->low | piece->high) % HUGE_PAGE_SIZE == 0;
}

static uint64_t load_bias(const struct piece *piece)
{
	return piece->mapping.start - piece->mapping.offset;
}

/*
 * Programs move their text to huge pages by copying it to anonymous memory at the same address.
 * That shows as whole huge pages laid over a file's text, or filling a hole in it.
 */
static void attribute(struct address_space *space, struct piece *moved, const struct piece *text)
{
	moved->mapping.object = text->mapping.object;
	moved->mapping.offset = moved->mapping.start - load_bias(text);
	moved->mapping.flags = PEBT_MAPPING_ATTRIBUTED;
	space->has_attributed = true;
}

static void attribute_hole(struct address_space *space, size_t index)
{
	struct piece *moved;

	if (index == 0 || index >= space->live.count || index + 1 == space->live.count)
		return;
	moved = &space->live.items[index];
	if (may_be_moved_text(moved) && is_file_text(moved - 1) && is_file_text(moved + 1) &&
	    moved[-1].high == moved->low && moved[1].low == moved->high &&
	    moved[-1].mapping.object == moved[1].mapping.object &&
	    load_bias(moved - 1) == load_bias(moved + 1))
		attribute(space, moved, moved - 1);
}

static bool replace_pieces(struct address_space *space, size_t first, size_t end,
			   const struct piece *pieces, size_t count)
{
	size_t after = space->live.count - end;

	if (!array_resize(&space->live, first + count + after))
		return false;
	memmove(&space->live.items[first + count], &space->live.items[end],
		after * sizeof(*pieces));
	memcpy(&space->live.items[first], pieces, count * sizeof(*pieces));
	return true;
}

bool address_space_map(struct address_space *space, const struct pebt_mapping *mapping,
		       bool executable, uint64_t time)
{
	struct piece added = { .low = mapping->start,
			       .high = saturating_add(mapping->start, mapping->length),
			       .since = time,
			       .mapping = *mapping,
			       .executable = executable };
	size_t first = first_reaching(space, added.low), end = first, count = 0, index;
	const struct piece *live = space->live.items;
	struct piece pieces[3];

	if (added.low == added.high)
		return true;
	for (; end < space->live.count && live[end].low < added.high; end++)
		if (!retire(space, live[end], time))
			return false;
	if (end == first + 1 && may_be_moved_text(&added) && is_file_text(&live[first]) &&
	    live[first].low <= added.low && live[first].high >= added.high)
		attribute(space, &added, &live[first]);

	if (end > first && live[first].low < added.low) {
		pieces[count] = live[first];
		pieces[count++].high = added.low;
	}
	index = first + count;
	pieces[count++] = added;
	if (end > first && live[end - 1].high > added.high) {
		pieces[count] = live[end - 1];
		pieces[count++].low = added.high;
	}
	if (!replace_pieces(space, first, end, pieces, count))
		return false;
	for (size_t near = index ? index - 1 : 0; near <= index + 1; near++)
		attribute_hole(space, near);
	space->last_change = max_u64(space->last_change, time);
	return true;
}

bool address_space_restart(struct address_space *space, const struct address_space *parent,
			   uint64_t time)
{
	for (size_t i = 0; i < space->live.count; i++)
		if (!retire(space, space->live.items[i], time))
			return false;
	space->live.count = 0;
	if (parent && !array_append_all(&space->live, &parent->live))
		return false;
	for (size_t i = 0; i < space->live.count; i++)
		space->live.items[i].since = time;
	space->last_change = max_u64(space->last_change, time);
	return true;
}

const struct piece *address_space_find(const struct address_space *space, uint64_t address,
				       uint64_t time)
{
	size_t index = first_reaching(space, address);

	if (index < space->live.count && space->live.items[index].low <= address &&
	    space->live.items[index].since <= time)
		return &space->live.items[index];
	for (size_t i = time < space->last_change ? space->retired.count : 0; i-- > 0;) {
		const struct piece *piece = &space->retired.items[i];

		if (piece->low <= address && address < piece->high && piece->since <= time &&
		    time < piece->until)
			return piece;
	}
	return NULL;
}

void address_space_free(struct address_space *space)
{
	array_free(&space->live);
	array_free(&space->retired);
	*space = (struct address_space){ 0 };
}
