/* SPDX-License-Identifier: MIT */
#include "model/address_space.h"

#include "base/numbers.h"

enum {
	MAX_RETIRED = 2048,
	HUGE_PAGE_SIZE = 2 << 20,
};

static const struct piece *piece_at(struct piece_tree pieces, uint64_t address)
{
	const struct piece *piece = piece_tree_first_reaching(pieces, address);

	return piece && piece->low <= address ? piece : NULL;
}

static bool retire(struct address_space *space, struct piece piece, uint64_t time)
{
	piece.since = max_u64(piece.since, space->images->since);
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

static bool attribute_hole(struct address_space *space, uint64_t address)
{
	struct piece_tree *pieces = &space->images->pieces;
	const struct piece *hole = piece_at(*pieces, address), *below, *above;
	struct piece moved;

	if (!hole || !may_be_moved_text(hole))
		return true;
	below = piece_at(*pieces, hole->low - 1);
	above = piece_at(*pieces, hole->high);
	if (!below || !above || !is_file_text(below) || !is_file_text(above) ||
	    below->mapping.object != above->mapping.object || load_bias(below) != load_bias(above))
		return true;
	moved = *hole;
	attribute(space, &moved, below);
	return piece_tree_remove(pieces, moved.low) && piece_tree_add(pieces, &moved);
}

/* Removes the part of `old` that the new piece covers, and keeps what lies on either side. */
static bool cut_out(struct address_space *space, struct piece old, const struct piece *added)
{
	struct piece_tree *pieces = &space->images->pieces;
	struct piece below = old, above = old;

	below.high = added->low;
	above.low = added->high;
	return retire(space, old, added->since) && piece_tree_remove(pieces, old.low) &&
	       (below.low >= below.high || piece_tree_add(pieces, &below)) &&
	       (above.low >= above.high || piece_tree_add(pieces, &above));
}

bool address_space_map(struct address_space *space, const struct pebt_mapping *mapping,
		       bool executable, uint64_t time)
{
	struct piece added = { .low = mapping->start,
			       .high = saturating_add(mapping->start, mapping->length),
			       .since = time,
			       .mapping = *mapping,
			       .executable = executable };
	struct piece_tree *pieces = &space->images->pieces;
	const struct piece *old = piece_at(*pieces, added.low);

	if (added.low == added.high)
		return true;
	if (old && old->high >= added.high && may_be_moved_text(&added) && is_file_text(old))
		attribute(space, &added, old);
	while ((old = piece_tree_first_reaching(*pieces, added.low)) && old->low < added.high)
		if (!cut_out(space, *old, &added))
			return false;
	space->last_change = max_u64(space->last_change, time);
	return piece_tree_add(pieces, &added) && attribute_hole(space, added.low - 1) &&
	       attribute_hole(space, added.low) && attribute_hole(space, added.high);
}

void address_space_restart(struct address_space *space, const struct address_space *parent,
			   uint64_t time)
{
	struct process_image *images = space->images, fresh = { .since = time };

	if (parent)
		fresh.pieces = piece_tree_copy(parent->images->pieces);
	piece_tree_free(&images[KEPT_IMAGES - 1].pieces);
	memmove(images + 1, images, (KEPT_IMAGES - 1) * sizeof(*images));
	*images = fresh;
	space->last_change = max_u64(space->last_change, time);
}

bool address_space_copy(struct address_space *empty, const struct address_space *space)
{
	for (size_t i = 0; i < KEPT_IMAGES; i++)
		empty->images[i] =
			(struct process_image){ .pieces = piece_tree_copy(space->images[i].pieces),
						.since = space->images[i].since };
	empty->last_change = space->last_change;
	empty->has_attributed = space->has_attributed;
	return array_append_all(&empty->retired, &space->retired);
}

const struct piece *address_space_find(const struct address_space *space, uint64_t address,
				       uint64_t time)
{
	const struct process_image *image = space->images;
	const struct piece *piece;

	while (image->since > time && image + 1 < space->images + KEPT_IMAGES)
		image++;
	piece = image->since <= time ? piece_at(image->pieces, address) : NULL;
	if (piece && piece->since <= time)
		return piece;
	for (size_t i = time < space->last_change ? space->retired.count : 0; i-- > 0;) {
		piece = &space->retired.items[i];
		if (piece->low <= address && address < piece->high && piece->since <= time &&
		    time < piece->until)
			return piece;
	}
	return NULL;
}

void address_space_free(struct address_space *space)
{
	for (size_t i = 0; i < KEPT_IMAGES; i++)
		piece_tree_free(&space->images[i].pieces);
	array_free(&space->retired);
	*space = (struct address_space){ 0 };
}
