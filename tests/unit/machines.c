/* SPDX-License-Identifier: MIT */
/* Requests that a real kernel takes badly, unless the recorder knows the CPU. */
#include "../support/played/planning.h"
#include "../support/tap.h"
#include "capture/request/model_events.h"

#define ANY PERF_SAMPLE_BRANCH_ANY

static const struct sampling plain = { .frequency = 4000 };
static const struct sampling with_branches = { .frequency = 4000, .branch_filter = ANY };
static const struct sampling with_memory = { .frequency = 4000, .memory = true };

static struct played_machine on_linux(struct played_machine machine, enum played_linux version)
{
	machine.linux_version = version;
	return machine;
}

static struct played_machine unprivileged(struct played_machine machine)
{
	machine.is_unprivileged = true;
	return machine;
}

static void amd_samples_events_that_ibs_cannot_take(void)
{
	CHECK(records(zen_2, "instructions", plain));
	CHECK(records(unprivileged(zen_4), "cycles,branch-misses", plain));
	CHECK(refuses(zen_4, "instructions:p", plain, "cannot be precise"));
}

static void call_chains_need_no_privilege(void)
{
	const struct sampling with_chains = { .frequency = 1000, .call_chains = true };

	CHECK(records(unprivileged(on_linux(skylake, LINUX_7_3)), "cycles,cpu-clock", with_chains));
	CHECK(records(on_linux(skylake, LINUX_7_3), "cycles", with_chains));
	CHECK(!attr(0).exclude_callchain_kernel);
}

static void skylake_uses_pebs_only_for_events_that_have_it(void)
{
	CHECK(records(skylake, "cache-misses", plain));
	CHECK(records(skylake, "LLC-load-misses,instructions,r01c4/cmask=1/", plain));
	CHECK(records(skylake, "r20c4,r04c5", plain) && attr(0).precise_ip && attr(1).precise_ip);
	CHECK(refuses(skylake, "cache-misses:p", plain, "cannot be precise"));
	CHECK(refuses(skylake, "cache-misses", with_memory, "cannot be precise"));
	CHECK(play(skylake, "branches:pp", plain) == 0 && attr(0).precise_ip == 2);
	CHECK(records(ice_lake, "cache-misses", plain) && attr(0).precise_ip == 3);
}

static void a_term_turns_precision_off(void)
{
	CHECK(records(ice_lake, "cycles/precise=0/", plain) && !attr(0).precise_ip);
	CHECK(refuses(ice_lake, "cycles/precise=0/p", plain, "precise=0"));
}

static void alder_lake_samples_loads_and_stores_on_both_core_types(void)
{
	CHECK(records(alder_lake, NULL, with_memory));
	CHECK_EQUAL(played.plan.events.count, 6);
	CHECK(!*played.notes);
}

static void level_3_goes_to_one_event_at_most(void)
{
	CHECK(records(sapphire_rapids, "cycles,branch-misses", plain));
	CHECK(attr(0).precise_ip == 2 && attr(1).precise_ip == 2);
	CHECK(records(sapphire_rapids, "cycles,mem-stores", plain));
	CHECK(records(sapphire_rapids, "cycles,page-faults", plain) && attr(0).precise_ip == 3);
	CHECK(records(sapphire_rapids, "cycles:ppp,branch-misses:ppp", plain));
	CHECK(attr(0).precise_ip == 3 && attr(1).precise_ip == 2);
	CHECK_CONTAINS(played.notes, "branch-misses a precision of only 2");
	CHECK(records(alder_lake, "cycles", plain));
	CHECK(attr(0).precise_ip == 3 && attr(1).precise_ip == 3);
}

static void events_that_would_take_turns_are_refused(void)
{
	const struct sampling counting = { .mode = MODE_COUNT };
	const struct sampling everywhere = { .mode = MODE_COUNT, .target.is_everything = true };

	CHECK(records(skylake, "r1,r2,r3,r4,cycles,instructions", counting));
	CHECK(refuses(skylake, "r1,r2,r3,r4,r5", counting, "none is left for r5"));
	CHECK(refuses(zen_4, "r1,r2,r3,r4,r5,r6,r7", plain, "none is left for r7"));
	CHECK(records(big_little, "r1,r2,r3,r4,r5,r6", everywhere));
	CHECK(refuses(big_little, "r1,r2,r3,r4,r5,r6,r7", everywhere, "too many counters"));
}

