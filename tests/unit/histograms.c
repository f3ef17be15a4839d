/* SPDX-License-Identifier: MIT */
#include "base/histograms.h"

#include "../support/tap.h"

static struct spread spread_of_group(const struct histograms *histograms, uint32_t group)
{
	sort_list bins = { 0 };
	struct spread spread;

	CHECK(histograms_gather(histograms, group, &bins) && spread_of(&bins, &spread));
	array_free(&bins);
	return spread;
}

static void condensing_bounds_the_log_and_changes_no_figure(void)
{
	const uint64_t rounds = 100000;
	struct histograms histograms = { 0 };
	struct buffer bins = { 0 };
	struct spread spread;

	for (uint64_t value = 100; value > 0; value--)
		bins_put(&bins, value, 1);
	for (uint64_t round = 0; round < 2 * rounds; round++)
		CHECK(histograms_add(&histograms, round % 2 * 2, bins.data, bins.size));
	CHECK(histograms.log.size < rounds * bins.size);
	spread = spread_of_group(&histograms, 2);
	CHECK(spread.count == 100 * rounds && spread.sum == 5050 * rounds);
	CHECK(spread.median == 50 && spread.p90 == 90 && spread.p99 == 99 && spread.max == 100);
	CHECK_EQUAL(spread_of_group(&histograms, 1).count, 0);
	buffer_free(&bins);
	histograms_free(&histograms);
}

int main(void)
{
	static const struct test tests[] = { TEST(
		condensing_bounds_the_log_and_changes_no_figure) };

	return RUN_TESTS(tests);
}
