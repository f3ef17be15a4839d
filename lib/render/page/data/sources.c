/* SPDX-License-Identifier: MIT */
/* The text of the source lines that a page's code comes from, with a few around each. */
#include <stdio.h>

#include "base/sort.h"
#include "query/naming/source_frames.h"
#include "render/page/data/contents.h"
#include "table/table.h"

#define CUT_MARK " [cut]"

enum {
	LINES_AROUND = 3,
	TAB_WIDTH = 4,
	MOST_OF_LINE = 1000,
};

/* Tabs become spaces, since the page shows a control character by its number. */
static void add_line(struct result_table *table, uint64_t number, const char *text)
{
	char spaced[MOST_OF_LINE + TAB_WIDTH + sizeof(CUT_MARK)];
	size_t length = 0;

	for (; *text && length < MOST_OF_LINE; text++) {
		size_t width = *text == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;

		memset(spaced + length, *text == '\t' || *text == '\r' ? ' ' : *text, width);
		length += width;
	}
	snprintf(spaced + length, sizeof(CUT_MARK), "%s", *text ? CUT_MARK : "");
	COUNT_COLUMN(table, "line", true, number);
	TEXT_COLUMN(table, "text", spaced);
	table_end_row(table);
}

/* The items' keys pack one file with its lines, in order. Gives whether any has a text. */
static bool put_file(struct parts *parts, const struct places *places,
		     const struct sort_item *first, const struct sort_item *end)
{
	struct source_texts texts = { .symbolizer = places->symbolizer, .keeps_indentation = true };
	uint32_t file = (uint32_t)(first->key >> 32);
	struct result_table table = { 0 };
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
	if (!table.rows)
		return false;
	table_put_object(&table, part_begin(parts), "lines");
	part_end(parts, "source-%u", file);
	return true;
}

static uint64_t build_of(const struct page_function *function)
{
	return function->start.dso ? dso_build(function->start.dso) : 0;
}

static bool remember_new_side(struct page_sources *sources, const struct places *places)
{
	sources->has_new_side = true;
	array_each (frame, &places->frames) {
		const char *path =
			frame->file == KEY_NONE ? NULL : places->texts.strings.items[frame->file];

		if (path &&
		    (string_table_add(&sources->new_files, path) == KEY_NONE ||
		     string_table_add(&sources->new_files, path_file_name(path)) == KEY_NONE))
			return false;
	}
	array_each (function, &places->functions) {
		const uint64_t key[] = { build_of(function) };

		if (*key && key_table_add(&sources->new_builds, &key) == KEY_NONE)
			return false;
	}
	return true;
}

static bool has_other_builds(const struct page_sources *sources, const struct places *places)
{
	array_each (function, &places->functions) {
		const uint64_t key[] = { build_of(function) };

		if (function->frame != KEY_NONE &&
		    key_table_find(&sources->new_builds, &key) == KEY_NONE)
			return true;
	}
	return false;
}

/*
 * One file cannot be known to be the source of two builds, whatever its date. A relative path may
 * lead to any file of its name.
 */
static bool is_new_sides(const struct page_sources *sources, const char *path)
{
	return string_table_find(&sources->new_files, *path == '/' ? path : path_file_name(path)) !=
	       KEY_NONE;
}

static bool list_lines(const struct page_sources *sources, const struct places *places,
		       sort_list *lines)
{
	bool is_other_build = sources->has_new_side && has_other_builds(sources, places);
	bool has_left_out = false;

	array_each (frame, &places->frames) {
		if (frame->file == KEY_NONE || !frame->line)
			continue;
		if (is_other_build &&
		    is_new_sides(sources, places->texts.strings.items[frame->file]))
			has_left_out |= frame->is_own;
		else if (!array_append(lines,
				       ((struct sort_item){
					       .key = pack_pair(frame->file, frame->line) })))
			return false;
	}
	if (has_left_out)
		note(places->symbolizer->notes,
		     "source files that both builds name are shown only for the new one");
	return true;
}

void sources_put(struct parts *parts, const struct places *places, struct page_sources *sources)
{
	sort_list lines = { 0 };
	bool ok = list_lines(sources, places, &lines) &&
		  (sources->has_new_side || remember_new_side(sources, places));

	ok = ok && sort_items(lines.items, lines.count);
	for (size_t first = 0, end = 0; ok && first < lines.count; first = end) {
		while (end < lines.count &&
		       lines.items[end].key >> 32 == lines.items[first].key >> 32)
			end++;
		sources->quoted += put_file(parts, places, &lines.items[first], &lines.items[end]);
	}
	parts->page->failed |= !ok;
	array_free(&lines);
}

void page_sources_free(struct page_sources *sources)
{
	string_table_free(&sources->new_files);
	key_table_free(&sources->new_builds);
}
