/* SPDX-License-Identifier: MIT */
/*
 * Reads the cycles of a decoded graph's arcs. They are stored arc by arc, so none of these
 * functions has to walk the stacks.
 */
#include "format/stacks/graph_decoder.h"

#include "base/error.h"
#include "base/histograms.h"

enum {
	MANY_USES = 256
};

/* Reads the cycles arc by arc. */
struct cycle_reader {
	struct cursor bytes;
	const struct table_reader *stored;
	size_t long_row;
};

static int cycle_reader_open(struct cycle_reader *reader, struct table_reader *stored,
			     struct pebt_error *err)
{
	int ret = table_reader_load(stored, COLUMN_LONG_CYCLES, err);

	*reader = (struct cycle_reader){ .stored = stored };
	return ret < 0 ? ret
		       : column_read_bytes(stored->columns, CYCLES_COLUMN, NULL, &reader->bytes,
					   err);
}

static const uint8_t *excess_cycles(struct cycle_reader *reader, const struct arc *arc)
{
	return arc->min_cycles ? cursor_bytes(&reader->bytes, arc->count, "an arc's cycles") : NULL;
}

static uint16_t long_excess(struct cycle_reader *reader, const struct arc *arc)
{
	uint64_t more = table_reader_get(reader->stored, COLUMN_LONG_CYCLES, reader->long_row++);

	if (arc->min_cycles + CYCLES_ESCAPE + more > UINT16_MAX)
		cursor_reject(&reader->bytes, "a cycle count", "has more than 16 bits");
	return (uint16_t)more;
}

static int cycle_reader_finish(struct cycle_reader *reader, struct pebt_error *err)
{
	if (reader->long_row != table_reader_rows(reader->stored, TABLE_LONG_CYCLES))
		cursor_reject(&reader->bytes, "the number of escapes",
			      "is not that of long cycles");
	return column_finish(&reader->bytes, CYCLES_COLUMN, err);
}

/* Adds up eight bytes. */
static uint64_t sum_of_bytes(uint64_t word)
{
	const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff),
		       every_half = UINT64_C(0x0001000100010001);

	return ((word & even_bytes) + (word >> 8 & even_bytes)) * every_half >> 48;
}

/*
 * Most arcs have a few uses only, so one masked word takes the place of a short, unpredictable
 * loop.
 */
static uint64_t sum_excess(const struct cycle_reader *reader, const uint8_t *excess, size_t count)
{
	uint64_t sum = 0;

	for (; count >= sizeof(uint64_t); count -= sizeof(uint64_t), excess += sizeof(uint64_t))
		sum += sum_of_bytes(load_le(excess, sizeof(uint64_t)));
	if (UNLIKELY(cursor_left(&reader->bytes) < sizeof(uint64_t)))
		return sum + sum_of_bytes(load_le(excess, count));
	return sum +
	       sum_of_bytes(load_le(excess, sizeof(uint64_t)) & ((UINT64_C(1) << 8 * count) - 1));
}

static ALWAYS_INLINE uint64_t times_of(struct use_weights weights, size_t use)
{
	return weights.times ? weights.times[use]
			     : !weights.bits || weights.bits[use / 8] >> use % 8 & 1;
}

/* Eight uses at a time: their bits become a mask for their bytes. `excess` may be NULL. */
static struct arc_sums sum_chosen(const struct cycle_reader *reader, const uint8_t *excess,
				  size_t count, const uint8_t *bits, size_t use)
{
	const uint64_t ones = UINT64_C(0x0101010101010101),
		       each_its_bit = UINT64_C(0x8040201008040201);
	bool is_near_end = cursor_left(&reader->bytes) < sizeof(uint64_t);
	struct arc_sums sums = { 0 };

	for (size_t done = 0; done < count; done += 8, use += 8) {
		size_t size = min_u64(count - done, 8);
		uint64_t chosen = load_le(&bits[use / 8], 2) >> use % 8 & ((1U << size) - 1);
		uint64_t flags = ((chosen * ones & each_its_bit) + 0x7f * ones) >> 7 & ones;

		sums.count += flags * ones >> 56;
		if (excess)
			sums.cycles += sum_of_bytes(
				0xff * flags & (UNLIKELY(is_near_end) ? load_le(excess + done, size)
								      : load_le(excess + done, 8)));
	}
	return sums;
}

static struct arc_sums sum_repeated(const uint8_t *excess, size_t count, const uint64_t *times)
{
	struct arc_sums sums = { 0 };

