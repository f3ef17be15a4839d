/* SPDX-License-Identifier: MIT */
#include "table/flow_columns.h"

#include <inttypes.h>

/* A branch stack holds only taken branches, so it says nothing of the prediction of the others. */
static void mispredict_columns(struct result_table *table, const struct tally *taken)
{
	COUNT_COLUMN(table, "mispredicts", taken->predictions, taken->mispredicts,
		     SHOWN_IF_KNOWN("mispredicts", IMPORTANT));
	COUNT_COLUMN(table, "predictions", true, taken->predictions, .is_extra = true);
	SHARE_COLUMN(table, "mispredict_rate", ratio_of(taken->mispredicts, taken->predictions),
		     SHOWN_IF_KNOWN("miss rate", USEFUL));
}

double branch_taken_share(const struct branch_row *row)
{
	return row->outcome.reached ? ratio_of(row->outcome.taken, row->outcome.reached)
				    : ratio_of(row->target_weight, row->outcome.all_targets);
}

static void put_targets(struct result_table *table, const struct branch_row *row)
{
	put_address_label(&table->label, table->symbolizer, &row->to, true);
	if (row->other_targets)
		put_format(&table->label, " and %" PRIu32 " more", row->other_targets);
}

void branch_columns(struct result_table *table, const struct branch_row *row, uint64_t total)
{
	const struct tally *tally = &row->tally;
	const struct outcome *outcome = &row->outcome;
	double cost = row->penalty * (double)tally->mispredicts;

	COUNT_COLUMN(table, "count", true, tally->count, SHOWN("count", USEFUL));
	COUNT_COLUMN(table, "weight", true, tally->weight);
	SHARE_COLUMN(table, "share", ratio_of(tally->weight, total));
	mispredict_columns(table, tally);
	REAL_COLUMN(table, "cycles", ratio_of(tally->cycles, tally->timed),
		    SHOWN_IF_KNOWN("cycles", USEFUL));
	COUNT_COLUMN(table, "total_cycles", tally->timed, tally->cycles);
	COUNT_COLUMN(table, "timed", true, tally->timed, .is_extra = true);
	TEXT_COLUMN(table, "kind", branch_type_name(row->type), SHOWN_IF_KNOWN("kind", DETAIL));
	address_columns(table, "from_", &row->from);
	address_columns(table, "to_", &row->to);
	line_columns(table, "from_", row->from_origin.line);
	line_columns(table, "to_", row->to_origin.line);
	SHARE_COLUMN(table, "taken_share", ratio_of(outcome->taken, outcome->reached));
	SHARE_COLUMN(table, NULL, branch_taken_share(row), SHOWN_IF_KNOWN("taken", USEFUL));
	COUNT_COLUMN(table, "targets", outcome->targets, outcome->targets,
		     SHOWN_IF_KNOWN("targets", DETAIL));
	SHARE_COLUMN(table, "target_share", ratio_of(row->target_weight, outcome->all_targets));
	inlining_columns(table, "from_", row->from_origin);
	inlining_columns(table, "to_", row->to_origin);
	REAL_COLUMN(table, "mispredict_penalty", row->penalty, SHOWN_IF_KNOWN("penalty", USEFUL),
		    .after = "miss rate");
	COUNT_COLUMN(table, "mispredict_cost", cost < (double)INT64_MAX, cost,
		     SHOWN_IF_KNOWN("cost", USEFUL), .after = "penalty");
	ADDRESS_LABEL_COLUMN(table, &row->from, SHOWN("from", ESSENTIAL));
	LABEL_COLUMN(table, put_targets(table, row), SHOWN("to", ESSENTIAL), .extra = EXTRA_OBJECT);
	ORIGIN_LABEL_COLUMN(table, row->from_origin, SHOWN_IF_KNOWN("source", IMPORTANT));
}

