/* SPDX-License-Identifier: MIT */
#include "render/views/path_table.h"

#include <math.h>
#include <string.h>

#include "analysis/paths/paths.h"
#include "base/text.h"
#include "render/views/loop_table.h"
#include "render/views/ranked_table.h"

enum {
	MOST_IN_LABEL = 10
};

struct printing {
	struct path_report report;
	struct symbolizer *symbolizer;
	const struct counted_blocks *blocks;
	block_range_list runs;
	bool failed;
};

static const struct path *path_of(struct printing *printing, uint32_t number)
{
	const struct path *path = &printing->report.paths.items[number];

	printing->runs.count = 0;
	printing->failed |= !path_runs(&printing->report, path, &printing->runs);
	return path;
}

static struct symbolized start_of(const struct printing *printing, uint32_t block)
{
	return symbolize_in(printing->blocks[block].graph->dso,
			    block_of(&printing->blocks[block])->span.address);
}

static const char *ending_of(const struct path *path)
{
	return path->next == KEY_NONE      ? "leaves"
	       : path->next == path->start ? "repeats"
					   : "next loop";
}

/* In JSON an array, and in CSV words. */
static void add_blocks(struct table_printer *table, const struct printing *printing)
{
	struct json json = { .out = table_begin_cell(table) };
	const char *gap = "";

	if (table->format == FORMAT_JSON)
		json_open(&json, NULL, '[');
	array_each (run, &printing->runs) {
		for (uint32_t block = run->first; block <= run->last; block++, gap = " ") {
			uint64_t address = block_of(&printing->blocks[block])->span.address;

			if (table->format == FORMAT_JSON) {
				json_hex(&json, NULL, address);
			} else {
				put_plain(json.out, gap);
				put_hex(json.out, address);
			}
		}
	}
	if (table->format == FORMAT_JSON)
		json_close(&json, ']');
	table_end_cell(table);
}

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "share" },
	{ .name = "count" },
	{ .name = "start_share" },
	{ .name = "covered_share" },
	{ .name = "instructions" },
	{ .name = "starts" },
	{ .name = "ends" },
	ADDRESS_COLUMNS(""),
	LINE_COLUMNS(""),
	{ .name = "blocks" },
	{ .name = "next" },
	{ 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct path *path = path_of(printing, number);
	struct symbolized start = start_of(printing, path->start);

	table_share(table, path->instructions_run, ranking->total.weight);
	table_number(table, true, path->count);
	table_real_share(table, path->start_share);
	table_real_share(table, path->covered);
	table_number(table, path->instructions, path->instructions);
	table_text(table,
		   !printing->report.loops->cuts_cycles.items[path->start] ? "function" : "loop");
	table_text(table, ending_of(path));
	table_address_fields(table, printing->symbolizer, &start);
	table_line_fields(table, symbolized_line(&start));
	add_blocks(table, printing);
	table_address(table, path->next != KEY_NONE,
		      path->next != KEY_NONE ? start_of(printing, path->next).address : 0);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "seen", .is_numeric = true },
	{ .name = "of its start", .is_numeric = true },
	{ .name = "cut off", .is_numeric = true, .is_optional = true },
	{ .name = "insns", .is_numeric = true, .is_optional = true },
	{ .name = "start" },
	{ .name = "then" },
	{ .name = "lines", .is_optional = true },
	{ .name = "jumps to", .is_optional = true },
	{ 0 },
};

/* Such as "main.c:12 14 util.h:7". */
static void add_lines(struct table_printer *table, const struct printing *printing)
{
	struct source_line shown = { 0 };
	struct buffer *out = NULL;
	size_t count = 0;

	array_each (run, &printing->runs) {
		for (uint32_t block = run->first; block <= run->last && count <= MOST_IN_LABEL;
		     block++) {
			struct symbolized start = start_of(printing, block);
			struct source_origin origin =
				symbolize_origin(printing->symbolizer, &start);
			struct source_line line =
				origin.own_line.file ? origin.own_line : origin.line;

			if (!line.file || source_lines_match(line, shown))
				continue;
			out = out ? out : table_begin_cell(table);
			put_plain(out, count ? " " : "");
			if (++count > MOST_IN_LABEL)
				put_plain(out, "...");
			else if (shown.file && strcmp(line.file, shown.file) == 0)
				put_decimal(out, line.line);
			else
				put_line_label(out, line);
			shown = line;
		}
	}
	(out ? table_end_cell : table_unknown)(table);
}

static void add_jumps(struct table_printer *table, const struct printing *printing,
		      const struct symbolized *start)
{
	struct buffer *out;

	if (printing->runs.count < 2) {
		table_unknown(table);
		return;
	}
	out = table_begin_cell(table);
	for (size_t i = 1; i < printing->runs.count && i <= MOST_IN_LABEL; i++) {
		uint64_t address = start_of(printing, printing->runs.items[i].first).address;
		bool is_within = start->symbol && *start->symbol->name &&
				 span_holds(start->symbol->span, address);

		put_format(out, "%s%s", i > 1 ? " " : "", is_within ? "+" : "");
		put_hex(out, address - (is_within ? start->symbol->span.address : 0));
	}
	put_plain(out, printing->runs.count > MOST_IN_LABEL + 1 ? " ..." : "");
	table_end_cell(table);
}

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	struct printing *printing = context;
	const struct path *path = path_of(printing, number);
	struct symbolized start = start_of(printing, path->start);

	table_number(table, true, path->count);
	table_real_share(table, path->start_share);
	table_real_share(table, path->covered < 0.995 ? 1 - path->covered : NAN);
	table_number(table, path->instructions, path->instructions);
	table_address_label(table, printing->symbolizer, &start);
	table_text(table, ending_of(path));
	add_lines(table, printing);
	add_jumps(table, printing, &start);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct printing *)context)->report.paths.items[number].instructions_run;
}

int path_table_show(const struct document *document, struct pebt_query *query,
		    const struct loops *loops, const char *function, struct pebt_error *err)
{
	static const struct ranked_view view = { .data_columns = data_columns,
						 .add_data = add_data,
						 .text_columns = text_columns,
						 .add_text = add_text,
						 .weight_of = weight_of,
						 .counted = "runs of a path",
						 .rows = "paths",
						 .uses_stacks = true };
	struct printing printing = {
		.report = { .loops = loops, .function = function, .top = document->top },
		.symbolizer = query_symbolizer(query),
		.blocks = loops->roles->blocks->blocks.items
	};
	struct path_report *report = &printing.report;
	int ret = path_report_make(report, query, err);

	if (ret == 0 && !report->paths.count)
		ret = check_opaque_code(query, loops, "paths", err);
	if (report->omits_starts)
		note(query_notes(query),
		     "these paths are from the %zu starts that ran most often; --top 0 tries all",
		     report->top * STARTS_PER_ROW);
	if (ret == 0)
		ret = report->paths.count
			      ? ranked_table_show(document, query, &report->rankings, &view,
						  &printing, err)
			      : nothing_to_show(err,
						"%s: no stack shows a whole path%s; `pebt blocks` "
						"shows what ran",
						query_name(query),
						function ? " through that function" : "");
	array_free(&printing.runs);
	path_report_free(report);
	return printing.failed ? error_no_memory(err) : ret;
}
