/* SPDX-License-Identifier: MIT */
/* The tables of branches, blocks and ranges. */
#include "base/error.h"
#include "export/dataset/tables.h"
#include "export/object_profile.h"
#include "table/flow_columns.h"

/* Those of the commands, and the sums with which their rates and means can be added up. */
static const char branch_names[] = EVENT_COLUMN_NAMES
	"count weight share mispredicts predictions mispredict_rate total_cycles timed cycles kind "
	"from_object from_build_id from_addr from_addr_kind from_symbol from_offset from_file "
	"from_line from_inlined from_own_file from_own_line to_object to_build_id to_addr "
	"to_addr_kind to_symbol to_offset to_file to_line to_inlined to_own_file to_own_line "
	"taken_share targets target_share";
static const char block_names[] = EVENT_COLUMN_NAMES
	"count weight share executions object build_id start addr_kind symbol offset file line "
	"inlined own_file own_line end instructions split kind taken taken_share not_taken_share "
	"mispredicts predictions mispredict_rate total_cycles timed cycles cycles_median "
	"cycles_p90 cycles_p99 ipc";

static void describe_branch(struct result_table *table, const struct row_source *source,
			    const struct ranking *ranking, struct branch branch,
			    const struct branch_row *row)
{
	event_columns(table, source, ranking->event);
	branch_columns(table, row, ranking->total.weight);
	TEXT_COLUMN(table, "from_build_id", build_id_of(source, branch.from.object));
	TEXT_COLUMN(table, "to_build_id", build_id_of(source, branch.to.object));
}

static bool add_branch(struct parquet *file, const struct row_source *source,
		       const struct branch_report *report, const struct ranking *ranking,
		       uint32_t number)
{
	struct branch_row row = branch_report_row(report, number);

	/* In an exact trace, this one only says where a range began. */
	if (!row.tally.count)
		return true;
	describe_branch(&file->table, source, ranking, branch_table_branch(report->table, number),
			&row);
	return parquet_end_row(file);
}

static bool sort_by_source(const struct branch_table *table, const u32_array *rows,
			   sort_list *order)
{
	if (!array_resize(order, rows->count))
		return false;
	for (size_t i = 0; i < rows->count; i++)
		order->items[i] = (struct sort_item){
			.key = branch_table_branch(table, rows->items[i]).from.offset,
			.value = rows->items[i]
		};
	if (!sort_items(order->items, order->count))
		return false;
	array_each (item, order)
		item->key = location_space(branch_table_branch(table, item->value).from);
	return sort_items(order->items, order->count);
}

/* In the order of the code, in which names repeat and addresses rise, so they take less room. */
static int list_branches(struct table_file *table, const struct row_source *source,
			 const struct branch_report *report, struct pebt_error *err)
{
	sort_list order = { 0 };
	struct parquet file = { .table = { .symbolizer = report->symbolizer,
					   .chosen = branch_names,
					   .is_blank = true } };
	int ret;

	describe_branch(&file.table, source, &(struct ranking){ 0 }, (struct branch){ 0 },
			&(struct branch_row){ 0 });
	ret = parquet_begin(&file, &table->sink, branch_table_count(report->table), err);
	if (ret < 0)
		return ret;
	array_each (ranking, &report->rankings) {
		if (!sort_by_source(report->table, &ranking->top, &order))
			ret = error_no_memory(err);
		array_each (item, &order)
			if (ret < 0 ||
			    !add_branch(&file, source, report, ranking, (uint32_t)item->value))
				break;
	}
	array_free(&order);
	return table_file_end(table, &file, ret, err);
}

int write_branches_table(struct table_file *table, const struct row_source *source,
			 struct pebt_error *err)
{
	struct branch_report report = { .symbolizer = query_symbolizer(source->query) };
	int ret = branch_report_make(&report, query_counts(source->query))
			  ? list_branches(table, source, &report, err)
			  : error_no_memory(err);

	branch_report_free(&report);
	return ret;
}

/* A blank row has nothing counted. */
static void describe_block(struct result_table *table, const struct row_source *source,
			   const struct block_row *row, uint64_t total)
{
	const struct counted_blocks *counted = row->counted;
	uint32_t object = counted ? location_in(counted->graph->space, 0).object : 0;

	event_columns(table, source,
		      counted ? pebt_query_event(source->query, counted->event_kind) : NULL);
	block_columns(table, row, total, counted);
	TEXT_COLUMN(table, "build_id", build_id_of(source, object));
}