static void amd_keeps_its_branch_stacks_and_groups(void)
{
	CHECK(records(zen_4, "cycles", with_branches) && attr(0).branch_sample_type);
	CHECK(records(zen_4, "{cycles,instructions}", with_branches));
	CHECK(refuses(zen_2, "cycles", with_branches, "no branch stacks"));
}

static void precise_cycles_on_amd_are_ibs(void)
{
	CHECK(refuses(zen_4, "cycles:pp", with_branches, "no branch stacks"));
	CHECK(records(zen_4, "cycles:pp", plain) && attr(0).precise_ip == 2);
	CHECK(records(zen_4, "cycles:pp,instructions", with_branches));
	CHECK(!attr(0).branch_sample_type && attr(1).branch_sample_type);
	CHECK(refuses(zen_4, "{cycles:pp,instructions}", plain, "in that group"));
	CHECK(refuses(unprivileged(zen_4), "cycles:pp", plain, "IBS cannot leave out"));
	CHECK(records(unprivileged(on_linux(zen_4, LINUX_7_3)), "cycles:pp", plain));
}

static void ibs_needs_no_terms(void)
{
	CHECK(records(zen_4, "ibs_op//", with_memory) && attr(0).type == 11 && !attr(0).config);
	CHECK(records(zen_4, "ibs_op/period=65536/", plain) && attr(0).sample_period == 65536);
	CHECK(records(zen_4, "ibs_op/cnt_ctl=1/", plain) && attr(0).config == 1 << 19);
	CHECK(records(unprivileged(on_linux(zen_4, LINUX_7_3)), "ibs_op//", plain));
	CHECK(refuses(zen_4, "ibs_op", plain, "there is no event"));
}

static void a_branch_event_has_each_core_types_own_code(void)
{
	CHECK(records(alder_lake, "br_inst_retired.near_taken:pp", with_branches));
	CHECK(attr(0).type == 4 && attr(0).config == 0x20c4);
	CHECK(attr(1).type == 10 && attr(1).config == 0xc0c4);
	CHECK(records(alder_lake, "BR_INST_RETIRED:NEAR_CALL", plain) && attr(1).config == 0xf9c4);
	CHECK(play(alder_lake, "cpu_atom/br_inst_retired.near_return/", plain) == 0);
	CHECK(attr(0).type == 10 && attr(0).config == 0xf7c4 && !*played.notes);
}

static void a_name_of_one_core_type_says_what_it_misses(void)
{
	CHECK_EQUAL(play(alder_lake, "mem-loads-aux", plain), 0);
	CHECK_CONTAINS(played.notes,
		       "cpu_atom has no event mem-loads-aux, so CPUs 4-11 go without");
	if (!pfm_is_available())
		return;
	CHECK_EQUAL(play(alder_lake, "l1d.replacement", plain), 0);
	CHECK_CONTAINS(played.notes, "cpu_atom has no event l1d.replacement");
}

static void arm_claims_no_precision(void)
{
	const struct played_machine arm = on_linux(big_little, LINUX_6_12);

	CHECK(records(arm, "cycles", plain));
	CHECK(refuses(arm, "cycles:pp", plain, "cannot be precise"));
	CHECK(refuses(arm, "cycles", with_memory, "cannot be precise"));
}

static void arm_samples_both_clusters_on_linux_6_1(void)
{
	CHECK(records(big_little, "cycles", plain));
	CHECK_CONTAINS(event(1).name, "armv8_cortex_a76/cycles/");
	CHECK(records(big_little, "{cycles,instructions}", plain));
}

enum need {
	NEEDS_INTEL = 1 << 0,
	NEEDS_LBR = 1 << 1,
	NEEDS_LIBPFM = 1 << 2,
};

