/* SPDX-License-Identifier: MIT */
#include "table/shortening.h"

#include <ctype.h>

#include "base/numbers.h"
#include "base/string_table.h"
#include "symbols/names/elisions.h"
#include "table/widths.h"

enum {
	LEAST_CUT_WIDTH = 7,
	MOST_TRIES = 3, /* since a new cut may read like yet another name */
};

/* What a label has where it only says that something was left out. */
#define FILLER ".,<>() "

static struct word start_of(struct word text, size_t size)
{
	return (struct word){ .text = text.text, .size = size };
}

/* The size of what comes before the last `part`, or of the whole text if it has none. */
static size_t size_before_last(struct word text, const char *part)
{
	for (size_t size = text.size; size-- > 0;)
		if (word_take_prefix(
			    &(struct word){ .text = text.text + size, .size = text.size - size },
			    part))
			return size;
	return text.size;
}

static struct word joined(struct arena *arena, struct word first, const char *gap, struct word last)
{
	const char *text = arena_printf(arena, "%.*s%s%.*s", WORD(first), gap, WORD(last));

	return word_of(text ? text : "");
}

static bool are_equal(struct word a, struct word b)
{
	return a.size == b.size && memcmp(a.text, b.text, a.size) == 0;
}

/* Two of the long texts that a short one was made from. */
struct origin {
	struct word first, second;
};

struct origins {
	struct string_table shortened;
	ARRAY(struct origin) items;
};

/* Gives another text that was shortened to the same, so far. Else it has a NULL text. */
static struct word find_rival(struct origins *origins, struct word whole, struct word shortened,
			      struct arena *arena)
{
	uint32_t number = string_table_add(&origins->shortened,
					   joined(arena, shortened, "", word_of("")).text);
	struct origin *origin;

	if (number == KEY_NONE || !array_extend(&origins->items, number + 1)) {
		arena->failed = true;
		return (struct word){ 0 };
	}
	origin = &origins->items.items[number];
	if (!origin->first.text)
		origin->first = whole;
	if (are_equal(origin->first, whole))
		return origin->second;
	origin->second = whole;
	return origin->first;
}

static void origins_free(struct origins *origins)
{
	string_table_free(&origins->shortened);
	array_free(&origins->items);
}

/* A bare address means nothing without its object. */
static struct word without_object(struct word text, struct arena *arena)
{
	struct word name = start_of(text, size_before_last(text, " (")), rest = name;
	size_t end = size_before_last(text, ")") + 1;

	if (name.size == text.size || end <= name.size || end > text.size ||
	    word_take_prefix(&rest, "0x") || word_take_prefix(&rest, "offset 0x"))
		return text;
	rest = start_of(name, size_before_last(name, " inlined in "));
	return joined(arena, rest, rest.size < name.size ? " (inlined)" : "",
		      word_after(text, end));
}

void omit_objects(struct column_texts texts)
{
	struct origins origins = { 0 };

	for (int round = 0; round < 2; round++) {
		for (struct word *text = texts.items; text < texts.items + texts.count; text++) {
			struct word name = without_object(*text, texts.arena);

			if (!find_rival(&origins, *text, name, texts.arena).text && round)
				*text = name;
		}
	}
	origins_free(&origins);
}

void omit_library_lines(struct column_texts texts)
{
	for (struct word *text = texts.items; text < texts.items + texts.count; text++) {
		struct word own = word_after(*text, size_before_last(*text, " from "));

		if (word_take_prefix(&own, " from "))
			*text = own;
	}
}

/* The start of the word that a place is within. */
static size_t word_start(struct word text, size_t at)
{
	while (at && (isalnum((unsigned char)text.text[at - 1]) || text.text[at - 1] == '_' ||
		      text.text[at - 1] & 0x80))
		at--;
	return at;
}

static bool is_within_number(struct word text, size_t at)
{
	size_t start = at;

	while (start && isalnum((unsigned char)text.text[start - 1]))
		start--;
	return start < at && at < text.size && isalnum((unsigned char)text.text[at]) &&
	       isdigit((unsigned char)text.text[start]);
}

/* It ends in no bracket, or the ellipsis after it would stand for just one item of a list. */
static struct word kept_start(struct word text, size_t width)
{
	struct word start = start_within(text, width);

	while (start.size &&
	       (is_within_number(text, start.size) || strchr(".,<( ", start.text[start.size - 1])))
		start.size--;
	return start;
}

static struct word kept_end(struct word text, size_t width)
{
	struct word end = end_within(text, width);

	while (end.size &&
	       (is_within_number(text, text.size - end.size) || strchr(".,>) ", *end.text)))
		end = word_after(end, 1);
	return end;
}

/* Those that were opened to tell overloads apart stay. */
static struct word without_parameters(struct word name)
{
	struct word stem = start_of(name, size_before_last(name, "(")),
		    list = word_after(name, stem.size);

