/* SPDX-License-Identifier: MIT */
/* Counts taken from a chunk's graph alone must equal those from walking every stack. */
#include <pebt/writer.h>

#include "../support/random_records.h"
#include "../support/tap.h"
#include "query/query.h"

enum {
	SAMPLES = 2000
};

/* Seeds that are multiples of 4 give one event and one period, which the short cut needs. */
static uint64_t write_trace(uint64_t seed)
{
	struct generator *generator = generator_create(seed);
	struct description description;
	struct pebt_writer *writer;
	uint64_t entries = 0;

	description_init(&description);
	random_description(generator, &description);
	CHECK_EQUAL(pebt_writer_open(scratch_path(), NULL, &writer, NULL), 0);
	CHECK_EQUAL(pebt_writer_set_recording(writer, description_view(&description), NULL), 0);
	for (int i = 0; i < RANDOM_OBJECTS; i++) {
		const struct pebt_object object = { sizeof(object), &"four"[i] };

		CHECK_EQUAL(pebt_writer_add_object(writer, &object, NULL), i + 1);
	}
	for (int i = 0; i < SAMPLES; i++) {
		const struct pebt_sample *sample = random_sample(generator);

		entries += sample->branch_count;
		CHECK_EQUAL(pebt_writer_add_sample(writer, sample, NULL), 0);
	}
	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	pebt_writer_close(writer);
	description_free(&description);
	arena_free(&generator->arena);
	free(generator);
	return entries;
}

static struct pebt_query *count(bool always_walk)
{
	const char *path = scratch_path();
	struct pebt_query *query;

	CHECK_EQUAL(pebt_query_open(&path, 1, NULL, &query, NULL), 0);
	query_count_branches(query, (struct counting_options){ .with_ranges = true,
							       .with_bins = true,
							       .always_walk = always_walk });
	CHECK_EQUAL(pebt_query_run(query, NULL), 0);
	return query;
}

static void check_same_tally(struct tally a, struct tally b)
{
	CHECK(memcmp(&a, &b, offsetof(struct tally, types)) == 0 && a.types == b.types);
}

static struct spread cycles_of(const struct branch_counts *counts, uint32_t range)
{
	sort_list bins = { 0 };
	struct spread spread;

	CHECK(histograms_gather(&counts->ranges.cycles, range, &bins) && spread_of(&bins, &spread));
	array_free(&bins);
	return spread;
}

static void check_same_ranges(const struct branch_counts *quick, const struct branch_counts *walked)
{
	CHECK(range_table_count(&quick->ranges) > 0);
	CHECK_EQUAL(range_table_count(&quick->ranges), range_table_count(&walked->ranges));
	for (uint32_t i = 0; i < range_table_count(&quick->ranges); i++) {
		const struct tally tally = range_table_range(&quick->ranges, i).tally;
		struct spread a = cycles_of(quick, i), b = cycles_of(walked, i);

		check_same_tally(tally, range_table_range(&walked->ranges, i).tally);
		CHECK(memcmp(&a, &b, sizeof(a)) == 0);
		CHECK(a.count == tally.timed && a.sum == tally.cycles);
	}
}

static void the_short_cut_equals_the_walk(void)
{
	for (uint64_t seed = 4; seed <= 32; seed += 4) {
		uint64_t entries = write_trace(seed);
		struct pebt_query *of_quick = count(false), *of_walked = count(true);
		const struct branch_counts quick = *query_counts(of_quick),
					   walked = *query_counts(of_walked);

		CHECK_EQUAL(branch_table_count(&quick.branches),
			    branch_table_count(&walked.branches));
		for (size_t i = 0; i < branch_table_count(&quick.branches); i++) {
			check_same_tally(branch_table_tally(&quick.branches, i),
					 branch_table_tally(&walked.branches, i));
			entries -= branch_table_tally(&quick.branches, i).count;
		}
		for (int i = 0; i < ARTEFACT_COUNT; i++) {
			CHECK_EQUAL(quick.artefacts[i], walked.artefacts[i]);
			entries -= quick.artefacts[i];
		}
		CHECK_EQUAL(entries, 0);
		check_same_ranges(&quick, &walked);
		pebt_query_close(of_quick);
		pebt_query_close(of_walked);
	}
}

/* Each member in turn grows until it outgrows its bits, and then until it saturates. */
static void a_packed_tally_keeps_the_sums_of_a_plain_one(void)
{
	for (unsigned member = 0; member < 3; member++) {
		struct packed_tally packed = { 0 };
		struct tally plain = { 0 };
		wide_tallies wide = { 0 };

		for (unsigned step = 0; step < 3 * 64; step++) {
			uint64_t sizes[] = { 1, 1, 1 };
			struct tally more;

			sizes[member] = UINT64_C(1) << step / 3;
			more = tally_of(sizes[0], sizes[1],
					step % 3 | (uint64_t)(15 - step % 16)
							   << PEBT_BRANCH_TYPE_SHIFT,
					step % 5 ? sizes[2] : 0);
			tally_add(&plain, &more);
			CHECK(packed_tally_add(&packed, &wide, &more));
			check_same_tally(unpack_tally(packed, &wide), plain);
			CHECK(step > 20 || !wide.count);
		}
		CHECK_EQUAL(wide.count, 1);
		array_free(&wide);
	}
}

int main(void)
{
	static const struct test tests[] = { TEST(the_short_cut_equals_the_walk),
					     TEST(a_packed_tally_keeps_the_sums_of_a_plain_one) };

	return RUN_TESTS(tests);
}
