/* SPDX-License-Identifier: MIT */
#include "sums.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fail.h"

struct checker {
	const struct tables *tables;
	const struct sample *samples;
	size_t sample_count;
	const struct event_totals *events;
};

struct ip_sum {
	uint64_t kind; /* as in qknd */
	struct address ip;
	uint64_t count, weight;
};

static bool is_plainly_weighted(const struct event_totals *event)
{
	return event->periods.least > 0 && event->periods.greatest < POWER_OF_2(40) &&
	       event->samples_with_repeat_count == 0;
}

static uint64_t period_above_least(const struct checker *checker, const struct sample *sample)
{
	return sample->numbers[HAS_PERIOD] - checker->events[sample->context->event].periods.least;
}

static bool may_have_arc_weights(const struct checker *checker)
{
	size_t event_count = checker->tables->description.event_count;
	uint64_t entries = 0;

	for (size_t event = 0; event < event_count; event++)
		entries += checker->events[event].entries;
	for (size_t event = 0; event < event_count; event++)
		if (checker->events[event].entries == entries &&
		    is_plainly_weighted(&checker->events[event]))
			return true;
	return false;
}

static void check_arc_weights(const struct checker *checker)
{
	struct cursor column = columns_open(&checker->tables->columns, "awgt");

	/* As in acyc, no bytes means "not given" rather than "all 0". */
	if (cursor_left(&column) == 0)
		return;
	if (!may_have_arc_weights(checker))
		fail("awgt has bytes, but no plainly weighted event has all the entries");

	struct table arcs = table_of(checker->tables, TABLE_ARCS);
	const uint64_t *awgt = integers(arcs, "awgt", NULL);
	uint64_t *sums = arena_array(checker->tables->arena, arcs.rows, sizeof(*sums));

	for (size_t row = 0; row < checker->sample_count; row++) {
		const struct sample *sample = &checker->samples[row];

		for (size_t i = 0; i < sample->entry_count; i++)
			sums[sample->entries[i].arc_row] += period_above_least(checker, sample);
	}
	for (size_t row = 0; row < arcs.rows; row++)
		if (awgt[row] != sums[row])
			fail("awgt of arc %zu disagrees with the periods of its uses", row);
}

static struct ip_sum sum_of_sample(const struct checker *checker, const struct sample *sample)
{
	size_t event = sample->context->event;

	if (!has_bit(sample->context->has, HAS_IP))
		fail("the chunk has sums of IPs, but a sample has no IP");
	if (!is_plainly_weighted(&checker->events[event]))
		fail("the chunk has sums of IPs, but event %zu is not plainly weighted", event);
	return (struct ip_sum){
		.kind = event * 2 + sample->mode % 2,
		.ip = sample->ip,
		.count = 1,
		.weight = period_above_least(checker, sample),
	};
}

static int compare_ip_sums(const void *left, const void *right)
{
	const struct ip_sum *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->ip.slot != b->ip.slot)
		return a->ip.slot < b->ip.slot ? -1 : 1;
	return (a->ip.displacement > b->ip.displacement) -
	       (a->ip.displacement < b->ip.displacement);
}

/* Returns how many are left. */
static size_t sort_and_merge(struct ip_sum *sums, size_t count)
{
	size_t kept = 0;

	qsort(sums, count, sizeof(*sums), compare_ip_sums);
	for (size_t i = 0; i < count; i++) {
		if (kept > 0 && compare_ip_sums(&sums[kept - 1], &sums[i]) == 0) {
			sums[kept - 1].count += sums[i].count;
			sums[kept - 1].weight += sums[i].weight;
		} else {
			sums[kept++] = sums[i];
		}
	}
	return kept;
}

static size_t read_qrow(const struct checker *checker)
{
	struct cursor column = columns_open(&checker->tables->columns, "qrow");

	if (cursor_left(&column) == 0)
		return 0;

	size_t rows = cursor_count(&column, checker->sample_count);

	cursor_expect_end(&column);
	return rows;
}

static void expect(const char *name, size_t row, uint64_t stored, uint64_t actual)
{
	if (stored != actual)
		fail("%s of row %zu is %" PRIu64 ", but the samples give %" PRIu64, name, row,
		     stored, actual);
}

/* Only one table fits the samples, so to equal it is also to be in order and in range. */
static void expect_rows(struct table table, const struct ip_sum *sums)
{
	const uint64_t *qknd = integers(table, "qknd", NULL);
	const uint64_t *qslt = integers(table, "qslt", NULL);
	const uint64_t *qstp = integers(table, "qstp", NULL);
	const uint64_t *qcnt = integers(table, "qcnt", NULL);
	const uint64_t *qwgt = integers(table, "qwgt", NULL);

	for (size_t row = 0; row < table.rows; row++) {
		/* Unlike nfst, qstp does not start afresh with each slot. */
		uint64_t before = row > 0 ? sums[row - 1].ip.displacement : 0;

		expect("qknd", row, qknd[row], sums[row].kind);
		expect("qslt", row, qslt[row], sums[row].ip.slot);
		expect("qstp", row, qstp[row], sums[row].ip.displacement - before);
		expect("qcnt", row, qcnt[row], sums[row].count - 1);
		expect("qwgt", row, qwgt[row], sums[row].weight);
	}
}

static void check_ip_sums(const struct checker *checker)
{
	struct table table = { &checker->tables->columns, read_qrow(checker) };

	if (table.rows == 0)
		return;

	struct ip_sum *sums =
		arena_array(checker->tables->arena, checker->sample_count, sizeof(*sums));

	for (size_t row = 0; row < checker->sample_count; row++)
		sums[row] = sum_of_sample(checker, &checker->samples[row]);

	size_t count = sort_and_merge(sums, checker->sample_count);

	if (table.rows != count)
		fail("qrow is %zu, but the samples give %zu", table.rows, count);
	expect_rows(table, sums);
}

void sums_check(const struct tables *tables, const struct sample *samples,
		const struct event_totals *events)
{
	struct checker checker = {
		.tables = tables,
		.samples = samples,
		.sample_count = tables->rows[TABLE_SAMPLES],
		.events = events,
	};

	check_arc_weights(&checker);
	check_ip_sums(&checker);
}
