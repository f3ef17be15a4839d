/* SPDX-License-Identifier: MIT */
#include "symbols/names/function_labels.h"

#include "base/text.h"
#include "symbols/names/elisions.h"
#include "symbols/names/function_names.h"
#include "symbols/names/name_tokens.h"

enum {
	DEEPEST_LIST_OPENED = 32,
};

/*
 * The names that shorten alike form a tree, in which a child is known by where it first differs
 * from its parent, and by its byte there. So thousands of instances are never compared in pairs.
 */
struct labelled_name {
	const char *body; /* without its return type */
	size_t parts_at;
	uint32_t parent, first_child, next_sibling;
	uint32_t brief_name;
};

static size_t common_size(const char *a, const char *b)
{
	size_t size = 0;

	while (a[size] && a[size] == b[size])
		size++;
	return size;
}

static void place_in_tree(struct labelled_name *entries, uint32_t root, uint32_t number)
{
	struct labelled_name *entry = &entries[number];

	for (uint32_t next = root; next != KEY_NONE;) {
		entry->parent = next;
		entry->parts_at = common_size(entry->body, entries[next].body);
		next = entries[next].first_child;
		while (next != KEY_NONE &&
		       (entries[next].parts_at != entry->parts_at ||
			entries[next].body[entry->parts_at] != entry->body[entry->parts_at]))
			next = entries[next].next_sibling;
	}
	entry->next_sibling = entries[entry->parent].first_child;
	entries[entry->parent].first_child = number;
}

static bool add_entry(struct function_labels *labels, const char *name, uint32_t number)
{
	uint32_t short_name = string_table_add(&labels->short_names, name_shortened(name).text);
	const struct labelled_name entry = { .body = without_return_type(name),
					     .parent = KEY_NONE,
					     .first_child = KEY_NONE,
					     .next_sibling = KEY_NONE,
					     .brief_name = KEY_NONE };

	if (short_name == KEY_NONE || !array_append(&labels->entries, entry))
		return false;
	if (short_name == labels->first_of_short_name.count)
		return array_append(&labels->first_of_short_name, number);
	place_in_tree(labels->entries.items, labels->first_of_short_name.items[short_name], number);
	labels->revisions++;
	return true;
}

/* KEY_NONE once memory has run out. */
static uint32_t number_of(struct function_labels *labels, const char *name)
{
	uint32_t number;

	if (labels->failed)
		return KEY_NONE;
	number = string_table_add(&labels->names, name);
	labels->failed = number == KEY_NONE ||
			 (number == labels->entries.count &&
			  !add_entry(labels, labels->names.strings.items[number], number));
	return labels->failed ? KEY_NONE : number;
}

void function_labels_add(struct function_labels *labels, const char *name)
{
	number_of(labels, name);
}

/* Each place at which some other name of its tree first differs from it. */
static void find_differences(struct function_labels *labels, uint32_t number)
{
	const struct labelled_name *entries = labels->entries.items;
	size_t shared = SIZE_MAX;

	labels->differences.count = 0;
	for (; number != KEY_NONE; number = entries[number].parent) {
		for (uint32_t child = entries[number].first_child; child != KEY_NONE;
		     child = entries[child].next_sibling)
			if (entries[child].parts_at <= shared)
				labels->failed |= !array_append(&labels->differences,
								entries[child].parts_at);
		shared = entries[number].parts_at;
	}
}

struct writing {
	const char *body;
	const u64_array *differences;
	struct buffer *out;
};

static bool differs_in(const struct writing *writing, const char *start, size_t size)
{
	array_each (place, writing->differences)
		if (*place - (size_t)(start - writing->body) < size)
			return true;
	return false;
}

/* NOLINTBEGIN(misc-no-recursion): DEEPEST_LIST_OPENED bounds it. */
static void put_list(const struct writing *writing, struct word list, size_t depth);

static size_t next_piece_size(struct word rest)
{
	return min_u64(piece_size(rest.text), rest.size);
}

