/* SPDX-License-Identifier: MIT */
/* Lays out the tables that people read, as text or Markdown, and fits text to a terminal. */
#include "base/words.h"
#include "table/table.h"

#define ELLIPSIS "..."

enum {
	COLUMN_GAP = 2,
	/* One long C++ name should not push every other row off the screen. */
	MAX_PADDED_WIDTH = 60,
	/*
	 * Names are shortened this far before a column is dropped, and further only after all are.
	 */
	READABLE_NAME_WIDTH = 28,
	LEAST_NAME_WIDTH = 12,
	LEAST_OBJECT_WIDTH = 10,
};

struct laid_column {
	const struct column_description *about;
	size_t cell; /* in a row of the grid */
	size_t width;
};

struct layout {
	const struct text_grid *grid;
	const struct document *document;
	size_t cells_in_row, rows;
	struct laid_column columns[MAX_TABLE_COLUMNS]; /* from left to right */
	size_t count;
	size_t dropped; /* of the columns that have a heading */
};

/* Row 0 is the headings. */
static struct word text_at(const struct layout *layout, size_t row,
			   const struct laid_column *column)
{
	const size_t *ends = layout->grid->cell_ends.items;
	size_t cell, start;

	if (!row)
		return word_of(column->about->heading);
	cell = (row - 1) * layout->cells_in_row + column->cell;
	start = cell ? ends[cell - 1] : 0;
	return ends[cell] == start
		       ? word_of("")
		       : (struct word){ .text = (const char *)layout->grid->cells.data + start,
					.size = ends[cell] - start };
}

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static size_t width_of(struct word text)
{
	size_t width = 0;

	for (size_t i = 0; i < text.size; i++)
		width += starts_character(text.text[i]);
	return width;
}

/* The bytes in its first `width` characters. */
static size_t size_of_width(struct word text, size_t width)
{
	size_t size = 0;

	while (size < text.size && (!starts_character(text.text[size]) || width--))
		size++;
	return size;
}

static bool is_numeric(const struct column_description *about)
{
	return about->is_numeric || (about->type != CELL_TEXT && about->type != CELL_WRITTEN);
}

/* The column that asks to come after this one, or NULL. */
static const struct table_column *follower_of(const struct table_column *column,
					      const struct table_column *columns, size_t count)
{
	for (const struct table_column *other = columns; other < columns + count; other++)
		if (other->about.after && strcmp(other->about.after, column->about.heading) == 0)
			return other;
	return NULL;
}

static void choose_columns(struct layout *layout, const struct table_column *columns, size_t count)
{
	size_t cells[MAX_TABLE_COLUMNS] = { 0 };

	for (size_t i = 0; i < count; i++) {
		cells[i] = layout->cells_in_row;
		layout->cells_in_row += columns[i].is_wanted;
	}
	for (const struct table_column *first = columns; first < columns + count; first++) {
		if (!first->is_wanted || first->about.after)
			continue;
		for (const struct table_column *column = first; column;
		     column = follower_of(column, columns, count))
			if (column->has_known_cell || !column->about.is_optional)
				layout->columns[layout->count++] =
					(struct laid_column){ .about = &column->about,
							      .cell = cells[column - columns] };
	}
	layout->rows = 1 + layout->grid->cell_ends.count / max_u64(layout->cells_in_row, 1);
}

static void measure_columns(struct layout *layout)
{
	for (size_t row = 0; row < layout->rows; row++)
		for (size_t i = 0; i < layout->count; i++)
			layout->columns[i].width =
				max_u64(layout->columns[i].width,
					width_of(text_at(layout, row, &layout->columns[i])));
}

/* The width of a column, if no name may be wider than `limit`. A number is never shortened. */
static size_t width_within(const struct laid_column *column, size_t limit)
{
	const struct column_description *about = column->about;

	return is_numeric(about) || about->is_own_text
		       ? column->width
		       : min_u64(column->width, max_u64(limit, strlen(about->heading)));
}

static bool fits(const struct layout *layout, size_t limit)
{
	size_t width = 0;

	for (size_t i = 0; i < layout->count; i++) {
		const struct laid_column *column = &layout->columns[i];

		width += (i ? COLUMN_GAP : 0) +
			 width_within(column, column->about->is_sentence ? 0 : limit);
	}
	return width <= layout->document->width;
}

/* Of equals, the rightmost goes first. False if all are essential. */
static bool drop_least_important(struct layout *layout)
{
	struct laid_column *least = layout->columns, *end = layout->columns + layout->count;

	for (struct laid_column *column = layout->columns; column < end; column++)
		if (column->about->importance <= least->about->importance)
			least = column;
	if (least == end || least->about->importance == ESSENTIAL)
		return false;
	layout->dropped += *least->about->heading != 0;
	memmove(least, least + 1, (size_t)(end - least - 1) * sizeof(*least));
	layout->count--;
	return true;
}

/* Gives the width that is left for a name. */
static size_t fit_to_terminal(struct layout *layout)
{
	size_t limit = layout->document->width;

	while (!fits(layout, READABLE_NAME_WIDTH) && drop_least_important(layout))
		continue;
	while (limit > LEAST_NAME_WIDTH && !fits(layout, limit))
		limit--;
	return max_u64(limit, LEAST_NAME_WIDTH);
}

