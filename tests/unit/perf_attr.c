/* SPDX-License-Identifier: MIT */
/* Finding an attribute that the kernel takes, against kernels and CPUs that are played here. */
#include "capture/perf_attr.h"

#include <errno.h>

#include "../support/tap.h"
#include "decode/perf_abi.h"

struct kernel {
	unsigned max_precision;
	bool has_lbr, is_old, is_paranoid, lacks_pmu;
};

static const struct event_spec cycles = { "cycles", PERF_TYPE_HARDWARE, 0, 0, -1 };
static struct perf_event_attr attr;
static struct pebt_error err;

/* In the order that Linux checks. */
static int open_event(const struct perf_event_attr *tried, void *context)
{
	const struct kernel *kernel = context;

	if (kernel->is_old && tried->read_format & READ_LOST)
		return EINVAL;
	if (kernel->is_paranoid && !tried->exclude_kernel)
		return EACCES;
	if (kernel->lacks_pmu)
		return ENOENT;
	if (tried->precise_ip > kernel->max_precision ||
	    (tried->branch_sample_type && !kernel->has_lbr))
		return EOPNOTSUPP;
	return 0;
}

static int negotiate(struct event_spec spec, uint32_t pmu, struct kernel kernel)
{
	const struct sampling sampling = { .period = 1000, .branches = true };

	return perf_attr_negotiate(&spec, &sampling, pmu,
				   (struct attr_trial){ open_event, &kernel }, &attr, &err);
}

static void asks_for_precise_samples_with_branch_stacks(void)
{
	CHECK_EQUAL(negotiate(cycles, 0, (struct kernel){ 3, true }), 0);
	CHECK_EQUAL(attr.precise_ip, 3);
	CHECK_EQUAL(attr.branch_sample_type, PERF_SAMPLE_BRANCH_ANY);
	CHECK(attr.sample_type & PERF_SAMPLE_BRANCH_STACK);
	CHECK(attr.inherit && !attr.freq && !attr.exclude_kernel);
}

static void steps_down_to_what_is_allowed(void)
{
	CHECK_EQUAL(negotiate(cycles, 0,
			      (struct kernel){ 1, true, .is_old = true, .is_paranoid = true }),
		    0);
	CHECK_EQUAL(attr.precise_ip, 1);
	CHECK(attr.exclude_kernel && !(attr.read_format & READ_LOST));
}

static void never_weakens_what_was_asked_for(void)
{
	struct event_spec precise = cycles, kernel_only = cycles;

	precise.precision = 2;
	kernel_only.privilege = PEBT_COUNTS_KERNEL;
	CHECK_EQUAL(negotiate(precise, 0, (struct kernel){ 1, true }), -PEBT_EUNSUPPORTED);
	CHECK_EQUAL(negotiate(kernel_only, 0, (struct kernel){ 3, true, .is_paranoid = true }),
		    -PEBT_EUNSUPPORTED);
	CHECK_CONTAINS(err.text, "not allowed");
}

static void names_what_is_missing(void)
{
	CHECK_EQUAL(negotiate(cycles, 0, (struct kernel){ 3, false }), -PEBT_EUNSUPPORTED);
	CHECK_CONTAINS(err.text, "no branch stacks");
	CHECK_EQUAL(negotiate(cycles, 0, (struct kernel){ .lacks_pmu = true }), -PEBT_EUNSUPPORTED);
	CHECK_CONTAINS(err.text, "no PMU");
}

static void aims_at_one_core_type(void)
{
	const struct event_spec raw = { "r20c4", PERF_TYPE_RAW, 0x20c4, 0, -1 };

	CHECK_EQUAL(negotiate(cycles, 8, (struct kernel){ 3, true }), 0);
	CHECK(attr.type == PERF_TYPE_HARDWARE && attr.config == UINT64_C(8) << 32);
	CHECK_EQUAL(negotiate(raw, 8, (struct kernel){ 3, true }), 0);
	CHECK(attr.type == 8 && attr.config == 0x20c4);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(asks_for_precise_samples_with_branch_stacks),
		TEST(steps_down_to_what_is_allowed),
		TEST(never_weakens_what_was_asked_for),
		TEST(names_what_is_missing),
		TEST(aims_at_one_core_type),
	};

	return RUN_TESTS(tests);
}
