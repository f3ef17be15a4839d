/* SPDX-License-Identifier: MIT */
/* The table of `pebt mem`. */
#include "render/views/answers.h"

#include <inttypes.h>

#include "model/data_source.h"
#include "render/views/view.h"

const char *data_object_path(const struct symbolizer *symbolizer, struct data_name name)
{
	return name.object ? catalog_object(symbolizer->catalog, name.object)->path : NULL;
}

void data_name_columns(struct result_table *table, struct data_name name, const char *after)
{
	const char *variable = name.variable ? name.variable->name : NULL;

	TEXT_COLUMN(table, "variable", symbolizer_demangle(table->symbolizer, variable));
	FUNCTION_LABEL_COLUMN(table, variable, SHOWN_IF_KNOWN("variable", ESSENTIAL),
			      .after = after);
	COUNT_COLUMN(table, "variable_size", name.variable, name.variable->span.size);
	TEXT_COLUMN(table, "field", name.field ? name.field->name : NULL,
		    SHOWN_IF_KNOWN("field", ESSENTIAL), .after = "variable");
	COUNT_COLUMN(table, "field_offset", name.field, name.field->offset);
}

static void latency_columns(struct result_table *table, const struct spread *latency)
{
	bool known = latency->count;

	COUNT_COLUMN(table, "total_latency", known, latency->sum,
		     SHOWN_IF_KNOWN("total latency", IMPORTANT));
	REAL_COLUMN(table, "latency", ratio_of(latency->sum, latency->count),
		    SHOWN_IF_KNOWN("mean", IMPORTANT));
	COUNT_COLUMN(table, "latency_median", known, latency->median,
		     SHOWN_IF_KNOWN("median", DETAIL));
	COUNT_COLUMN(table, "latency_p90", known, latency->p90, SHOWN_IF_KNOWN("p90", DETAIL));
	COUNT_COLUMN(table, "latency_p99", known, latency->p99, SHOWN_IF_KNOWN("p99", USEFUL));
	COUNT_COLUMN(table, "latency_max", known, latency->max, SHOWN_IF_KNOWN("max", DETAIL));
}

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	struct memory_report *report = context;
	struct memory_row row = memory_report_row(report, number);
	const struct memory_tally *tally = &row.tally;
	const struct data_group *data = &row.data;
	struct level_name level = memory_level_name(data->level);
	bool has_code = memory_is_grouped_by_code(report) || row.code.where.has_address;

	COUNT_COLUMN(table, "samples", true, tally->tally.count, SHOWN("samples", IMPORTANT));
	COUNT_COLUMN(table, "events", true, tally->tally.weight);
	SHARE_COLUMN(table, "share", ratio_of(tally->tally.weight, ranking->total.weight));
	COUNT_COLUMN(table, "loads", tally->loads || tally->stores, tally->loads);
	COUNT_COLUMN(table, "stores", tally->loads || tally->stores, tally->stores);
	latency_columns(table, &row.latency);
	COUNT_COLUMN(table, "tlb_misses", tally->tlb_misses.known, tally->tlb_misses.found,
		     SHOWN_IF_KNOWN("TLB misses", USEFUL));
	COUNT_COLUMN(table, "locked", tally->locked.known, tally->locked.found,
		     SHOWN_IF_KNOWN("locked", DETAIL));
	COUNT_COLUMN(table, "modified", tally->modified.known, tally->modified.found,
		     SHOWN_IF_KNOWN("modified", DETAIL));
	TEXT_COLUMN(table, "level", unless_empty(level.text), SHOWN_IF_KNOWN("level", ESSENTIAL));
	ADDRESS_COLUMN(
		table, "data_address", data->has_address, data->address,
		SHOWN_IF_KNOWN("address", memory_is_grouped_by_name(report) ? DETAIL : ESSENTIAL));
	ID_COLUMN(table, "pid", data->has_pid && data->pid >= 0, data->pid,
		  SHOWN_IF_KNOWN("pid", USEFUL));
	TEXT_COLUMN(table, "data_object", data_object_path(table->symbolizer, data->name),
		    SHOWN_IF_KNOWN("mapping",
				   memory_is_grouped_by_name(report) ? ESSENTIAL : IMPORTANT));
	address_columns(table, "", &row.code.where);
	line_columns(table, "", row.code.line);
	ADDRESS_LABEL_COLUMN(
		table, has_code ? &row.code.where : NULL,
		SHOWN_IF_KNOWN("where", memory_is_grouped_by_code(report) ? ESSENTIAL : USEFUL));
	LINE_LABEL_COLUMN(table, row.code.line, SHOWN_IF_KNOWN("source", IMPORTANT));
	TEXT_COLUMN(table, "instruction", unless_empty(row.code.instruction.text),
		    SHOWN_IF_KNOWN("instruction", USEFUL));
	data_name_columns(table, data->name, "mapping");
}

int memory_table_show(const struct document *document, const struct pebt_query *query,
		      struct memory_report *report, struct pebt_error *err)
{
	static const char *const things[] = { [MEMORY_BY_INSTRUCTION] = "instructions",
					      [MEMORY_BY_FUNCTION] = "functions",
					      [MEMORY_BY_LEVEL] = "levels",
					      [MEMORY_BY_PAGE] = "pages",
					      [MEMORY_BY_CACHE_LINE] = "cache lines",
					      [MEMORY_BY_VARIABLE] = "variables and mappings",
					      [MEMORY_BY_FIELD] =
						      "fields, variables and mappings" };
	static const char *const sort_columns[] = {
		[MEMORY_ORDER_TOTAL_LATENCY] = "total_latency",
		[MEMORY_ORDER_MEAN_LATENCY] = "latency",
		[MEMORY_ORDER_SAMPLES] = "samples",
		[MEMORY_ORDER_TLB_MISSES] = "tlb_misses",
		[MEMORY_ORDER_LOCKED] = "locked",
		[MEMORY_ORDER_MODIFIED] = "modified",
	};
	const struct ranked_view view = { .describe = describe,
					  .sorted_by = sort_columns[report->order],
					  .counted = "memory samples",
					  .rows = things[report->grouping] };
	int ret = memory_report_rank(report, err);

	if (ret < 0)
		return ret;
	if (!query_samples(query))
		return nothing_to_show(err, "%s: no memory accesses to show: %s", query_name(query),
				       query_why_empty(query));
	if (!report->first_cells.count && !query_symbolizer(query)->selection)
		return nothing_to_show(
			err,
			"%s: no memory accesses to show: no sample has a data address or source "
			"(`pebt record --mem` gives them, or with no PMU, `--model`); `pebt hot` "
			"shows what there is",
			query_name(query));
	if (report->other_samples)
		note(query_notes(query),
		     "left out %" PRIu64 " samples that tell of no memory access, or of no IP",
		     report->other_samples);
	if (report->order <= MEMORY_ORDER_MEAN_LATENCY)
		note_if_unmeasured(query_notes(query), rankings_total(&report->rankings).timed,
				   "latency");
	ret = ranked_table_show(document, query, &report->rankings, &view, report, err);
	return report->failed ? error_no_memory(err) : ret;
}
