/* SPDX-License-Identifier: MIT */
/* Has the recorder plan a request on a played machine, and then plays what it would open. */
#ifndef TESTS_PLANNING_H
#define TESTS_PLANNING_H

#include "capture/perf/perf_plan.h"
#include "machines.h"

/* The result of the last call of play(). */
extern struct play {
	struct perf_plan plan;
	struct pebt_error err;
	char notes[1024]; /* one after the other */

	/* Over all sampled events but the dummy, and all their CPUs. */
	bool all_give_samples, all_stacks_are_filled, all_precision_is_real;
	bool takes_turns; /* on some CPU, the events do not all fit at once */
	uint32_t sampled_cpus;
} played;

/* They go to `played.notes`. */
extern const struct notes played_notes;

/* With no `events`, it has those that its mode implies. Gives what the planning gives. */
int play(struct played_machine machine, const char *events, struct sampling sampling);

/* Whether it plans, and all that the plan claims then comes true on every CPU. */
bool records(struct played_machine machine, const char *events, struct sampling sampling);

/* Whether the planning fails with that in its message. */
bool refuses(struct played_machine machine, const char *events, struct sampling sampling,
	     const char *why);

/* Of the plan; all zeros past its end. */
struct planned_event event(size_t number);
struct perf_event_attr attr(size_t number);

#endif
