/* SPDX-License-Identifier: MIT */
/* The attributes that a request turns into, on CPUs and kernels of several generations. */
#include <errno.h>

#include "../support/played/planning.h"
#include "../support/tap.h"
#include "capture/request/model_events.h"
#include "decode/perf_abi.h"

/* What leaves PEBS free to gather records in batches. */
#define BATCHED_FIELDS                                                                             \
	(SAMPLE_IP | SAMPLE_TID | SAMPLE_ADDR | SAMPLE_CPU | SAMPLE_IDENTIFIER | SAMPLE_DATA_SRC | \
	 SAMPLE_TRANSACTION | SAMPLE_PERIOD | SAMPLE_WEIGHT_STRUCT | SAMPLE_REGS_INTR |            \
	 SAMPLE_TIME | SAMPLE_BRANCH_STACK)

static const struct sampling plain = { .period = 100003 };
static const struct sampling with_branches = { .period = 100003,
					       .branch_filter = PERF_SAMPLE_BRANCH_ANY };
static const struct sampling with_memory = { .period = 100003, .memory = true };

static void asks_for_batched_precise_samples_with_branch_stacks(void)
{
	CHECK_EQUAL(play(skylake, "cycles", with_branches), 0);
	CHECK_EQUAL(played.plan.events.count, 1);
	CHECK(attr(0).precise_ip == 3 && attr(0).branch_sample_type == PERF_SAMPLE_BRANCH_ANY);
	CHECK(attr(0).sample_type & SAMPLE_BRANCH_STACK &&
	      !(attr(0).sample_type & ~(uint64_t)BATCHED_FIELDS));
	CHECK(attr(0).watermark && !attr(0).freq && !attr(0).use_clockid);
	CHECK(attr(0).inherit && attr(0).mmap2 && !attr(0).exclude_kernel);
}

/* Linux 5.11 knows neither the split weight, nor build-ids in mappings, nor totals of losses. */
static int try_on_linux_5_11(const struct perf_event_attr *attr, void *context)
{
	(void)context;
	return attr->sample_type & SAMPLE_WEIGHT_STRUCT || attr->read_format & READ_LOST ? EINVAL
											 : 0;
}

static void leaves_out_what_an_old_kernel_does_not_know(void)
{
	const struct attr_request request = { .sampling = &with_memory,
					      .spec.name = "page-faults",
					      .encoding.type = PERF_TYPE_SOFTWARE,
					      .is_sampled = true };
	struct perf_event_attr found;
	int refusal;

	CHECK_EQUAL(perf_attr_negotiate(&request, (struct attr_trial){ .run = try_on_linux_5_11 },
					&found, &refusal, NULL),
		    0);
	CHECK(found.sample_type & SAMPLE_WEIGHT && !(found.read_format & READ_LOST));
}

static void steps_down_and_says_what_it_got(void)
{
	struct played_machine machine = nehalem;

	machine.is_unprivileged = true;
	CHECK_EQUAL(play(machine, "cycles:ppp", with_branches), 0);
	CHECK(attr(0).precise_ip == 2 && attr(0).exclude_kernel);
	CHECK_CONTAINS(event(0).name, "cycles:upp");
	CHECK(refuses(machine, "cycles:k", plain, "not allowed"));
	CHECK_EQUAL(play(skylake, "r412e", plain), 0);
	CHECK_EQUAL(attr(0).precise_ip, 0);
}

static void reads_every_way_to_name_an_event(void)
{
	CHECK_EQUAL(play(skylake,
			 "cpu/event=0xc0,umask=1,inv,cmask=16,period=2000003,name=mine/u, "
			 "LLC-load-misses:k,branches-user-100000,r00c4-all-0x20-5000",
			 plain),
		    0);
	CHECK(attr(0).type == PERF_TYPE_RAW && attr(0).config == 0x108001c0 &&
	      attr(0).sample_period == 2000003);
	CHECK_CONTAINS(event(0).name, "mine:u");
	CHECK(attr(1).type == PERF_TYPE_HW_CACHE && attr(1).config == 0x10002 &&
	      attr(1).exclude_user);
	CHECK(attr(2).config == 4 && attr(2).sample_period == 100000 && attr(2).exclude_kernel);
	CHECK(attr(3).config == 0x20c4 && attr(3).sample_period == 5000 && !attr(3).exclude_kernel);
}