	for (size_t i = 0; i < count; i++) {
		sums.count = saturating_add(sums.count, times[i]);
		sums.cycles = saturating_add(sums.cycles,
					     saturating_multiply(excess ? excess[i] : 0, times[i]));
	}
	return sums;
}

static const uint8_t *find_escape(const struct cycle_reader *reader, const uint8_t *start)
{
	const uint8_t *end = reader->bytes.data + reader->bytes.size;
	const uint8_t *escape = memchr(start, CYCLES_ESCAPE, (size_t)(end - start));

	return escape ? escape : end;
}

static int add_up_cycles(const struct graph *graph, struct table_reader *stored,
			 struct use_weights weights, struct arc_sums *sums, struct pebt_error *err)
{
	struct cycle_reader reader;
	const uint8_t *escape;
	int ret = cycle_reader_open(&reader, stored, err);

	if (ret < 0)
		return ret;
	escape = find_escape(&reader, reader.bytes.data);
	for (size_t row = 0, use = 0; row < graph->arcs.count;
	     use += graph->arcs.items[row++].count) {
		const struct arc *arc = &graph->arcs.items[row];
		const uint8_t *excess = excess_cycles(&reader, arc);
		struct arc_sums sum =
			weights.times ? sum_repeated(excess, arc->count, &weights.times[use])
			: weights.bits
				? sum_chosen(&reader, excess, arc->count, weights.bits, use)
				: (struct arc_sums){ .count = arc->count,
						     .cycles = excess ? sum_excess(&reader, excess,
										   arc->count)
								      : 0 };

		sum.cycles =
			saturating_add(sum.cycles, saturating_multiply(arc->min_cycles, sum.count));
		for (; excess && escape < excess + arc->count;
		     escape = find_escape(&reader, escape + 1))
			sum.cycles = saturating_add(
				sum.cycles,
				saturating_multiply(
					long_excess(&reader, arc),
					times_of(weights, use + (size_t)(escape - excess))));
		sums[row] = sum;
	}
	return cycle_reader_finish(&reader, err);
}

/* Gives 1 if the chunk has the sums, which then follow in the decoder's stream. */
static int open_sums(struct table_stream *stream, struct table_reader *stored,
		     struct pebt_error *err)
{
	int ret = table_stream_open(stream, stored,
				    (const enum column[]){ COLUMN_ARC_CYCLES, COLUMN_NONE }, err);

	return ret < 0 ? ret : !stream->columns->is_absent;
}

static struct arc_sums stored_sums(const struct graph *graph, const struct table_stream *stream,
				   size_t i)
{
	const struct arc *arc = &graph->arcs.items[stream->first_row + i];

	return (struct arc_sums){ .count = arc->count,
				  .cycles = (uint64_t)arc->min_cycles * arc->count +
					    stream->columns->values[i] };
}

int graph_sum_cycles(struct graph_decoder *decoder, struct table_reader *stored,
		     struct use_weights weights, struct arc_sums *sums, struct pebt_error *err)
{
	const struct graph *graph = &decoder->graph;
	struct table_stream *stream = &decoder->stream;
	int ret = weights.bits || weights.times ? 0 : open_sums(stream, stored, err);

	if (ret == 0)
		return add_up_cycles(graph, stored, weights, sums, err);
	while (ret > 0 && (ret = table_stream_next(stream, err)) > 0)
		for (size_t i = 0; i < stream->count; i++)
			sums[stream->first_row + i] = stored_sums(graph, stream, i);
	return ret;
}

int graph_check_sums(struct graph_decoder *decoder, struct table_reader *stored,
		     struct pebt_error *err)
{
	const struct graph *graph = &decoder->graph;
	struct table_stream *stream = &decoder->stream;
	ARRAY(struct arc_sums) sums = { 0 };
	int ret = open_sums(stream, stored, err);

	if (ret <= 0)
		return ret;
	if (!array_reset(&sums, graph->arcs.count))
		return error_no_memory(err);
	ret = add_up_cycles(graph, stored, (struct use_weights){ 0 }, sums.items, err);
	while (ret >= 0 && (ret = table_stream_next(stream, err)) > 0)
		for (size_t i = 0, row = stream->first_row; i < stream->count && ret > 0;
		     i++, row++)
			if (stored_sums(graph, stream, i).cycles != sums.items[row].cycles)
				ret = column_reject(column_specs[COLUMN_ARC_CYCLES].name, row,
						    "is not the sum of its cycles", err);
	array_free(&sums);
	return ret;
}