/* A long name that only leads to what differs is left out. */
static void put_item(const struct writing *writing, struct word item, size_t depth)
{
	size_t size = 0;

	while (size < item.size && !strchr("<(", item.text[size]))
		size += next_piece_size(word_after(item, size));
	if (size < item.size && size > LONGEST_LIST_SHOWN &&
	    !differs_in(writing, item.text, size + 1)) {
		put_plain(writing->out, ELLIPSIS);
		item = word_after(item, size);
	}
	for (; item.size; item = word_after(item, size)) {
		size = next_piece_size(item);
		if (size > 1 && strchr("<(", *item.text))
			put_list(writing, (struct word){ .text = item.text, .size = size },
				 depth + 1);
		else
			buffer_put(writing->out, item.text, size);
	}
}

static struct word take_item(struct word *items)
{
	struct word item = { .text = items->text };

	while (item.size < items->size && item.text[item.size] != ',')
		item.size += next_piece_size(word_after(*items, item.size));
	*items = word_after(*items, item.size);
	return item;
}

/* The comma or bracket that ends an item counts with it, since it may be all that differs. */
static void put_items(const struct writing *writing, struct word items, size_t depth)
{
	while (differs_in(writing, items.text, items.size + 1)) {
		struct word item = take_item(&items);

		if (item.size <= strlen("long") || differs_in(writing, item.text, item.size + 1))
			put_item(writing, word_trim(item), depth);
		else
			put_plain(writing->out, ELLIPSIS);
		if (!word_take_prefix(&items, ","))
			return;
		put_plain(writing->out, word_take_prefix(&items, " ") ? ", " : ",");
	}
	put_plain(writing->out, ELLIPSIS);
}

static void put_list(const struct writing *writing, struct word list, size_t depth)
{
	if (list.size <= LONGEST_LIST_SHOWN || depth > DEEPEST_LIST_OPENED) {
		buffer_put(writing->out, list.text, list.size);
		return;
	}
	buffer_put(writing->out, list.text, 1);
	put_items(writing, (struct word){ .text = list.text + 1, .size = list.size - 2 }, depth);
	buffer_put(writing->out, list.text + list.size - 1, 1);
}
/* NOLINTEND(misc-no-recursion) */

const char *function_label(struct function_labels *labels, const char *name)
{
	uint32_t number = number_of(labels, name);
	struct writing writing = { .differences = &labels->differences, .out = &labels->label };

	if (number == KEY_NONE)
		return name;
	writing.body = labels->entries.items[number].body;
	find_differences(labels, number);
	/* The other may differ only in its return type. */
	if (differs_in(&writing, strchr(writing.body, '\0'), 1))
		return name;
	labels->label.size = 0;
	for (struct token token = first_token(writing.body); token.word.size;
	     token = next_token(token)) {
		if (token.kind == TOKEN_ARGUMENTS || token.kind == TOKEN_PARAMETERS)
			put_list(&writing, token.word, 0);
		else if (token.kind == TOKEN_TEXT ||
			 differs_in(&writing, token.word.text, token.word.size))
			buffer_put(&labels->label, token.word.text, token.word.size);
	}
	buffer_put_string(&labels->label, "");
	labels->failed |= labels->label.failed;
	return labels->failed ? name : (const char *)labels->label.data;
}

const char *function_brief_label(struct function_labels *labels, const char *name)
{
	uint32_t number = number_of(labels, name), *brief;

	if (number == KEY_NONE)
		return name;
	brief = &labels->entries.items[number].brief_name;
	if (*brief == KEY_NONE) {
		*brief = string_table_add(&labels->brief_names, name_in_brief(name).text);
		labels->failed = *brief == KEY_NONE ||
				 !array_extend(&labels->uses_of_brief_name, *brief + 1);
		if (labels->failed)
			return name;
		labels->revisions += labels->uses_of_brief_name.items[*brief]++ > 0;
	}
	return labels->uses_of_brief_name.items[*brief] > 1 ||
			       labels->entries.items[number].parent != KEY_NONE ||
			       labels->entries.items[number].first_child != KEY_NONE
		       ? function_label(labels, name)
		       : labels->brief_names.strings.items[*brief];
}

void function_labels_free(struct function_labels *labels)
{
	string_table_free(&labels->names);
	string_table_free(&labels->short_names);
	string_table_free(&labels->brief_names);
	array_free(&labels->entries);
	array_free(&labels->first_of_short_name);
	array_free(&labels->uses_of_brief_name);
	array_free(&labels->differences);
	buffer_free(&labels->label);
}