/* The weights of the blocks that are shown, by kind of event. */
static bool sum_weights(const struct block_counts *blocks, u64_array *totals)
{
	if (!array_reset(totals, blocks->kinds.count))
		return false;
	array_each (counted, &blocks->blocks)
		if (counted_blocks_are_shown(blocks, counted))
			totals->items[counted->event_kind] =
				saturating_add(totals->items[counted->event_kind], counted->weight);
	return true;
}

int write_blocks_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err)
{
	struct block_row row = { 0 };
	u64_array totals = { 0 };
	struct parquet file = { .table = { .symbolizer = blocks->symbolizer,
					   .chosen = block_names,
					   .is_blank = true } };
	bool ok;
	int ret;

	describe_block(&file.table, source, &row, 0);
	ret = parquet_begin(&file, &table->sink, blocks->blocks.count, err);
	if (ret < 0)
		return ret;
	ok = sum_weights(blocks, &totals);
	array_each (counted, &blocks->blocks) {
		if (!counted_blocks_are_shown(blocks, counted))
			continue;
		ok = ok && block_row_fill(&row, blocks, counted);
		if (ok)
			describe_block(&file.table, source, &row,
				       totals.items[counted->event_kind]);
		if (!ok || !parquet_end_row(&file))
			break;
	}
	block_row_free(&row);
	array_free(&totals);
	return table_file_end(table, &file, ok ? 0 : error_no_memory(err), err);
}

/* The counted ranges with one start and one end, whatever came before and after them. */
struct range_sum {
	uint32_t event_kind;
	struct location start;
	uint64_t length; /* up to its last instruction */
	struct tally tally;
	uint64_t from_outside;
};

static struct range_sum key_of(const struct block_counts *blocks, size_t sound)
{
	const struct range range = sound_range_of(blocks, sound);
	struct branch last = branch_table_branch(&blocks->counts->branches, range.branch);

	return (struct range_sum){ .event_kind = last.event_kind,
				   .start = location_in(location_space(last.from), range.start),
				   .length = last.from.offset - range.start };
}

static bool have_one_key(struct range_sum a, struct range_sum b)
{
	return a.event_kind == b.event_kind && location_space(a.start) == location_space(b.start) &&
	       a.start.offset == b.start.offset && a.length == b.length;
}

/* Those with one key are neighbours. Moves `next` past them. */
static struct range_sum sum_next(const struct block_counts *blocks, size_t *next)
{
	struct range_sum sum = key_of(blocks, *next);

	for (; *next < blocks->sound.count && have_one_key(sum, key_of(blocks, *next)); ++*next) {
		const struct range range = sound_range_of(blocks, *next);

		tally_add(&sum.tally, &range.tally);
		if (range_is_entered_from_outside(blocks->counts, blocks->symbolizer, &range))
			sum.from_outside = saturating_add(sum.from_outside, range.tally.count);
	}
	return sum;
}

static void describe_range(struct result_table *table, const struct row_source *source,
			   const struct pebt_event *event, const struct range_sum *sum,
			   const struct place *start)
{
	event_columns(table, source, event);
	COUNT_COLUMN(table, "count", true, sum->tally.count);
	COUNT_COLUMN(table, "weight", true, sum->tally.weight);
	COUNT_COLUMN(table, "from_outside", true, sum->from_outside);
	place_columns(table, "start", start);
	ADDRESS_COLUMN(table, "last", true, start->address + sum->length);
}

static bool add_range(struct parquet *file, const struct row_source *source, struct range_sum sum)
{
	struct symbolizer *symbolizer = query_symbolizer(source->query);
	struct symbolized where = symbolize(symbolizer, sum.start);
	struct place start;

	if (!symbolizer_shows(symbolizer, &where, sum.length + 1))
		return true;
	start = place_of(source, sum.start.object, &where, symbolize_origin(symbolizer, &where));
	describe_range(&file->table, source, pebt_query_event(source->query, sum.event_kind), &sum,
		       &start);
	return parquet_end_row(file);
}

/* The ranges that can have run. With the branches, they are all that BOLT and LLVM need. */
int write_ranges_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err)
{
	struct parquet file = { .table.is_blank = true };
	size_t next = 0;
	int ret;

	describe_range(&file.table, source, NULL, &(struct range_sum){ 0 }, &(struct place){ 0 });
	ret = parquet_begin(&file, &table->sink, blocks->sound.count, err);
	if (ret < 0)
		return ret;
	while (next < blocks->sound.count && add_range(&file, source, sum_next(blocks, &next)))
		continue;
	return table_file_end(table, &file, 0, err);
}
