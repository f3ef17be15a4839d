/* SPDX-License-Identifier: MIT */
#include "summary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fail.h"

struct checker {
	const struct tables *tables;
	const struct sample *samples;
	size_t sample_count;
	struct cursor summary;
	struct event_totals *events;
};

static uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
	return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static void spread_add(struct spread *spread, uint64_t number)
{
	if (spread->count == 0 || number < spread->least)
		spread->least = number;
	if (number > spread->greatest)
		spread->greatest = number;
	spread->count++;
}

static void expect(struct checker *checker, const char *what, uint64_t actual)
{
	uint64_t stored = cursor_varint(&checker->summary);

	if (stored != actual)
		fail("%s is %" PRIu64 " in the summary, but %" PRIu64 " in the records", what,
		     stored, actual);
}

static uint64_t count_entries(const struct checker *checker)
{
	uint64_t count = 0;

	for (size_t row = 0; row < checker->sample_count; row++)
		count += checker->samples[row].entry_count;
	return count;
}

static uint64_t sum_of_ecnt(const struct sideband *sideband, uint64_t type)
{
	uint64_t sum = 0;

	for (size_t row = 0; row < sideband->rows; row++)
		if (sideband->etyp[row] == type)
			sum = saturating_add(sum, sideband->ecnt[row]);
	return sum;
}

static void check_times(struct checker *checker)
{
	struct spread times = { 0 };

	for (size_t row = 0; row < checker->sample_count; row++)
		if (has_bit(checker->samples[row].context->has, HAS_TIME))
			spread_add(&times, checker->samples[row].numbers[HAS_TIME]);
	expect(checker, "the number of samples with a time", times.count);
	expect(checker, "the least time", times.least);
	expect(checker, "the span of time", times.greatest - times.least);
}

static void add_to_event(struct event_totals *totals, const struct sample *sample)
{
	bool has_repeat_count = has_bit(sample->context->has, HAS_REPEAT_COUNT);
	uint64_t repeat_count = has_repeat_count ? sample->numbers[HAS_REPEAT_COUNT] : 1;
	uint64_t period = sample->numbers[HAS_PERIOD];

	spread_add(&totals->periods, period);
	totals->entries += sample->entry_count;
	totals->weight = saturating_add(totals->weight, saturating_multiply(period, repeat_count));
	totals->samples_with_repeat_count += has_repeat_count;
}

static void check_events(struct checker *checker)
{
	size_t event_count = checker->tables->description.event_count;
	struct event_totals *events = checker->events;
	size_t sampled_events = 0;

	for (size_t row = 0; row < checker->sample_count; row++)
		add_to_event(&events[checker->samples[row].context->event], &checker->samples[row]);
	for (size_t event = 0; event < event_count; event++)
		sampled_events += events[event].periods.count > 0;
	expect(checker, "the number of events with samples", sampled_events);
	for (size_t event = 0; event < event_count; event++) {
		const struct event_totals *totals = &events[event];

		if (totals->periods.count == 0)
			continue;
		expect(checker, "an event's number", event);
		expect(checker, "an event's number of samples", totals->periods.count);
		expect(checker, "an event's number of entries", totals->entries);
		expect(checker, "an event's sum of periods", totals->weight);
		expect(checker, "an event's least period", totals->periods.least);
		expect(checker, "an event's greatest period", totals->periods.greatest);
		expect(checker, "an event's number of samples with a repeat count",
		       totals->samples_with_repeat_count);
	}
}

static int compare_numbers(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Returns how many are left. */
static size_t sort_distinct(uint64_t *numbers, size_t count)
{
	size_t kept = 0;

	qsort(numbers, count, sizeof(*numbers), compare_numbers);
	for (size_t i = 0; i < count; i++)
		if (kept == 0 || numbers[i] != numbers[kept - 1])
			numbers[kept++] = numbers[i];
	return kept;
}

/* @bit is HAS_CPU for the list of CPUs, or HAS_THREAD for that of pids. */
static void check_list(struct checker *checker, const char *what, unsigned bit)
{
	uint64_t *items =
		arena_array(checker->tables->arena, checker->sample_count, sizeof(*items));
	size_t count = 0;

	for (size_t row = 0; row < checker->sample_count; row++) {
		const struct context *context = checker->samples[row].context;

		if (has_bit(context->has, bit))
			items[count++] = bit == HAS_CPU ? context->cpu : context->pid;
	}
	count = sort_distinct(items, count);
	expect(checker, what, count);
	for (size_t i = 0; i < count; i++)
		expect(checker, what, items[i] - (i > 0 ? items[i - 1] : 0));
}

const struct event_totals *summary_check(const struct tables *tables, const struct sample *samples,
					 const struct sideband *sideband)
{
	struct checker checker = {
		.tables = tables,
		.samples = samples,
		.sample_count = tables->rows[TABLE_SAMPLES],
		.summary = columns_open(&tables->columns, "summ"),
		.events = arena_array(tables->arena, tables->description.event_count,
				      sizeof(struct event_totals)),
	};

	if (!bytes_equal(cursor_bytes(&checker.summary, RECORDING_ID_SIZE), tables->description.id))
		fail("the summary has the id of another recording");
	expect(&checker, "the number of samples", checker.sample_count);
	expect(&checker, "the number of branch entries", count_entries(&checker));
	expect(&checker, "the number of side-band records", sideband->rows);
	expect(&checker, "the number of lost records",
	       sum_of_ecnt(sideband, SIDEBAND_LOST_RECORDS));
	expect(&checker, "the number of lost samples",
	       sum_of_ecnt(sideband, SIDEBAND_LOST_SAMPLES));
	check_times(&checker);
	check_events(&checker);
	check_list(&checker, "a number in the list of CPUs", HAS_CPU);
	check_list(&checker, "a number in the list of pids", HAS_THREAD);
	return checker.events;
}
