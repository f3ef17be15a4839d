/* SPDX-License-Identifier: MIT */
#include "render/page/data/sources.h"

#include "base/sort.h"
#include "query/naming/source_text.h"
#include "render/page/data/columns.h"

enum {
	LINES_AROUND = 3,
	TAB_WIDTH = 4,
	MOST_OF_LINE = 240,
};

/* Tabs become spaces, since the page shows a control character by its number. */
static void add_line(struct columns *table, uint64_t number, const char *text)
{
	char spaced[MOST_OF_LINE + TAB_WIDTH];
	size_t length = 0;

	for (; *text && length < MOST_OF_LINE; text++) {
		size_t width = *text == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;

		memset(spaced + length, *text == '\t' || *text == '\r' ? ' ' : *text, width);
		length += width;
	}
	spaced[length] = 0;
	column_number(table, "line", number);
	column_text(table, "text", spaced);
}

/* The items' keys pack one file with its lines, in order. Gives whether any has a text. */
static bool put_file(struct parts *parts, const struct places *places,
		     const struct sort_item *first, const struct sort_item *end)
{
	struct source_texts texts = { .symbolizer = places->symbolizer, .keeps_indentation = true };
	uint32_t file = (uint32_t)(first->key >> 32);
	struct columns table = { 0 };
	uint64_t next = 1;

	for (const struct sort_item *item = first; item < end; item++) {
		uint64_t line = (uint32_t)item->key;

		for (next = max_u64(next, line - min_u64(line, LINES_AROUND));
		     next <= line + LINES_AROUND; next++) {
			const char *text = source_text(
				&texts,
				(struct source_line){ .file = places->texts.strings.items[file],
						      .line = (uint32_t)next });

			if (text)
				add_line(&table, next, text);
		}
	}
	parts->page->failed |= texts.paths.arena.failed;
	source_texts_free(&texts);
	if (!table.count)
		return false;
	columns_finish(&table, part_begin(parts), "lines");
	part_end(parts, "source-%u", file);
	return true;
}

size_t sources_put(struct parts *parts, const struct places *places)
{
	sort_list lines = { 0 };
	size_t files = 0;
	bool ok = true;

	array_each (frame, &places->frames)
		if (frame->file != KEY_NONE && frame->line)
			ok = ok &&
			     array_append(&lines,
					  ((struct sort_item){
						  .key = pack_pair(frame->file, frame->line) }));
	ok = ok && sort_items(lines.items, lines.count);
	for (size_t first = 0, end = 0; ok && first < lines.count; first = end) {
		while (end < lines.count &&
		       lines.items[end].key >> 32 == lines.items[first].key >> 32)
			end++;
		files += put_file(parts, places, &lines.items[first], &lines.items[end]);
	}
	parts->page->failed |= !ok;
	array_free(&lines);
	return files;
}
