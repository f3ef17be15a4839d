/* SPDX-License-Identifier: MIT */
#include "format/columns/integers.h"

enum predictor {
	PREDICT_NOTHING,
	PREDICT_SAME,
	PREDICT_LINEAR,
	PREDICT_SAME_IN_LANE,
	PREDICT_LINEAR_IN_LANE,
	PREDICTOR_COUNT
};

enum {
	TRIAL_ROWS = 4096,
};

#define EVERY_BYTE UINT64_C(0x0101010101010101)

static bool prediction_start(struct prediction *prediction, enum predictor predictor,
			     struct lanes lanes)
{
	bool linear = predictor == PREDICT_LINEAR || predictor == PREDICT_LINEAR_IN_LANE;

	if (predictor < PREDICT_SAME_IN_LANE || !lanes.of_row || !lanes.count)
		lanes = (struct lanes){ .count = 1 };
	prediction->lanes = lanes;
	prediction->step_mask = linear ? UINT64_MAX : 0;
	prediction->last = 0;
	return array_reset(&prediction->series, lanes.count);
}

static inline struct series *series_of(const struct prediction *prediction, size_t row)
{
	const u64_array *lanes = prediction->lanes.of_row;
	uint64_t lane = lanes && row < lanes->count ? lanes->items[row] : 0;

	return &prediction->series.items[min_u64(lane, prediction->lanes.count - 1)];
}

static inline uint64_t predict(const struct prediction *prediction, const struct series *series)
{
	return series->started ? series->last + series->step : prediction->last;
}

static inline void learn(struct prediction *prediction, struct series *series, uint64_t value)
{
	series->step = series->started ? (value - series->last) & prediction->step_mask : 0;
	series->last = value;
	series->started = true;
	prediction->last = value;
}

static bool subtract_predictions(uint64_t *values, size_t count, enum predictor predictor,
				 struct lanes lanes)
{
	struct prediction started = { 0 }, prediction;

	if (predictor == PREDICT_NOTHING)
		return true;
	if (!prediction_start(&started, predictor, lanes))
		return false;
	prediction = started;
	/* A run of rows in one lane works on a copy of its series, which stays in registers. */
	for (size_t row = 0; row < count;) {
		struct series *lane = series_of(&prediction, row), series = *lane;

		do {
			uint64_t value = values[row];

			values[row] = zigzag(value - predict(&prediction, &series));
			learn(&prediction, &series, value);
		} while (++row < count &&
			 (prediction.lanes.count == 1 || series_of(&prediction, row) == lane));
		*lane = series;
	}
	array_free(&prediction.series);
	return true;
}

static void add_predictions(struct prediction *shared, uint64_t *values, size_t first_row,
			    size_t count)
{
	struct prediction prediction = *shared;

	for (size_t i = 0; i < count; i++) {
		struct series *series = series_of(&prediction, first_row + i);

		values[i] = predict(&prediction, series) + unzigzag(values[i]);
		learn(&prediction, series, values[i]);
	}
	*shared = prediction;
}

/* Picks the predictor that leaves the fewest bits in the first rows. */
static bool choose_predictor(const uint64_t *values, size_t count, struct lanes lanes,
			     enum predictor *best)
{
	enum predictor end = lanes.of_row ? PREDICTOR_COUNT : PREDICT_SAME_IN_LANE;
	size_t rows = min_u64(count, TRIAL_ROWS);
	uint64_t fewest_bits = UINT64_MAX;
	uint64_t trial[TRIAL_ROWS];

	for (enum predictor predictor = PREDICT_NOTHING; predictor < end; predictor++) {
		uint64_t bits = 0;

		memcpy(trial, values, rows * sizeof(*trial));
		if (!subtract_predictions(trial, rows, predictor, lanes))
			return false;
		for (size_t row = 0; row < rows; row++)
			bits += bit_length(trial[row]);
		if (bits < fewest_bits) {
			fewest_bits = bits;
			*best = predictor;
		}
	}
	return true;
}

/*
 * Writes the lowest digit of each value. What remains of longer values moves to the front of
 * `values`, and their number is returned.
 */
