/* SPDX-License-Identifier: MIT */

#include "render/views/block_table.h"

#include "render/views/ranked_table.h"

struct printing {
	struct block_report report;
	struct block_row row;
	bool failed;
};

static const struct block_row *row_of(struct printing *printing, uint32_t number)
{
	printing->failed |= !block_row_fill(&printing->row, printing->report.counts,
					    &printing->report.rows->items[number]);
	return &printing->row;
}

/*
 * The denominator of the taken share. A range always ends in a taken branch, so only a conditional
 * block has one.
 */
static uint64_t times_it_chose(const struct printing *printing, const struct block_row *row)
{
	return printing->report.grouping == BY_BLOCK && block_row_is_conditional(row)
		       ? row->counted->weight
		       : 0;
}

static void add_cycles(struct table_printer *table, const struct block_row *row)
{
	const struct spread *cycles = &row->cycles;

	table_mean(table, cycles->sum, cycles->count);
	table_number(table, cycles->count, cycles->median);
	table_number(table, cycles->count, cycles->p90);
	table_number(table, cycles->count, cycles->p99);
	table_mean(table, saturating_multiply(row->instructions, cycles->count),
		   row->instructions ? cycles->sum : 0);
}

static void add_successors_as_json(struct table_printer *table, const struct block_row *row)
{
	struct json json = { .out = table_begin_cell(table) };

	json_open(&json, NULL, '[');
	array_each (next, &row->successors) {
		json_open(&json, NULL, '{');
		json_string(&json, "object", next->where.object);
		json_hex(&json, "addr", next->where.address);
		json_bool(&json, "taken", next->is_taken);
		json_number(&json, "count", next->count);
		json_key(&json, "share");
		put_format(json.out, "%.9g",
			   (double)next->weight / (double)max_u64(row->counted->weight, 1));
		json_close(&json, '}');
	}
	json_close(&json, ']');
	table_end_cell(table);
}

/* Such as "0x1140=12 0x1152=3". */
static void add_successors_as_words(struct table_printer *table, const struct block_row *row)
{
	struct buffer *out = table_begin_cell(table);

	for (size_t i = 0; i < row->successors.count; i++) {
		put_plain(out, i ? " " : "");
		put_hex(out, row->successors.items[i].where.address);
		put_plain(out, "=");
		put_decimal(out, row->successors.items[i].count);
	}
	table_end_cell(table);
}

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "count" },
	{ .name = "weight" },
	{ .name = "share" },
	{ .name = "executions" },
	{ .name = "object" },
	{ .name = "start" },
	{ .name = "end" },
	{ .name = "addr_kind" },
	{ .name = "instructions" },
	{ .name = "symbol" },
	{ .name = "offset" },
	LINE_COLUMNS(""),
	{ .name = "split" },
	{ .name = "kind" },
	{ .name = "taken" },
	{ .name = "taken_share" },
	{ .name = "not_taken_share" },
	{ .name = "mispredicts" },
	{ .name = "mispredict_rate" },
	{ .name = "timed" },
	{ .name = "cycles" },
	{ .name = "cycles_median" },
	{ .name = "cycles_p90" },
	{ .name = "cycles_p99" },
	{ .name = "ipc" },
	{ .name = "successors" },
	INLINING_COLUMNS(""),
	{ 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct block_row *row = row_of(printing, number);
	const struct counted_blocks *counted = row->counted;
	struct source_origin origin =
		symbolize_origin(printing->report.counts->symbolizer, &row->start);

	table_number(table, true, counted->count);
	table_number(table, true, counted->weight);
	table_share(table, counted->weight, ranking->total.weight);
	table_number(table, row->has_executions, row->executions);
	table_text(table, row->start.object);
	table_address(table, true, row->span.address);
	table_address(table, true, span_end(row->span));
	table_text(table, address_kind_name(row->start.kind));
	table_number(table, row->instructions, row->instructions);
	table_symbol_fields(table, printing->report.counts->symbolizer, &row->start);
	table_line_fields(table, origin.line);
	table_text(table, row->instructions ? "code" : "observed");
	table_text(table, branch_type_name(row->last->type));
	table_number(table, true, row->taken.count);
	table_share(table, row->taken.weight, times_it_chose(printing, row));
	table_share(table, counted->weight - row->taken.weight, times_it_chose(printing, row));
	table_mispredicts(table, &row->taken);
	table_number(table, true, row->cycles.count);
	add_cycles(table, row);
	(table->format == FORMAT_JSON ? add_successors_as_json : add_successors_as_words)(table,
											  row);
	table_inlining_fields(table, printing->report.counts->symbolizer, origin);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "count", .is_numeric = true },
	{ .name = "executions", .is_numeric = true, .is_optional = true },
	{ .name = "insns", .is_numeric = true, .is_optional = true },
	{ .name = "ends", .is_optional = true },
	{ .name = "taken", .is_numeric = true, .is_optional = true },
	MISPREDICT_COLUMNS,
	{ .name = "cycles", .is_numeric = true, .is_optional = true },
	{ .name = "median", .is_numeric = true, .is_optional = true },
	{ .name = "p90", .is_numeric = true, .is_optional = true },
	{ .name = "p99", .is_numeric = true, .is_optional = true },
	{ .name = "IPC", .is_numeric = true, .is_optional = true },
	{ .name = "start" },
	{ .name = "source", .is_optional = true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	struct printing *printing = context;
	const struct block_row *row = row_of(printing, number);

	table_number(table, true, row->counted->count);
	table_number(table, row->has_executions, row->executions);
	table_number(table, row->instructions, row->instructions);
	table_text(table, branch_type_name(row->last->type));
	table_share(table, row->taken.weight, times_it_chose(printing, row));
	table_mispredicts(table, &row->taken);
	add_cycles(table, row);
	table_address_label(table, printing->report.counts->symbolizer, &row->start);
	table_origin_label(table,
			   symbolize_origin(printing->report.counts->symbolizer, &row->start));
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct printing *)context)->report.rows->items[number].weight;
}

int block_table_show(const struct document *document, const struct pebt_query *query,
		     struct block_report request, struct pebt_error *err)
{
	struct printing printing = { .report = request };
	struct block_report *report = &printing.report;
	bool by_block = report->grouping == BY_BLOCK, ok = block_report_make(report);
	const struct ranked_view view = { .data_columns = data_columns,
					  .add_data = add_data,
					  .text_columns = text_columns,
					  .add_text = add_text,
					  .weight_of = weight_of,
					  .counted =
						  by_block ? "runs of a block" : "runs of a range",
					  .rows = by_block ? "blocks" : "ranges",
					  .uses_stacks = true };
	struct tally total = rankings_total(&report->rankings);
	int ret = 0;

	if (report->order >= BLOCK_ORDER_MISPREDICTS)
		note_if_unmeasured(
			query_notes(query),
			report->order == BLOCK_ORDER_MISPREDICTS ? total.predictions : total.timed,
			report->order == BLOCK_ORDER_MISPREDICTS ? "prediction" : "cycle count");
	if (ok)
		ret = ranked_table_show(document, query, &report->rankings, &view, &printing, err);
	block_row_free(&printing.row);
	block_report_free(report);
	return ok && !printing.failed ? ret : error_no_memory(err);
}
