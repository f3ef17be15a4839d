/* SPDX-License-Identifier: MIT */
#include "compare/code_index.h"

#include "base/numbers.h"
#include "base/sort.h"

enum {
	METRIC_BITS = 4
};

struct part_key {
	uint64_t subject_size_and_metric, function_shape, offset;
};

/* Each is a line, after the number of its file's name plus 1; or 0. */
struct source_key {
	uint64_t line, own_line;
};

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

uint32_t code_index_under(const struct code_index *index, uint32_t number_plus_1, uint32_t event)
{
	const struct subject *subject =
		number_plus_1 ? &index->subjects.items[number_plus_1 - 1] : NULL;
	const uint64_t key[] = { event, subject ? (uintptr_t)subject->object : 0,
				 subject ? (uintptr_t)subject->function : 0 };

	return subject ? key_table_find(&index->subject_keys, &key) : KEY_NONE;
}

static bool pack_line(struct code_index *index, struct source_line line, uint64_t *packed)
{
	uint32_t file = line.file ? string_table_add(&index->names, line.file) : 0;

	*packed = line.file ? pack_pair(file + 1, line.line) : 0;
	return file != KEY_NONE;
}

static struct source_line unpack_line(const struct code_index *index, uint64_t packed)
{
	return (struct source_line){ .file = packed ? index->names.strings.items[(packed >> 32) - 1]
						    : NULL,
				     .line = (uint32_t)packed };
}

static bool set_source(struct code_index *index, struct code_part *part,
		       const struct part_position *position)
{
	struct source_key key;

	if (!pack_line(index, position->line, &key.line) ||
	    !pack_line(index, position->own_line, &key.own_line))
		return false;
	part->source = key_table_add(&index->source_keys, &key);
	return part->source != KEY_NONE;
}

uint32_t code_index_part(struct code_index *index, uint32_t subject, enum metric metric,
			 const struct part_position *position)
{
	const struct part_key key = { .subject_size_and_metric = pack_pair(
					      subject,
					      (uint32_t)position->size << METRIC_BITS | metric),
				      .function_shape = position->function_shape,
				      .offset = position->offset };
	uint32_t number = key_table_add(&index->part_keys, &key);
	uint32_t *last = &index->subjects.items[subject].last_parts[metric];
	struct code_part *part;

	if (number == KEY_NONE)
		return KEY_NONE;
	if (number == index->parts.count) {
		if (!array_append(&index->parts, ((struct code_part){ .previous = *last })))
			return KEY_NONE;
		*last = number + 1;
	}
	part = &index->parts.items[number];
	part->address = position->address;
	part->line_key = position->line_key;
	part->shape_key = position->shape_key;
	return set_source(index, part, position) ? number : KEY_NONE;
}

static const struct part_key *part_key_of(const struct code_index *index,
					  const struct code_part *part)
{
	const struct part_key *keys = key_table_keys(&index->part_keys);

	return &keys[part - index->parts.items];
}

struct part_position part_position_of(const struct code_index *index, const struct code_part *part)
{
	const struct part_key *key = part_key_of(index, part);
	const struct source_key *sources = key_table_keys(&index->source_keys);

	return (struct part_position){
		.function_shape = key->function_shape,
		.offset = key->offset,
		.size = (uint32_t)key->subject_size_and_metric >> METRIC_BITS,
		.line_key = part->line_key,
		.shape_key = part->shape_key,
		.line = unpack_line(index, sources[part->source].line),
		.own_line = unpack_line(index, sources[part->source].own_line),
		.address = part->address
	};
}

static uint64_t key_of(const struct code_part *part, enum match match)
{
	if (match == MATCH_LINE_AND_SHAPE)
		return part->line_key && part->shape_key
			       ? pack_pair(part->line_key, part->shape_key)
			       : 0;
	return match == MATCH_SHAPE ? part->shape_key : part->line_key;
}

/* The parts that one side alone has, and that are still unmatched: by key, and then by offset. */
static bool list_unmatched(const struct code_index *index, uint32_t last, enum side side,
			   enum match match, sort_list *list)
{
	list->count = 0;
	for (const struct code_part *part; (part = part_numbered(index, last));
	     last = part->previous)
		if (!part->match && part_is_on(part, side) && key_of(part, match) &&
		    !array_append(list,
				  ((struct sort_item){ .key = part_key_of(index, part)->offset,
						       .value = last })))
			return false;
	if (!sort_items(list->items, list->count))
		return false;
	array_each (item, list)
		item->key = key_of(&index->parts.items[item->value - 1], match);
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
				shapes[side] = max_u64(shapes[side],
						       part_key_of(index, part)->function_shape);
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
	key_table_free(&index->source_keys);
	array_free(&index->subjects);
	array_free(&index->parts);
}
