/* SPDX-License-Identifier: MIT */
/* Each compares one sample with what its loop must give, and adds to a score. */
#include "capture/selftest/loops.h"

#include <linux/perf_event.h>

enum {
	PASSING_PERCENT = 95,
	NO_BRANCH = -1,
};

static void count(struct score *score, bool is_right)
{
	score->right += is_right;
	score->all++;
}

static bool is_in_loop(const struct loop_place *loop, uint64_t address)
{
	return address >= loop->start && address < loop->end;
}

void judge_ip(const struct pebt_sample *sample, const struct loop_place *loop, struct score *score)
{
	count(score, is_in_loop(loop, sample->ip));
}

static int place_in_turn(const struct pebt_branch *branch)
{
	for (int i = 0; i < LOOP_BRANCH_COUNT; i++)
		if (branch->from == loop_branches[i].from && branch->to == loop_branches[i].to)
			return i;
	return NO_BRANCH;
}

/* An interrupt, or the return from one. Its other end is in the upper half, or is hidden as 0. */
static bool involves_kernel(const struct pebt_branch *branch)
{
	return (int64_t)branch->from <= 0 || (int64_t)branch->to <= 0;
}

void judge_branches(const struct pebt_sample *sample, const struct loop_place *loop,
		    struct score *score)
{
	uint64_t before = score->all;
	int newer = NO_BRANCH;

	for (uint32_t i = 0; i < sample->branch_count; i++) {
		int place = place_in_turn(&sample->branches[i]);

		if (!involves_kernel(&sample->branches[i]))
			count(score,
			      place != NO_BRANCH && (newer == NO_BRANCH ||
						     (place + 1) % LOOP_BRANCH_COUNT == newer));
		newer = place;
	}
	if (score->all == before && is_in_loop(loop, sample->ip))
		count(score, false);
}

void judge_precise_ip(const struct pebt_sample *sample, const struct loop_place *loop,
		      struct score *score)
{
	count(score, sample->exact && sample->ip == loop->access);
}

static bool is_the_access(const struct pebt_sample *sample, const struct loop_place *loop)
{
	return sample->ip == loop->access && sample->data_address == LOOP_DATA_ADDRESS;
}

void judge_address(const struct pebt_sample *sample, const struct loop_place *loop,
		   struct score *score)
{
	count(score, is_the_access(sample, loop));
}

void judge_load(const struct pebt_sample *sample, const struct loop_place *loop,
		struct score *score)
{
	count(score, is_the_access(sample, loop) && sample->latency &&
			     sample->data_source & PERF_MEM_OP_LOAD);
}

bool score_passes(struct score score)
{
	return score.all && score.right * 100 >= score.all * PASSING_PERCENT;
}