	word_take_suffix(&list, " const");
	if (!stem.size || strchr(".,<( ", stem.text[stem.size - 1]) ||
	    size_before_last(list, ")") + 1 != list.size || memchr(list.text, ')', list.size - 1))
		return name;
	return word_is(list, "(...)") || size_before_last(list, ELLIPSIS) == list.size ? stem
										       : name;
}

/* "f<Key, ...>(...) [clone .isra.0]" becomes "f<Key...", and "f(...)" becomes "f". */
static struct word without_empty_end(struct word name, struct arena *arena)
{
	struct word kept = start_of(name, size_before_last(name, " [clone ")), full;

	kept = without_parameters(kept);
	for (full = kept; full.size && strchr(FILLER, full.text[full.size - 1]);)
		full.size--;
	return kept.size - full.size > strlen("<...>") ? joined(arena, full, ELLIPSIS, word_of(""))
						       : kept;
}

static struct word without_middle(struct word name, size_t width, struct arena *arena)
{
	size_t room = width - strlen(ELLIPSIS);
	struct word end;

	if (width_of(name) <= width)
		return name;
	end = kept_end(name, room / 2);
	return joined(arena, kept_start(name, room - width_of(end)), ELLIPSIS, end);
}

/* Keeps the start, and the place where the name parts from its rival. */
static struct word around_difference(struct word name, struct word rival, size_t width,
				     struct arena *arena)
{
	size_t room = width - min_u64(width, 2 * strlen(ELLIPSIS)), same = 0;
	struct word start = kept_start(name, room / 2), rest;

	while (same < min_u64(name.size, rival.size) && name.text[same] == rival.text[same])
		same++;
	while (same && same < name.size && (name.text[same] & 0xc0) == 0x80)
		same--;
	if (width_of(word_after(name, same)) < room / 2)
		return without_middle(name, width, arena);
	room -= width_of(start);
	rest = kept_end(word_after(start_of(name, same), word_start(name, same)), room / 2);
	rest = kept_end(word_after(name, same - rest.size), SIZE_MAX);
	if (rest.text <= start.text + start.size)
		start = kept_start(start_of(name, (size_t)(rest.text - name.text)), SIZE_MAX);
	if (width_of(rest) > room + strlen(ELLIPSIS))
		rest = joined(arena, kept_start(rest, room), ELLIPSIS, word_of(""));
	return joined(arena, start, ELLIPSIS, rest);
}

/* Without an offset or a line, which tell the rows of one function or file apart. */
static struct word name_in(struct word text)
{
	struct word rest = word_after(text, size_before_last(text, "+0x"));

	if (word_take_suffix(&text, " (inlined)"))
		return text;
	if (!rest.size) {
		rest = word_after(text, size_before_last(text, ":"));
		if (rest.size < 2 || word_span(word_after(rest, 1), "0123456789") < rest.size - 1)
			return text;
	}
	return width_of(rest) <= strlen("+0xffffff") ? start_of(text, text.size - rest.size) : text;
}

/* Cuts again those that read like another, and gives whether there were any. */
static bool part_rivals(struct column_texts texts, struct word *cuts, size_t room)
{
	struct origins origins = { 0 };
	bool has_rivals = false;

	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < texts.count; i++) {
			struct word name = name_in(texts.items[i]);
			struct word rival = find_rival(&origins, name, cuts[i], texts.arena);

			if (round && rival.text && !are_equal(cuts[i], name)) {
				cuts[i] = around_difference(name, rival, room, texts.arena);
				has_rivals = true;
			}
		}
	}
	origins_free(&origins);
	return has_rivals;
}

void shorten_texts(struct column_texts texts, size_t width)
{
	struct word *cuts = arena_alloc(texts.arena, (texts.count + 1) * sizeof(*cuts));
	size_t widest_end = 0, room;

	if (!cuts)
		return;
	/* One name is cut alike in every row, or it would read as several. */
	for (const struct word *text = texts.items; text < texts.items + texts.count; text++)
		if (width_of(*text) > width)
			widest_end = max_u64(widest_end, text->size - name_in(*text).size);
	room = max_u64(width - min_u64(width, widest_end), LEAST_CUT_WIDTH);
	for (size_t i = 0; i < texts.count; i++) {
		cuts[i] = name_in(texts.items[i]);
		if (width_of(texts.items[i]) > width)
			cuts[i] = without_middle(without_empty_end(cuts[i], texts.arena), room,
						 texts.arena);
	}
	for (int tries = 0; tries < MOST_TRIES && part_rivals(texts, cuts, room); tries++)
		continue;
	for (size_t i = 0; i < texts.count; i++)
		texts.items[i] = joined(texts.arena, cuts[i], "",
					word_after(texts.items[i], name_in(texts.items[i]).size));
}