/* As words, such as "0x1140=12 0x1152=3". */
static void put_successors(struct result_table *table, const struct block_row *row)
{
	struct json json = { .out = &table->label };

	if (!table_is_json(table)) {
		array_each (next, &row->successors) {
			put_plain(json.out, next == row->successors.items ? "" : " ");
			put_hex(json.out, next->where.address);
			put_plain(json.out, "=");
			put_decimal(json.out, next->count);
		}
		return;
	}
	json_open(&json, NULL, '[');
	array_each (next, &row->successors) {
		json_open(&json, NULL, '{');
		json_string(&json, "object", next->where.object);
		json_hex(&json, "addr", next->where.address);
		json_bool(&json, "taken", next->is_taken);
		json_number(&json, "count", next->count);
		json_key(&json, "share");
		put_format(json.out, "%.9g",
			   ratio_of(next->weight, max_u64(row->counted->weight, 1)));
		json_close(&json, '}');
	}
	json_close(&json, ']');
}

static void cycle_columns(struct result_table *table, const struct block_row *row)
{
	const struct spread *cycles = &row->cycles;
	uint64_t instructions = saturating_multiply(row->instructions, cycles->count);

	COUNT_COLUMN(table, "total_cycles", cycles->count, cycles->sum, .is_extra = true);
	COUNT_COLUMN(table, "timed", true, cycles->count);
	REAL_COLUMN(table, "cycles", ratio_of(cycles->sum, cycles->count),
		    SHOWN_IF_KNOWN("cycles", IMPORTANT));
	COUNT_COLUMN(table, "cycles_median", cycles->count, cycles->median,
		     SHOWN_IF_KNOWN("median", DETAIL));
	COUNT_COLUMN(table, "cycles_p90", cycles->count, cycles->p90,
		     SHOWN_IF_KNOWN("p90", DETAIL));
	COUNT_COLUMN(table, "cycles_p99", cycles->count, cycles->p99,
		     SHOWN_IF_KNOWN("p99", DETAIL));
	REAL_COLUMN(table, "ipc", ratio_of(instructions, row->instructions ? cycles->sum : 0),
		    SHOWN_IF_KNOWN("IPC", USEFUL));
}

void block_columns(struct result_table *table, const struct block_row *row, uint64_t total,
		   bool is_block)
{
	const struct counted_blocks *counted = row->counted;
	/* A range always ends in a taken branch, so only a conditional block has a choice. */
	uint64_t choices = is_block && block_row_is_conditional(row) ? counted->weight : 0;
	/* The page takes no names from here, so its table has no symbolizer. */
	struct source_origin origin = table->symbolizer
					      ? symbolize_origin(table->symbolizer, &row->start)
					      : (struct source_origin){ 0 };

	COUNT_COLUMN(table, "count", true, counted->count, SHOWN("count", IMPORTANT));
	COUNT_COLUMN(table, "weight", true, counted->weight);
	SHARE_COLUMN(table, "share", ratio_of(counted->weight, total));
	COUNT_COLUMN(table, "executions", row->has_executions, row->executions,
		     SHOWN_IF_KNOWN("executions", USEFUL));
	TEXT_COLUMN(table, "object", row->start.object);
	ADDRESS_COLUMN(table, "start", true, row->span.address);
	ADDRESS_COLUMN(table, "end", true, span_end(row->span));
	TEXT_COLUMN(table, "addr_kind", address_kind_name(row->start.kind));
	COUNT_COLUMN(table, "instructions", row->instructions, row->instructions,
		     SHOWN_IF_KNOWN("instructions", USEFUL));
	symbol_columns(table, "", &row->start);
	line_columns(table, "", origin.line);
	TEXT_COLUMN(table, "split", row->instructions ? "code" : "observed");
	TEXT_COLUMN(table, "kind", branch_type_name(row->last->type),
		    SHOWN_IF_KNOWN("ends in", DETAIL));
	COUNT_COLUMN(table, "taken", true, row->taken.count);
	SHARE_COLUMN(table, "taken_share", ratio_of(row->taken.weight, choices),
		     SHOWN_IF_KNOWN("taken", USEFUL));
	SHARE_COLUMN(table, "not_taken_share",
		     ratio_of(counted->weight - row->taken.weight, choices));
	mispredict_columns(table, &row->taken);
	cycle_columns(table, row);
	LIST_COLUMN(table, "successors", put_successors(table, row));
	inlining_columns(table, "", origin);
	ADDRESS_LABEL_COLUMN(table, &row->start, SHOWN("start", ESSENTIAL));
	ORIGIN_LABEL_COLUMN(table, origin, SHOWN_IF_KNOWN("source", IMPORTANT));
}
