/* SPDX-License-Identifier: MIT */
/* The table of `pebt paths`. */
#include "render/views/answers.h"

#include "analysis/paths/paths.h"
#include "base/text.h"
#include "render/views/view.h"

enum {
	MOST_IN_LABEL = 10
};

struct printing {
	struct path_report report;
	const struct counted_blocks *blocks;
	block_range_list runs;
	bool failed;
};

static const char *ending_of(const struct path *path)
{
	return path->next == KEY_NONE      ? "leaves"
	       : path->next == path->start ? "repeats"
					   : "next loop";
}

static void put_blocks(struct result_table *table, const struct printing *printing)
{
	struct json json = { .out = &table->label };

	if (table_is_json(table))
		json_open(&json, NULL, '[');
	array_each (run, &printing->runs) {
		for (uint32_t block = run->first; block <= run->last; block++) {
			uint64_t address = block_of(&printing->blocks[block])->span.address;

			if (table_is_json(table)) {
				json_hex(&json, NULL, address);
			} else {
				put_plain(json.out, json.out->size ? " " : "");
				put_hex(json.out, address);
			}
		}
	}
	if (table_is_json(table))
		json_close(&json, ']');
}

/* Such as "main.c:12 14 util.h:7". */
static void put_lines(struct result_table *table, const struct printing *printing)
{
	struct buffer *out = &table->label;
	struct source_line shown = { 0 };
	size_t count = 0;

	array_each (run, &printing->runs) {
		for (uint32_t block = run->first; block <= run->last && count <= MOST_IN_LABEL;
		     block++) {
			struct symbolized start = counted_blocks_start(&printing->blocks[block]);
			struct source_line line =
				line_to_blame(symbolize_origin(table->symbolizer, &start));

			if (!line.file || source_lines_match(line, shown))
				continue;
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
}

static void put_jumps(struct buffer *out, const struct printing *printing,
		      const struct symbolized *start)
{
	for (size_t i = 1; i < printing->runs.count && i <= MOST_IN_LABEL; i++) {
		uint64_t address =
			counted_blocks_start(&printing->blocks[printing->runs.items[i].first])
				.address;
		bool is_within = start->symbol && *start->symbol->name &&
				 span_holds(start->symbol->span, address);

		put_format(out, "%s%s", i > 1 ? " " : "", is_within ? "+" : "");
		put_hex(out, address - (is_within ? start->symbol->span.address : 0));
	}
	put_plain(out, printing->runs.count > MOST_IN_LABEL + 1 ? " ..." : "");
}

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct path *path = &printing->report.paths.items[number];
	bool is_in_loop = printing->report.loops->cuts_cycles.items[path->start];
	struct symbolized start = counted_blocks_start(&printing->blocks[path->start]);

	printing->runs.count = 0;
	printing->failed |= !path_runs(&printing->report, path, &printing->runs);
	SHARE_COLUMN(table, "share", ratio_of(path->instructions_run, ranking->total.weight));
	COUNT_COLUMN(table, "count", true, path->count, SHOWN("seen", USEFUL));
	SHARE_COLUMN(table, "start_share", path->start_share, SHOWN("likelihood", IMPORTANT));
	SHARE_COLUMN(table, "covered_share", path->covered);
	SHARE_COLUMN(table, NULL, path->covered < 0.995 ? 1 - path->covered : NAN,
		     SHOWN_IF_KNOWN("too long", IMPORTANT));
	COUNT_COLUMN(table, "instructions", path->instructions, path->instructions,
		     SHOWN_IF_KNOWN("instructions", DETAIL));
	TEXT_COLUMN(table, "starts", is_in_loop ? "loop" : "function");
	ADDRESS_LABEL_COLUMN(table, &start, SHOWN("start", ESSENTIAL));
	TEXT_COLUMN(table, "ends", ending_of(path), SHOWN("then", USEFUL));
	address_columns(table, "", &start);
	line_columns(table, "", symbolized_line(&start));
	LIST_COLUMN(table, "blocks", put_blocks(table, printing));
	ADDRESS_COLUMN(table, "next", path->next != KEY_NONE,
		       counted_blocks_start(&printing->blocks[path->next]).address);
	LABEL_COLUMN(table, put_lines(table, printing), SHOWN_IF_KNOWN("lines", ESSENTIAL));
	LABEL_COLUMN(table, put_jumps(&table->label, printing, &start),
		     SHOWN_IF_KNOWN("jumps to", IMPORTANT));
}

int path_table_show(const struct document *document, struct pebt_query *query,
		    const struct loops *loops, const char *function, struct pebt_error *err)
{
	static const struct ranked_view view = { .describe = describe,
						 .counted = "runs of a path",
						 .rows = "paths",
						 .uses_stacks = true };
	struct printing printing = {
		.report = { .loops = loops, .function = function, .top = document->top },
		.blocks = loops->roles->blocks->blocks.items
	};
	struct path_report *report = &printing.report;
	int ret = path_report_make(report, query, err);

	if (ret == 0 && !report->paths.count)
		ret = check_opaque_code(query, loops, "paths", err);
	if (report->omits_starts)
		note(query_notes(query),
		     "left out paths from all but the %zu busiest starts (--top 0 tries all)",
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