static void knows_the_names_of_libpfm(void)
{
	if (!pfm_is_available()) {
		CHECK(refuses(skylake, "br_inst_retired.near_taken", plain, "without libpfm4"));
		return;
	}
	CHECK_EQUAL(play(skylake,
			 "br_inst_retired.near_taken:pp,INST_RETIRED:ANY_P:c=2:u,"
			 "inst_retired-user-100000",
			 plain),
		    0);
	CHECK(attr(0).type == PERF_TYPE_RAW && (attr(0).config & 0xffff) == 0x20c4 &&
	      attr(0).precise_ip == 2);
	CHECK((attr(1).config & 0xff00ffff) == 0x020000c0 && attr(1).exclude_kernel);
	CHECK((attr(2).config & 0xffff) == 0x00c0 && attr(2).sample_period == 100000);
	CHECK(refuses(skylake, "br_inst_retired.near_takn", plain,
		      "nearest: br_inst_retired.near_taken"));
}

static void refuses_a_wrong_request_with_its_cause(void)
{
	CHECK(refuses(skylake, "mem-lods", plain, "nearest: mem-loads"));
	CHECK(refuses(skylake, "cycles,cpu-cycles", plain, "duplicate"));
	CHECK(refuses(skylake, "r01cd,cpu/event=0xcd,umask=1/", plain, "duplicate"));
	CHECK(refuses(skylake, "{r1,r2,r3,r4,r5}", plain,
		      "too many counters: none is left for r5"));
	CHECK(refuses(skylake, "r1,r2,{r3,r4},r5", plain,
		      "too many counters: none is left for r5"));
	CHECK(refuses(skylake, "cycles/period=0x1000000000000/", plain, "counter of 48 bits"));
	CHECK(refuses(nehalem, "cycles/period=5/", plain, "a period of 5"));
	CHECK(refuses(skylake, "r412e:p", plain, "cannot be precise"));
	CHECK(refuses(skylake, "{cycles,branches/branch_type=any/}", plain,
		      "can have no branches"));
	CHECK(refuses(skylake, "cpu/umask=256/", plain, "does not fit"));
	CHECK(refuses(skylake, "cpu/nothing=1/", plain, "no event or term 'nothing'"));
	CHECK(refuses(skylake, "{cycles", plain, "closing brace"));
	CHECK(refuses(skylake, "aperf", plain, "cannot be sampled"));
	CHECK(refuses(nehalem, "cycles", (struct sampling){ .period = 100, .depth = 32 },
		      "only 16 entries"));
	CHECK(refuses(no_pmu, "cycles", plain, "no PMU"));
	CHECK(refuses(no_pmu, "cpu-clock", with_branches, "no branch stacks"));
}

static void a_group_is_read_with_the_samples_of_its_first_event(void)
{
	struct played_machine recent = skylake;

	recent.linux_version = LINUX_6_12;
	CHECK_EQUAL(play(recent, "{cycles:u,instructions,msr/aperf/}", with_branches), 0);
	CHECK(attr(0).sample_type & SAMPLE_READ && attr(0).read_format & READ_GROUP &&
	      attr(0).inherit);
	CHECK(!attr(1).sample_period && !attr(1).branch_sample_type && !attr(1).precise_ip);
	CHECK(attr(1).exclude_kernel && !attr(1).disabled && event(1).leader == 0);
	CHECK(attr(2).config == 1 && !attr(2).exclude_kernel && event(2).leader == 0);
	CHECK_EQUAL(play(nehalem, "{cycles,instructions}", plain), 0);
	CHECK(!attr(0).inherit && !attr(1).inherit && attr(0).precise_ip == 2);
	CHECK(attr(2).config == PERF_COUNT_SW_DUMMY && attr(2).inherit && attr(2).task);
}

static void branch_filters_are_the_kernels(void)
{
	struct sampling sampling = plain;

	CHECK_EQUAL(branch_filter_parse("stack,u", &sampling.branch_filter, NULL), 0);
	CHECK_EQUAL(play(skylake, "cycles,page-faults", sampling), 0);
	CHECK_EQUAL(attr(0).branch_sample_type, 1 << 11 | 1);
	CHECK_EQUAL(attr(1).branch_sample_type, 0);
	CHECK_EQUAL(play(skylake, "branches/branch_type=cond/", sampling), 0);
	CHECK_EQUAL(attr(0).branch_sample_type, 1 << 10);
	CHECK(refuses(skylake, "cycles,branches/branch_type=cond/", sampling, "one branch filter"));
	CHECK(branch_filter_parse("cond", &sampling.branch_filter, NULL) < 0);
}

