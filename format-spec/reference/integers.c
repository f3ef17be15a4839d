/* SPDX-License-Identifier: MIT */
#include "integers.h"

#include <inttypes.h>

#include "fail.h"

enum predictor {
	PLAIN,
	DELTA,
	LINEAR,
	DELTA_WITH_LANES,
	LINEAR_WITH_LANES
};
enum {
	LAST_LANE = 1 << 18
};

struct lane {
	bool has_had_row;
	uint64_t last;
	uint64_t step;
};

static void read_planes(struct cursor *column, struct table table, uint64_t *residuals)
{
	struct arena scratch = { NULL };
	size_t *unfinished = arena_array(&scratch, table.rows, sizeof(*unfinished));
	size_t count = table.rows;

	for (size_t row = 0; row < count; row++)
		unfinished[row] = row;
	for (unsigned plane = 0; count > 0; plane++) {
		size_t kept = 0;

		for (size_t i = 0; i < count; i++)
			if (cursor_varint_byte(column, plane, &residuals[unfinished[i]]))
				unfinished[kept++] = unfinished[i];
		count = kept;
	}
	arena_clear(&scratch);
}

static size_t lane_of(const uint64_t *lanes, size_t row)
{
	if (!lanes)
		return 0;
	return lanes[row] > LAST_LANE ? LAST_LANE : (size_t)lanes[row];
}

static size_t count_lanes(const uint64_t *lanes, size_t rows)
{
	size_t highest = 0;

	for (size_t row = 0; row < rows; row++)
		if (lane_of(lanes, row) > highest)
			highest = lane_of(lanes, row);
	return highest + 1;
}

/* Turns residuals into values, in place. */
static void add_predictions(uint64_t *numbers, size_t rows, const uint64_t *lanes, bool linear)
{
	struct arena scratch = { NULL };
	struct lane *states = arena_array(&scratch, count_lanes(lanes, rows), sizeof(*states));
	uint64_t previous = 0;

	for (size_t row = 0; row < rows; row++) {
		struct lane *lane = &states[lane_of(lanes, row)];
		uint64_t prediction = lane->has_had_row ? lane->last + lane->step : previous;
		uint64_t value = prediction + unzigzag(numbers[row]);

		lane->step = linear && lane->has_had_row ? value - lane->last : 0;
		lane->has_had_row = true;
		lane->last = previous = numbers[row] = value;
	}
	arena_clear(&scratch);
}

const uint64_t *integers(struct table table, const char *name, const uint64_t *lanes)
{
	struct cursor column = columns_open(table.columns, name);
	uint64_t *numbers = arena_array(table.columns->arena, table.rows, sizeof(*numbers));

	if (cursor_left(&column) == 0)
		return numbers;

	uint8_t predictor = cursor_u8(&column);
	bool linear = predictor == LINEAR || predictor == LINEAR_WITH_LANES;
	bool with_lanes = predictor == DELTA_WITH_LANES || predictor == LINEAR_WITH_LANES;

	if (predictor > LINEAR_WITH_LANES)
		cursor_fail(&column, "unknown predictor");
	read_planes(&column, table, numbers);
	cursor_expect_end(&column);
	if (predictor != PLAIN)
		add_predictions(numbers, table.rows, with_lanes ? lanes : NULL, linear);
	return numbers;
}

static void check_below(const char *name, uint64_t value, uint64_t limit)
{
	if (value >= limit)
		fail("%s gives %" PRIu64 ", which is not below %" PRIu64, name, value, limit);
}

const uint64_t *integers_below(struct table table, const char *name, const uint64_t *lanes,
			       uint64_t limit)
{
	const uint64_t *numbers = integers(table, name, lanes);

	for (size_t row = 0; row < table.rows; row++)
		check_below(name, numbers[row], limit);
	return numbers;
}

const uint64_t *integers_32(struct table table, const char *name, const uint64_t *lanes)
{
	return integers_below(table, name, lanes, POWER_OF_2(32));
}

size_t checked_index(const char *name, uint64_t value, size_t limit)
{
	check_below(name, value, limit);
	return (size_t)value;
}