static void put_without_middle(struct buffer *out, struct word text, size_t width)
{
	size_t kept = width - strlen(ELLIPSIS), last = kept / 2;
	struct word end;

	if (width_of(text) <= width) {
		buffer_put(out, text.text, text.size);
		return;
	}
	end = word_after(text, size_of_width(text, width_of(text) - last));
	buffer_put(out, text.text, size_of_width(text, kept - last));
	put_plain(out, ELLIPSIS);
	buffer_put(out, end.text, end.size);
}

/*
 * In "function+0x1c (object)", it is the offset that tells rows apart, so each part keeps its end.
 */
static void put_shortened(struct buffer *out, struct word text, size_t width)
{
	struct word name = text, object = word_split_last(&name, ' ');
	size_t object_width, name_width;

	if (!name.text || !object.size || *object.text != '(' ||
	    width < LEAST_NAME_WIDTH + LEAST_OBJECT_WIDTH) {
		put_without_middle(out, text, width);
		return;
	}
	object_width = min_u64(width_of(object), LEAST_OBJECT_WIDTH);
	name_width = min_u64(width_of(name), width - 1 - object_width);
	put_without_middle(out, name, name_width);
	put_plain(out, " ");
	put_without_middle(out, object, width - 1 - name_width);
}

/* Padding is written only when something follows it, so that no line ends in spaces. */
static void print_row(const struct layout *layout, size_t row)
{
	struct buffer *out = document_bytes(layout->document);
	size_t owed = 0;

	for (size_t i = 0; i < layout->count; i++) {
		const struct laid_column *column = &layout->columns[i];
		struct word text = text_at(layout, row, column);
		size_t width = width_of(text);
		size_t padding = column->width - min_u64(width, column->width);
		bool is_right = is_numeric(column->about);

		owed += is_right ? padding : 0;
		if (text.size) {
			put_format(out, "%*s", (int)owed, "");
			owed = 0;
		}
		if (width > column->width && layout->document->width && !column->about->is_sentence)
			put_shortened(out, text, column->width);
		else
			buffer_put(out, text.text, text.size);
		owed += (is_right ? 0 : padding) + COLUMN_GAP;
	}
}

static void print_remark(const struct layout *layout, size_t number)
{
	const struct text_grid *grid = layout->grid;
	size_t start = grid->remarks.items[number].start;
	size_t end = number + 1 < grid->remarks.count ? grid->remarks.items[number + 1].start
						      : grid->remark_text.size;

	buffer_put(document_bytes(layout->document), grid->remark_text.data + start, end - start);
}

static void print_text(struct layout *layout)
{
	const struct text_grid *grid = layout->grid;
	struct sink *sink = layout->document->sink;
	size_t remark = 0, limit;

	measure_columns(layout);
	limit = layout->document->width ? fit_to_terminal(layout) : MAX_PADDED_WIDTH;
	for (size_t i = 0; i < layout->count; i++)
		layout->columns[i].width = width_within(&layout->columns[i], limit);
	put_plain(&sink->bytes, sink->may_have_colour ? "\033[1m" : "");
	print_row(layout, 0);
	put_plain(&sink->bytes, sink->may_have_colour ? "\033[0m\n" : "\n");
	for (size_t row = 1; row < layout->rows && sink_pass_on(sink); row++) {
		if (remark < grid->remarks.count && grid->remarks.items[remark].row == row - 1)
			print_remark(layout, remark++);
		print_row(layout, row);
		put_plain(&sink->bytes, "\n");
	}
	if (layout->dropped) {
		put_plain(&sink->bytes, "--full-names shows ");
		put_count(&sink->bytes, layout->dropped, "more column\n", "more columns\n");
	}
}

static void print_markdown(const struct layout *layout)
{
	struct buffer *out = document_bytes(layout->document), cell = { 0 };

	put_plain(out, "\n");
	for (size_t row = 0; row < layout->rows; row++) {
		for (size_t i = 0; i < layout->count; i++) {
			const struct column_description *about = layout->columns[i].about;
			struct word text = text_at(layout, row, &layout->columns[i]);
			bool is_code = row && !is_numeric(about) && !about->is_own_text;

			cell.size = 0;
			buffer_put(&cell, text.text, text.size);
			put_plain(out, "| ");
			(is_code ? put_markdown_code : put_plain)(out, buffer_text(&cell));
			put_plain(out, " ");
		}
		for (size_t i = 0; !row && i < layout->count; i++)
			put_format(out, "%s|%s", i ? "" : "|\n",
				   is_numeric(layout->columns[i].about) ? "--:" : ":--");
		put_plain(out, "|\n");
	}
	out->failed |= cell.failed;
	buffer_free(&cell);
}

void text_grid_print(const struct text_grid *grid, const struct table_column *columns, size_t count,
		     const struct document *document)
{
	struct layout layout = { .grid = grid, .document = document };

	if (grid->cells.failed || grid->remark_text.failed) {
		document_bytes(document)->failed = true;
		return;
	}
	choose_columns(&layout, columns, count);
	if (document->format == FORMAT_MARKDOWN)
		print_markdown(&layout);
	else
		print_text(&layout);
}

void text_grid_free(struct text_grid *grid)
{
	buffer_free(&grid->cells);
	array_free(&grid->cell_ends);
	array_free(&grid->remarks);
	buffer_free(&grid->remark_text);
}
