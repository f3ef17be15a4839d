/* SPDX-License-Identifier: MIT */
/* Lays out the tables that people read, as text or Markdown, and fits text to a terminal. */
#include "table/shortening.h"
#include "table/table.h"
#include "table/widths.h"
#include "table/wrapping.h"

enum {
	COLUMN_GAP = 2,
	/* One long C++ name should not push every other row off the screen. */
	MAX_PADDED_WIDTH = 60,
	/* Names are shortened this far before a detail is dropped, */
	ROOMY_NAME_WIDTH = 48,
	/* this far before any other column is, and further only after all are. */
	READABLE_NAME_WIDTH = 28,
	LEAST_NAME_WIDTH = 12,
};

struct laid_column {
	const struct column_description *about;
	size_t cell;        /* in a row of the grid */
	struct word *texts; /* by row, once they are to be shortened */
	size_t width;
	bool is_dropped;
};

struct layout {
	const struct text_grid *grid;
	const struct document *document;
	size_t cells_in_row, rows;
	struct laid_column columns[MAX_TABLE_COLUMNS]; /* from left to right */
	size_t count;
	struct arena arena;
};

/* Row 0 is the headings. */
static struct word text_at(const struct layout *layout, size_t row,
			   const struct laid_column *column)
{
	const size_t *ends = layout->grid->cell_ends.items;
	size_t cell, start;

	if (!row)
		return word_of(column->about->heading);
	if (column->texts)
		return column->texts[row - 1];
	cell = (row - 1) * layout->cells_in_row + column->cell;
	start = cell ? ends[cell - 1] : 0;
	return ends[cell] == start
		       ? word_of("")
		       : (struct word){ .text = (const char *)layout->grid->cells.data + start,
					.size = ends[cell] - start };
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
	for (struct laid_column *column = layout->columns; column < layout->columns + layout->count;
	     column++) {
		column->width = 0;
		for (size_t row = 0; row < layout->rows; row++)
			column->width =
				max_u64(column->width, width_of(text_at(layout, row, column)));
	}
}

static struct column_texts texts_to_change(struct layout *layout, struct laid_column *column)
{
	struct column_texts texts = { .items = arena_alloc(&layout->arena,
							   layout->rows * sizeof(struct word)),
				      .arena = &layout->arena };

	for (; texts.items && texts.count + 1 < layout->rows; texts.count++)
		texts.items[texts.count] = text_at(layout, texts.count + 1, column);
	column->texts = texts.items;
	return texts;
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

		if (!column->is_dropped)
			width += COLUMN_GAP + width_within(column, column->about->is_sentence
									   ? LEAST_WRAPPED_WIDTH
									   : limit);
	}
	return width <= layout->document->width + COLUMN_GAP;
}

/* Of equals, the rightmost goes first; but a line of the source, where an answer ends, goes last.
 */
static unsigned worth_of(const struct laid_column *column)
{
	return 2 * column->about->importance + (strcmp(column->about->heading, "source") == 0);
}

/* NULL if all that are left are at least as important as `kept`. */
static struct laid_column *least_important(struct layout *layout, enum importance kept)
{
	struct laid_column *least = NULL;

	for (struct laid_column *column = layout->columns; column < layout->columns + layout->count;
	     column++)
		if (!column->is_dropped && column->about->importance < kept &&
		    (!least || worth_of(column) <= worth_of(least)))
			least = column;
	return least;
}

/* Drops columns below `kept` until the rest fit with names of that width. Gives how many headings
 * went. */
static size_t drop_columns(struct layout *layout, enum importance kept, size_t name_width)
{
	struct laid_column *dropped[MAX_TABLE_COLUMNS];
	size_t count = 0, headings = 0, all = layout->count;

	while (!fits(layout, name_width) && (dropped[count] = least_important(layout, kept)))
		dropped[count++]->is_dropped = true;
	/* A wide one may have left room for narrow ones that went before it. */
	while (count--) {
		dropped[count]->is_dropped = false;
		dropped[count]->is_dropped =
			!fits(layout, dropped[count]->about->importance == DETAIL ? ROOMY_NAME_WIDTH
										  : name_width);
		headings += dropped[count]->is_dropped && *dropped[count]->about->heading;
	}
	layout->count = 0;
	for (size_t i = 0; i < all; i++)
		if (!layout->columns[i].is_dropped)
			layout->columns[layout->count++] = layout->columns[i];
	return headings;
}

static void omit_extras(struct layout *layout)
{
	for (struct laid_column *column = layout->columns; column < layout->columns + layout->count;
	     column++)
		if (column->about->extra)
			(column->about->extra == EXTRA_OBJECT ? omit_objects : omit_library_lines)(
				texts_to_change(layout, column));
	measure_columns(layout);
}

static void fit_to_terminal(struct layout *layout)
{
	size_t limit = layout->document->width, *left_out = layout->document->columns_left_out;
	size_t dropped;

	if (!fits(layout, limit))
		omit_extras(layout);
	dropped = drop_columns(layout, USEFUL, ROOMY_NAME_WIDTH);
	dropped += drop_columns(layout, ESSENTIAL, READABLE_NAME_WIDTH);
	while (limit > LEAST_NAME_WIDTH && !fits(layout, limit))
		limit--;
	limit = max_u64(limit, LEAST_NAME_WIDTH);
	for (struct laid_column *column = layout->columns; column < layout->columns + layout->count;
	     column++)
		if (width_within(column, limit) < column->width && !column->about->is_sentence)
			shorten_texts(texts_to_change(layout, column), width_within(column, limit));
	measure_columns(layout);
	if (left_out)
		*left_out = max_u64(*left_out, dropped);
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
	size_t remark = 0;

	measure_columns(layout);
	if (layout->document->width)
		fit_to_terminal(layout);
	else
		for (size_t i = 0; i < layout->count; i++)
			layout->columns[i].width =
				width_within(&layout->columns[i], MAX_PADDED_WIDTH);
	put_plain(&sink->bytes, sink->may_have_colour ? "\033[1m" : "");
	print_row(layout, 0);
	put_plain(&sink->bytes, sink->may_have_colour ? "\033[0m\n" : "\n");
	for (size_t row = 1; row < layout->rows && sink_pass_on(sink); row++) {
		if (remark < grid->remarks.count && grid->remarks.items[remark].row == row - 1)
			print_remark(layout, remark++);
		print_row(layout, row);
		put_plain(&sink->bytes, "\n");
	}
	sink->bytes.failed |= layout->arena.failed;
	arena_free(&layout->arena);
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
