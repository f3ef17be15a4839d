/* SPDX-License-Identifier: MIT */
#include "format/integers.h"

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
	DIGIT_BITS = 7,
	MORE_DIGITS = 0x80,
};

struct series {
	uint64_t last, step;
	bool started;
};

struct prediction {
	ARRAY(struct series) series;
	struct lanes lanes;
	uint64_t step_mask;
	uint64_t last;
};

static bool prediction_start(struct prediction *prediction, enum predictor predictor,
			     struct lanes lanes)
{
	bool linear = predictor == PREDICT_LINEAR || predictor == PREDICT_LINEAR_IN_LANE;

	if (predictor < PREDICT_SAME_IN_LANE || !lanes.of_row || !lanes.count)
		lanes = (struct lanes){ .count = 1 };
	*prediction = (struct prediction){ .lanes = lanes, .step_mask = linear ? UINT64_MAX : 0 };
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
	struct prediction prediction;

	if (predictor == PREDICT_NOTHING)
		return true;
	if (!prediction_start(&prediction, predictor, lanes))
		return false;
	for (size_t row = 0; row < count; row++) {
		struct series *series = series_of(&prediction, row);
		uint64_t value = values[row];

		values[row] = zigzag(value - predict(&prediction, series));
		learn(&prediction, series, value);
	}
	array_free(&prediction.series);
	return true;
}

static bool add_predictions(uint64_t *values, size_t count, enum predictor predictor,
			    struct lanes lanes)
{
	struct prediction prediction;

	if (predictor == PREDICT_NOTHING)
		return true;
	if (!prediction_start(&prediction, predictor, lanes))
		return false;
	for (size_t row = 0; row < count; row++) {
		struct series *series = series_of(&prediction, row);

		values[row] = predict(&prediction, series) + unzigzag(values[row]);
		learn(&prediction, series, values[row]);
	}
	array_free(&prediction.series);
	return true;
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

/* Writes the lowest digit of each value, and keeps at the front those that have more. */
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
	size_t longer = 0;

	for (size_t i = 0; i < count; i++)
		longer += plane[i] / MORE_DIGITS;
	return longer;
}

/* The inverse of split_plane(). It runs backwards, so that it too can work in place. */
static void join_plane(uint64_t *values, size_t count, size_t longer, const uint8_t *plane)
{
	if (!longer) {
		for (size_t i = 0; i < count; i++)
			values[i] = plane[i];
		return;
	}
	for (size_t i = count; i-- > 0;) {
		uint64_t more = plane[i] / MORE_DIGITS;

		longer -= more;
		values[i] = (values[longer] << DIGIT_BITS & (0 - more)) | plane[i] % MORE_DIGITS;
	}
}

bool integers_decode(struct cursor *bytes, size_t count, struct lanes lanes, uint64_t *values)
{
	enum predictor predictor = cursor_u8(bytes, "predictor");
	const uint8_t *planes[MAX_PLANES];
	size_t sizes[MAX_PLANES + 1] = { count };
	size_t depth = 0;

	if (predictor >= PREDICTOR_COUNT)
		cursor_reject(bytes, "predictor", "is unknown");
	for (; sizes[depth] && depth < MAX_PLANES; depth++) {
		planes[depth] = cursor_bytes(bytes, sizes[depth], "plane");
		if (!planes[depth])
			return true;
		sizes[depth + 1] = count_longer(planes[depth], sizes[depth]);
	}
	for (size_t i = 0; depth == MAX_PLANES && i < sizes[depth - 1]; i++)
		if (planes[depth - 1][i] > 1)
			cursor_reject(bytes, "number", "has more than 64 bits");
	if (!cursor_ok(bytes))
		return true;
	while (depth-- > 0)
		join_plane(values, sizes[depth], sizes[depth + 1], planes[depth]);
	return add_predictions(values, count, predictor, lanes);
}
