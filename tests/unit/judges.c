/* SPDX-License-Identifier: MIT */
/* The self-test's judges, on made-up samples with the faults that hardware could have. */
#include "capture/selftest/loops.h"

#include <linux/perf_event.h>
#include <stdio.h>

#include "../support/tap.h"

enum {
	DEPTH = 32
};

#define KERNEL_ADDRESS UINT64_C(0xffffffff81000000)

static struct pebt_branch stack[DEPTH];

static bool passes(sample_judge *judge, enum loop loop, struct pebt_sample sample)
{
	struct score score = { 0 };

	judge(&sample, &loop_places[loop], &score);
	return score_passes(score);
}

/* Each entry is `step` branches older than the one before it. */
static void fill_stack(unsigned step)
{
	for (unsigned i = 0; i < DEPTH; i++) {
		struct loop_branch branch = loop_branches[(DEPTH - i) * step % LOOP_BRANCH_COUNT];

		stack[i] = (struct pebt_branch){ .from = branch.from, .to = branch.to };
	}
}

static bool stack_passes(uint32_t depth)
{
	return passes(judge_branches, LOOP_BRANCHING,
		      (struct pebt_sample){ .ip = loop_places[LOOP_BRANCHING].start,
					    .branches = stack,
					    .branch_count = depth });
}

static void a_true_stack_passes_even_with_an_interrupt_in_it(void)
{
	fill_stack(1);
	CHECK(stack_passes(DEPTH));
	stack[3].from = stack[9].to = KERNEL_ADDRESS;
	stack[DEPTH - 1] = (struct pebt_branch){ 0 };
	CHECK(stack_passes(DEPTH));
}

static void a_stack_that_is_empty_reversed_thinned_or_shifted_fails(void)
{
	CHECK(!stack_passes(0));
	fill_stack(LOOP_BRANCH_COUNT - 1);
	CHECK(!stack_passes(DEPTH));
	fill_stack(2);
	CHECK(!stack_passes(DEPTH));
	fill_stack(1);
	for (unsigned i = 0; i < DEPTH; i++)
		stack[i].from++;
	CHECK(!stack_passes(DEPTH));
}

static void an_ip_must_be_exact_and_without_skid(void)
{
	const struct loop_place *loop = &loop_places[LOOP_STORING];

	CHECK(passes(judge_precise_ip, LOOP_STORING,
		     (struct pebt_sample){ .ip = loop->access, .exact = 1 }));
	CHECK(!passes(judge_precise_ip, LOOP_STORING, (struct pebt_sample){ .ip = loop->access }));
	CHECK(!passes(judge_precise_ip, LOOP_STORING,
		      (struct pebt_sample){ .ip = loop->access + 7, .exact = 1 }));
	CHECK(passes(judge_ip, LOOP_STORING, (struct pebt_sample){ .ip = loop->access + 7 }));
	CHECK(!passes(judge_ip, LOOP_STORING, (struct pebt_sample){ .ip = loop->end }));
}

static void a_load_needs_its_address_latency_and_kind(void)
{
	const struct pebt_sample load = { .ip = loop_places[LOOP_LOADING].access,
					  .data_address = LOOP_DATA_ADDRESS,
					  .latency = 250,
					  .data_source = PERF_MEM_OP_LOAD };
	struct pebt_sample faulty[] = { load, load, load };

	faulty[0].data_address = LOOP_DATA_PAGE;
	faulty[1].latency = 0;
	faulty[2].data_source = PERF_MEM_OP_NA;
	CHECK(passes(judge_load, LOOP_LOADING, load));
	for (size_t i = 0; i < sizeof(faulty) / sizeof(*faulty); i++)
		CHECK(!passes(judge_load, LOOP_LOADING, faulty[i]));
}

static void no_samples_do_not_pass(void)
{
	CHECK(!score_passes((struct score){ 0 }));
}

int main(void)
{
	static const struct test tests[] = {
		TEST(a_true_stack_passes_even_with_an_interrupt_in_it),
		TEST(a_stack_that_is_empty_reversed_thinned_or_shifted_fails),
		TEST(an_ip_must_be_exact_and_without_skid),
		TEST(a_load_needs_its_address_latency_and_kind),
		TEST(no_samples_do_not_pass),
	};

#ifndef __x86_64__
	puts("1..0 # SKIP the known loops are x86-64 code");
	return 0;
#endif
	return RUN_TESTS(tests);
}
