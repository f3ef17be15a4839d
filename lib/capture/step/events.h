/* SPDX-License-Identifier: MIT */
/* The events of a recording by the step source. */
#ifndef CAPTURE_STEP_EVENTS_H
#define CAPTURE_STEP_EVENTS_H

#include "capture/request/sampling.h"
#include "capture/step/costs/work.h"
#include "capture/step/supervisor/orders.h"
#include "model/description.h"

/* Their numbers. The first event has the branches. */
struct step_events {
	uint32_t of_cost[COST_COUNT]; /* 0 for a cost besides instructions that it lacks */
	uint32_t of_accesses;
};

bool step_keeps_stacks(const struct sampling *sampling);

/* Adds them to a description that has none. False when memory runs out. */
bool step_events_describe(struct step_events *events, struct description *description,
			  const struct sampling *sampling, const struct orders *orders);

#endif
