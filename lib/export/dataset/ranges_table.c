/* SPDX-License-Identifier: MIT */
/* The ranges that can have run. With the branches, they are all that BOLT and LLVM need. */
#include "export/dataset/tables.h"
#include "export/range_origin.h"

static const struct parquet_column columns[] = {
	EVENT_CELLS,
	INTEGER_COLUMN("count"),
	INTEGER_COLUMN("weight"),
	INTEGER_COLUMN("from_outside"),
	PLACE_CELLS("", "start"),
	ADDRESS_COLUMN("last"),
	{ 0 },
};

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

static bool add_row(struct parquet *file, const struct row_source *source, struct range_sum sum)
{
	struct symbolizer *symbolizer = query_symbolizer(source->query);
	struct symbolized where = symbolize(symbolizer, sum.start);
	struct place start;

	if (!symbolizer_shows(symbolizer, &where, sum.length + 1))
		return true;
	start = place_of(source, sum.start.object, &where, symbolize_origin(symbolizer, &where));
	event_cells(file, source, sum.event_kind);
	parquet_count(file, true, sum.tally.count);
	parquet_count(file, true, sum.tally.weight);
	parquet_count(file, true, sum.from_outside);
	place_cells(file, &start);
	parquet_word(file, true, where.address + sum.length);
	return parquet_end_row(file);
}

int write_ranges_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err)
{
	struct parquet file;
	int ret = parquet_begin(&file, &table->sink, columns, blocks->sound.count, err);

	if (ret < 0)
		return ret;
	for (size_t next = 0;
	     next < blocks->sound.count && add_row(&file, source, sum_next(blocks, &next));)
		continue;
	return table_file_end(table, &file, 0, err);
}