int graph_unpack_cycles(const struct graph *graph, struct table_reader *stored, uint16_t *uses,
			struct pebt_error *err)
{
	struct cycle_reader reader;
	int ret = cycle_reader_open(&reader, stored, err);

	if (ret < 0)
		return ret;
	for (size_t row = 0; row < graph->arcs.count; row++) {
		const struct arc arc = graph->arcs.items[row];
		const uint8_t *excess = excess_cycles(&reader, &arc);

		if (!excess)
			memset(uses, 0, arc.count * sizeof(*uses));
		for (size_t i = 0; excess && i < arc.count; i++) {
			unsigned more = UNLIKELY(excess[i] == CYCLES_ESCAPE)
						? long_excess(&reader, &arc)
						: 0;

			uses[i] = (uint16_t)(arc.min_cycles + excess[i] + more);
		}
		uses += arc.count;
	}
	return cycle_reader_finish(&reader, err);
}

/* `counts` is scratch space, which is all zeros on entry and on return. */
static ALWAYS_INLINE void put_bins(struct cycle_reader *reader, const struct arc *arc,
				   const uint8_t *excess, struct use_weights weights, size_t use,
				   uint64_t *counts, struct buffer *bins)
{
	uint8_t seen[CYCLES_ESCAPE + 1];
	size_t distinct = 0;

	for (size_t i = 0; i < arc->count; i++) {
		uint64_t times = times_of(weights, use + i);

		if (UNLIKELY(excess[i] == CYCLES_ESCAPE)) {
			uint64_t cycles = (uint64_t)arc->min_cycles + CYCLES_ESCAPE +
					  long_excess(reader, arc);

			if (times)
				bins_put(bins, cycles, times);
			continue;
		}
		seen[distinct] = excess[i];
		distinct += !counts[excess[i]] & (times > 0);
		counts[excess[i]] = saturating_add(counts[excess[i]], times);
	}
	for (size_t i = 0; i < distinct; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-core.*): `distinct` rises by one at most. */
		bins_put(bins, (uint64_t)arc->min_cycles + seen[i], counts[seen[i]]);
		counts[seen[i]] = 0;
	}
}

/*
 * For an arc with many uses, all of which count, and no escapes. Most have equal cycles, so they go
 * to several counters in turn, lest each increment wait for the last.
 */
static void put_bins_of_many(const struct arc *arc, const uint8_t *excess, struct buffer *bins)
{
	uint32_t counts[4][UINT8_MAX + 1] = { 0 };
	size_t done = 0;

	for (; done + COUNT_OF(counts) <= arc->count; done += COUNT_OF(counts))
#pragma GCC unroll 4
		for (size_t i = 0; i < COUNT_OF(counts); i++)
			counts[i][excess[done + i]]++;
	for (; done < arc->count; done++)
		counts[0][excess[done]]++;
	for (size_t value = 0; value < CYCLES_ESCAPE; value++) {
		uint32_t count =
			counts[0][value] + counts[1][value] + counts[2][value] + counts[3][value];

		if (count)
			bins_put(bins, arc->min_cycles + value, count);
	}
}

int graph_bin_cycles(const struct graph *graph, struct table_reader *stored,
		     struct use_weights weights, struct buffer *bins, u32_array *ends,
		     struct pebt_error *err)
{
	uint64_t counts[CYCLES_ESCAPE] = { 0 };
	struct cycle_reader reader;
	int ret = cycle_reader_open(&reader, stored, err);

	if (ret < 0)
		return ret;
	if (!array_resize(ends, graph->arcs.count))
		return error_no_memory(err);
	for (size_t row = 0, use = 0; row < graph->arcs.count;
	     use += graph->arcs.items[row++].count) {
		const struct arc *arc = &graph->arcs.items[row];
		const uint8_t *excess = excess_cycles(&reader, arc);

		/* The usual case gets a loop of its own. */
		if (excess && !weights.bits && !weights.times && arc->count >= MANY_USES &&
		    !memchr(excess, CYCLES_ESCAPE, arc->count))
			put_bins_of_many(arc, excess, bins);
		else if (excess && !weights.bits && !weights.times)
			put_bins(&reader, arc, excess, (struct use_weights){ 0 }, 0, counts, bins);
		else if (excess)
			put_bins(&reader, arc, excess, weights, use, counts, bins);
		ends->items[row] = (uint32_t)bins->size;
	}
	return bins->failed ? error_no_memory(err) : cycle_reader_finish(&reader, err);
}
