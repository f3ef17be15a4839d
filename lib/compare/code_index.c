/* SPDX-License-Identifier: MIT */
#include "compare/code_index.h"

#include "base/numbers.h"
#include "base/sort.h"

static bool intern(struct code_index *index, const char **text)
{
	return !*text || (*text = string_table_intern(&index->names, *text));
}

uint32_t code_index_subject(struct code_index *index, uint32_t event, const char *object,
			    const char *function)
{
	bool ok = intern(index, &object) && intern(index, &function);
	const uint64_t key[] = { event, (uintptr_t)object, (uintptr_t)function };
	uint32_t number = ok ? key_table_add(&index->subject_keys, &key) : KEY_NONE;

	if (number == index->subjects.count &&
	    !array_append(&index->subjects, ((struct subject){ .event = event,
							       .object = object,
							       .function = function,
							       .total = number })))
		return KEY_NONE;
	return number;
}

uint32_t code_index_part(struct code_index *index, uint32_t subject, enum metric metric,
			 const struct part_position *position)
{
	const uint64_t key[] = { pack_pair(subject, (uint32_t)position->size << 3 | metric),
				 position->function_shape, position->offset };
	uint32_t number = key_table_add(&index->part_keys, &key);
	uint32_t *last = &index->subjects.items[subject].last_parts[metric];
	struct part_position copy = *position;

	if (number == KEY_NONE || !intern(index, &copy.file) || !intern(index, &copy.own_line.file))
		return KEY_NONE;
	if (number == index->parts.count) {
		if (!array_append(&index->parts, ((struct code_part){ .previous = *last })))
			return KEY_NONE;
		*last = number + 1;
	}
	index->parts.items[number].position = copy;
	return number;
}

static uint64_t key_of(const struct part_position *position, enum match match)
{
	if (match == MATCH_LINE_AND_SHAPE)
		return position->line_key && position->shape_key
			       ? pack_pair(position->line_key, position->shape_key)
			       : 0;
	return match == MATCH_SHAPE ? position->shape_key : position->line_key;
}

/* The parts that one side alone has, and that are still unmatched: by key, and then by offset. */
static bool list_unmatched(const struct code_index *index, uint32_t last, enum side side,
			   enum match match, sort_list *list)
{
	list->count = 0;
	for (const struct code_part *part; (part = part_numbered(index, last));
	     last = part->previous)
		if (!part->match && part_is_on(part, side) && key_of(&part->position, match) &&
		    !array_append(list, ((struct sort_item){ .key = part->position.offset,
							     .value = last })))
			return false;
	if (!sort_items(list->items, list->count))
		return false;
	array_each (item, list)
		item->key = key_of(&index->parts.items[item->value - 1].position, match);
	return sort_items(list->items, list->count);
}

static size_t count_with_key(const sort_list *list, size_t first, uint64_t key)
{
	size_t end = first;

	while (end < list->count && list->items[end].key == key)
		end++;
	return end - first;
}

/* Pairs the parts with equal keys, in order of offset, if both sides have equally many of them. */
static void pair_up(struct code_index *index, const sort_list *base, const sort_list *new,
		    enum match match)
{
	for (size_t i = 0, j = 0; i < base->count && j < new->count;) {
		uint64_t key = min_u64(base->items[i].key, new->items[j].key);
		size_t in_base = count_with_key(base, i, key), in_new = count_with_key(new, j, key);

		for (size_t k = 0; in_base == in_new && k < in_base; k++) {
			const uint64_t pair[] = { base->items[i + k].value,
						  new->items[j + k].value };

			for (int one = 0; one < SIDE_COUNT; one++) {
				index->parts.items[pair[one] - 1].partner = (uint32_t)pair[!one];
				index->parts.items[pair[one] - 1].match = match;
			}
		}
		i += in_base;
		j += in_new;
	}
}

bool code_index_match(struct code_index *index, uint32_t subject, enum metric metric)
{
	uint32_t last = index->subjects.items[subject].last_parts[metric], number = last;
	sort_list base = { 0 }, new = { 0 };
	uint64_t shapes[SIDE_COUNT] = { 0 };
	bool ok = true;

	for (struct code_part *part; (part = part_numbered(index, number));
	     number = part->previous) {
		for (enum side side = BASE; side < SIDE_COUNT; side++)
			if (part_is_on(part, side))
				shapes[side] = max_u64(shapes[side], part->position.function_shape);
		if (part_is_on(part, BASE) && part_is_on(part, NEW)) {
			part->partner = number;
			part->match = MATCH_OFFSET;
		}
	}
	/* Match only in changed code. In unchanged code, a part that one side lacks did not run. */
	for (enum match match = MATCH_LINE_AND_SHAPE;
	     ok && shapes[BASE] != shapes[NEW] && match <= MATCH_LINE; match++) {
		ok = list_unmatched(index, last, BASE, match, &base) &&
		     list_unmatched(index, last, NEW, match, &new);
		if (ok)
			pair_up(index, &base, &new, match);
	}
	array_free(&base);
	array_free(&new);
	return ok;
}

void code_index_free(struct code_index *index)
{
	string_table_free(&index->names);
	key_table_free(&index->subject_keys);
	key_table_free(&index->part_keys);
	array_free(&index->subjects);
	array_free(&index->parts);
}