/* The requests that docs/capture.md shows, and those of `pebt selftest`. */
static const struct example {
	const char *events;
	struct sampling sampling;
	unsigned needs;
} examples[] = {
	{ .events = "cycles" },
	{ .events = "cpu-clock" },
	{ .events = "r20c4" },
	{ .events = "inst_retired-user-100000" },
	{ .events = "{cycles,instructions}" },
	{ .events = "cycles", .sampling = { .registers = true, .call_chains = true } },
	{ .sampling.mode = MODE_COUNT },
	{ .events = "cycles", .sampling.branch_filter = ANY, .needs = NEEDS_LBR },
	{ .events = "cycles",
	  .sampling.branch_filter = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_USER,
	  .needs = NEEDS_LBR },
	{ .events = "cycles",
	  .sampling.branch_filter = PERF_SAMPLE_BRANCH_CALL_STACK,
	  .needs = NEEDS_INTEL },
	{ .events = "cycles:upp", .needs = NEEDS_INTEL },
	{ .events = "LLC-load-misses", .needs = NEEDS_INTEL },
	{ .events = "mem-loads/ldlat=50/", .sampling.memory = true, .needs = NEEDS_INTEL },
	{ .events = "cpu/event=0xc0,umask=1/u", .needs = NEEDS_INTEL },
	{ .events = "br_inst_retired.near_taken:pp",
	  .sampling.branch_filter = ANY,
	  .needs = NEEDS_INTEL | NEEDS_LIBPFM },
	{ .sampling.memory = true, .needs = NEEDS_INTEL },
	{ .events = "mem-stores/period=20011/upp", .sampling.memory = true, .needs = NEEDS_INTEL },
	{ .events = "mem-loads/ldlat=30/upp", .sampling.memory = true, .needs = NEEDS_INTEL },
};

static void try_examples(struct played_machine machine)
{
	unsigned has = (machine.is_intel ? NEEDS_INTEL : 0U) |
		       (pfm_is_available() ? NEEDS_LIBPFM : 0U) |
		       (machine.pmus[0]->lbr_depth ? NEEDS_LBR : 0U);

	for (size_t i = 0; i < COUNT_OF(examples); i++) {
		struct sampling sampling = examples[i].sampling;

		sampling.frequency = plain.frequency;
		if (!(examples[i].needs & ~has))
			CHECK(records(machine, examples[i].events, sampling));
		else if (examples[i].needs == NEEDS_LBR)
			CHECK(refuses(machine, examples[i].events, sampling, "no branch stacks"));
	}
}

static void the_manuals_examples_work_on_every_machine_that_has_the_hardware(void)
{
	const struct played_machine *const machines[] = { &skylake,    &ice_lake, &sapphire_rapids,
							  &alder_lake, &zen_2,    &zen_4,
							  &big_little };

	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		for (enum played_linux version = LINUX_6_1; version <= LINUX_7_3; version++) {
			try_examples(on_linux(*machines[i], version));
			try_examples(unprivileged(on_linux(*machines[i], version)));
		}
	}
}

int main(void)
{
	static const struct test tests[] = {
		TEST(amd_samples_events_that_ibs_cannot_take),
		TEST(call_chains_need_no_privilege),
		TEST(skylake_uses_pebs_only_for_events_that_have_it),
		TEST(a_term_turns_precision_off),
		TEST(alder_lake_samples_loads_and_stores_on_both_core_types),
		TEST(level_3_goes_to_one_event_at_most),
		TEST(events_that_would_take_turns_are_refused),
		TEST(amd_keeps_its_branch_stacks_and_groups),
		TEST(precise_cycles_on_amd_are_ibs),
		TEST(ibs_needs_no_terms),
		TEST(a_branch_event_has_each_core_types_own_code),
		TEST(a_name_of_one_core_type_says_what_it_misses),
		TEST(arm_claims_no_precision),
		TEST(arm_samples_both_clusters_on_linux_6_1),
		TEST(the_manuals_examples_work_on_every_machine_that_has_the_hardware),
	};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	return RUN_TESTS(tests);
}
