/* SPDX-License-Identifier: MIT */
/* What a recording says at its end. The counters' totals are made up; the machines are played. */
#include "../support/played/planning.h"
#include "../support/tap.h"
#include "capture/perf/perf_totals.h"
#include "format/write/writer.h"
#include "model/events.h"

enum {
	MS = 1000000,
	ALDER_LAKE_CPUS = 12,
	FIRST_E_CORE = 4,
};

static const char *diagnosis_of(struct pebt_event described, struct event_outcome outcome)
{
	*played.notes = '\0';
	described.name = "the event";
	diagnose_event(&described, outcome, &played_notes);
	return played.notes;
}

static void an_event_that_counted_and_gave_no_samples_gets_a_cause(void)
{
	const struct pebt_event precise = { .frequency = 4000, .precision = 2 },
				plain = { .period = 1000 };
	const struct event_outcome long_run = { .count = 1000000,
						.running_ns = (uint64_t)100 * MS };

	CHECK_CONTAINS(diagnosis_of(precise, long_run),
		       "counted 1000000 and gave no samples: PEBS");
	CHECK_CONTAINS(diagnosis_of(plain, long_run), "interrupt does not arrive");
	CHECK_CONTAINS(diagnosis_of(plain, (struct event_outcome){ .count = 999 }), "is too long");
}

static void silence_with_a_good_reason_is_not_remarked_on(void)
{
	const struct pebt_event precise = { .frequency = 4000, .precision = 2 },
				plain = { .period = 1000 };

	CHECK(!*diagnosis_of(precise, (struct event_outcome){ .count = 5000, .running_ns = MS }));
	CHECK(!*diagnosis_of(plain,
			     (struct event_outcome){ .count = 999, .samples_elsewhere = 1 }));
	CHECK(!*diagnosis_of(plain, (struct event_outcome){ .count = 99000, .lost = 99 }));
	CHECK(!*diagnosis_of((struct pebt_event){ 0 }, (struct event_outcome){ .count = 99000 }));
}

static void stacks_that_are_all_empty_get_a_cause(void)
{
	const struct pebt_event stacked = { .period = 1000,
					    .branch_source = PEBT_BRANCHES_STACK,
					    .branch_filter = BRANCH_FILTER_ANY };

	CHECK_CONTAINS(diagnosis_of(stacked, (struct event_outcome){ .samples = 50 }),
		       "all 50 branch stacks of the event are empty: a hypervisor");
	CHECK(!*diagnosis_of(stacked, (struct event_outcome){ .samples = 50, .branches = 1 }));
}

/* A thread ran for 100 ms, and its counters ran for these times on a P-core and on an E-core. */
static struct pebt_event count_on_alder_lake(const char *events, uint64_t p_core_ms,
					     uint64_t e_core_ms)
{
	const struct pmus hybrid = { .core_count = 2 };
	const struct sampling counting = { .pmus = &hybrid, .mode = MODE_COUNT };
	struct perf_counters set = { .plan = &played.plan, .pid = 1, .cpu_limit = ALDER_LAKE_CPUS };
	struct pebt_writer *writer;
	struct perf_stream stream;
	struct pebt_event first;
	struct ingest ingest;

	CHECK_EQUAL(play(alder_lake, events, counting), 0);
	played.plan.sampling = &counting;
	CHECK_EQUAL(pebt_writer_open(scratch_path(), NULL, &writer, NULL), 0);
	ingest_init(&ingest, writer, &played_notes);
	CHECK_EQUAL(perf_stream_init(&stream, "", &ingest, NULL), 0);
	CHECK(array_reset(&set.totals, ALDER_LAKE_CPUS * played.plan.events.count));
	for (size_t i = 0; i < played.plan.events.count; i++) {
		uint32_t cpu = event(i).cpus.items[0];

		CHECK(description_add_event(&ingest.description));
		*perf_counters_total(&set, i, cpu) = (struct counter_total){
			.enabled = (uint64_t)100 * MS,
			.running = (cpu < FIRST_E_CORE ? p_core_ms : e_core_ms) * MS
		};
	}
	CHECK_EQUAL(perf_totals_ingest(&set, 0, &stream, NULL), 0);
	first = *ingest.description.events.items[0];
	played.plan.sampling = NULL;
	perf_counters_free(&set);
	perf_stream_free(&stream);
	ingest_free(&ingest);
	pebt_writer_close(writer);
	return first;
}

static void moving_between_core_types_is_not_taking_turns(void)
{
	CHECK_EQUAL(count_on_alder_lake("cycles", 70, 30).time_running, 100 * MS);
	CHECK(!*played.notes);
	CHECK_EQUAL(count_on_alder_lake("cpu_core/cycles/", 70, 0).time_enabled, 0);
	CHECK(!*played.notes);
	CHECK_EQUAL(count_on_alder_lake("cycles", 35, 30).time_running, 65 * MS);
	CHECK_CONTAINS(played.notes, "had a counter for only 65% of the time");
}

int main(void)
{
	static const struct test tests[] = {
		TEST(an_event_that_counted_and_gave_no_samples_gets_a_cause),
		TEST(silence_with_a_good_reason_is_not_remarked_on),
		TEST(stacks_that_are_all_empty_get_a_cause),
		TEST(moving_between_core_types_is_not_taking_turns),
	};

	return RUN_TESTS(tests);
}