static size_t split_plane(uint64_t *values, size_t count, uint8_t *plane)
{
	size_t longer = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t rest = values[i] >> DIGIT_BITS;

		plane[i] = (uint8_t)(values[i] % MORE_DIGITS | (rest ? MORE_DIGITS : 0));
		values[longer] = rest;
		longer += rest != 0;
	}
	return longer;
}

bool integers_encode(uint64_t *values, size_t count, enum integer_kind kind, struct lanes lanes,
		     struct integer_planes *planes)
{
	enum predictor predictor = PREDICT_NOTHING;

	if (kind == INTEGERS_QUANTITIES && !choose_predictor(values, count, lanes, &predictor))
		return false;
	if (!subtract_predictions(values, count, predictor, lanes))
		return false;
	buffer_clear(&planes->bytes);
	buffer_put_le(&planes->bytes, predictor, 1);
	for (planes->count = 0; count;) {
		uint8_t *plane = buffer_extend(&planes->bytes, count);

		if (!plane)
			return false;
		count = split_plane(values, count, plane);
		planes->ends[planes->count++] = planes->bytes.size;
	}
	return !planes->bytes.failed;
}

static size_t count_longer(const uint8_t *plane, size_t count)
{
	size_t longer = 0, done = 0;

	for (; done + sizeof(uint64_t) <= count; done += sizeof(uint64_t))
		longer += (load_le(&plane[done], sizeof(uint64_t)) >> DIGIT_BITS & EVERY_BYTE) *
				  EVERY_BYTE >>
			  56;
	for (; done < count; done++)
		longer += plane[done] / MORE_DIGITS;
	return longer;
}

bool integer_reader_open(struct integer_reader *reader, struct cursor *bytes, size_t count,
			 struct lanes lanes)
{
	enum predictor predictor = cursor_u8(bytes, "predictor");
	const uint8_t *last = NULL;

	if (predictor >= PREDICTOR_COUNT)
		cursor_reject(bytes, "predictor", "is unknown");
	for (size_t depth = 0; depth < MAX_PLANES; depth++) {
		last = reader->planes[depth] = cursor_bytes(bytes, count, "plane");
		if (!last)
			return true;
		if (depth + 1 < MAX_PLANES)
			count = count_longer(last, count);
	}
	for (size_t i = 0; i < count; i++)
		if (last[i] > 1)
			cursor_reject(bytes, "number", "has more than 64 bits");
	reader->next_row = 0;
	reader->predicts = predictor != PREDICT_NOTHING;
	return !reader->predicts || prediction_start(&reader->prediction, predictor, lanes);
}

void integer_reader_take(struct integer_reader *reader, uint64_t *values, size_t count)
{
	uint16_t longer[INTEGER_BLOCK_ROWS];
	size_t left = first_plane_widen(reader->planes[0], count, values, longer);

	reader->planes[0] += count;
	for (unsigned depth = 1; left; depth++) {
		const uint8_t *plane = reader->planes[depth];
		size_t size = left;

		reader->planes[depth] += size;
		left = 0;
		for (size_t i = 0; i < size; i++) {
			values[longer[i]] |= (uint64_t)(plane[i] % MORE_DIGITS)
					     << depth * DIGIT_BITS;
			longer[left] = longer[i];
			left += plane[i] / MORE_DIGITS;
		}
	}
	if (reader->predicts)
		add_predictions(&reader->prediction, values, reader->next_row, count);
	reader->next_row += count;
}

void integer_reader_free(struct integer_reader *reader)
{
	array_free(&reader->prediction.series);
}

size_t integers_find_above(const uint64_t *values, size_t count, uint64_t highest)
{
	size_t row = highest == UINT64_MAX ? count : 0;

	/* Test four at once: most values are far below `highest`, and so is their bitwise OR. */
	for (; row + 4 <= count; row += 4)
		if ((values[row] | values[row + 1] | values[row + 2] | values[row + 3]) > highest)
			break;
	while (row < count && values[row] <= highest)
		row++;
	return row;
}