static void memory_events_are_each_generations_own(void)
{
	CHECK_EQUAL(play(nehalem, NULL, with_memory), 0);
	CHECK(played.plan.events.count == 1 && attr(0).config == 0x100b && attr(0).config1 == 50);
	CHECK(attr(0).mmap_data);
	CHECK_EQUAL(play(skylake, NULL, with_memory), 0);
	CHECK(attr(0).config == 0x01cd && attr(1).config == 0x82d0 && attr(1).precise_ip);
	CHECK(attr(0).sample_type & SAMPLE_WEIGHT_STRUCT && !(attr(0).sample_type & SAMPLE_WEIGHT));
	CHECK(attr(0).sample_type & SAMPLE_ADDR && attr(0).sample_type & SAMPLE_DATA_SRC);
	CHECK_EQUAL(play(sapphire_rapids, NULL, with_memory), 0);
	CHECK(attr(0).config == 0x8203 && !attr(0).sample_period && attr(0).disabled);
	CHECK(attr(1).config == 0x01cd && attr(1).sample_period && !attr(1).disabled &&
	      !event(1).leader);
	CHECK(attr(2).config == 0x02cd && event(2).leader == 2);
	CHECK(refuses(no_pmu, NULL, with_memory, "no PMU that counts mem-loads"));
}

static void bts_is_a_branch_count_with_a_period_of_one(void)
{
	const struct sampling bts = { .mode = MODE_BTS };

	CHECK_EQUAL(play(skylake, NULL, bts), 0);
	CHECK(attr(0).type == 0 && attr(0).config == 4 && attr(0).sample_period == 1 &&
	      !attr(0).freq);
	CHECK(attr(0).exclude_kernel && !attr(0).precise_ip && !attr(0).branch_sample_type);
	CHECK(attr(0).sample_type & SAMPLE_IP && attr(0).sample_type & SAMPLE_ADDR);
	CHECK(refuses(sapphire_rapids, NULL, bts, "no BTS"));
}

static void a_hybrid_cpu_gets_an_event_for_each_core_type(void)
{
	CHECK_EQUAL(
		play(alder_lake, "cycles,r20c4,cpu_atom/instructions/,cpu-clock", with_branches),
		0);
	CHECK(attr(0).type == 0 && attr(0).config == UINT64_C(4) << 32 && event(0).cpus.count == 4);
	CHECK(attr(1).type == 0 && attr(1).config == UINT64_C(10) << 32 &&
	      event(1).cpus.count == 8);
	CHECK_CONTAINS(event(0).name, "cpu_core/cycles/pp");
	CHECK_CONTAINS(event(1).name, "cpu_atom/cycles/pp");
	CHECK(attr(2).type == 4 && attr(3).type == 10 && attr(3).config == 0x20c4);
	CHECK_EQUAL(attr(4).config, UINT64_C(10) << 32 | 1);
	CHECK(attr(5).type == PERF_TYPE_SOFTWARE && !event(5).core_type);
	CHECK(attr(6).config == PERF_COUNT_SW_DUMMY && attr(6).mmap2);
	CHECK_EQUAL(play(alder_lake, NULL, with_memory), 0);
	CHECK(attr(0).config == 0x8203 && attr(1).config == 0x01cd && attr(3).config == 0x02cd);
	CHECK(attr(2).type == 10 && attr(2).config == 0x05d0 && attr(4).config == 0x06d0);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(asks_for_batched_precise_samples_with_branch_stacks),
		TEST(leaves_out_what_an_old_kernel_does_not_know),
		TEST(steps_down_and_says_what_it_got),
		TEST(reads_every_way_to_name_an_event),
		TEST(knows_the_names_of_libpfm),
		TEST(refuses_a_wrong_request_with_its_cause),
		TEST(a_group_is_read_with_the_samples_of_its_first_event),
		TEST(branch_filters_are_the_kernels),
		TEST(memory_events_are_each_generations_own),
		TEST(bts_is_a_branch_count_with_a_period_of_one),
		TEST(a_hybrid_cpu_gets_an_event_for_each_core_type),
	};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	return RUN_TESTS(tests);
}
