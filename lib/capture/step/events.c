/* SPDX-License-Identifier: MIT */
#include "capture/step/events.h"

#include "capture/step/channel/messages.h"
#include "model/events.h"

/* Traces store these in `config1`, which tells the events apart whatever their names. */
enum {
	ACCESSES_CONFIG = 0x100
};

static const struct {
	const char *name;
	uint32_t privilege;
} costs[COST_COUNT] = {
	[COST_INSTRUCTIONS] = { "instructions", PEBT_COUNTS_USER },
	[COST_CYCLES] = { "modelled-cycles", PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL },
	[COST_SYSTEM_CALLS] = { "system-calls", PEBT_COUNTS_KERNEL },
	[COST_SYSTEM_CALL_BYTES] = { "system-call-bytes", PEBT_COUNTS_KERNEL },
	[COST_L1_MISSES] = { "modelled-l1-misses", PEBT_COUNTS_USER },
	[COST_LLC_MISSES] = { "modelled-llc-misses", PEBT_COUNTS_USER },
	[COST_MISPREDICTS] = { "modelled-mispredicts", PEBT_COUNTS_USER },
};

bool step_keeps_stacks(const struct sampling *sampling)
{
	return sampling->mode != MODE_SAMPLE ||
	       (sampling->branch_filter &&
		!(sampling->event_count && sampling->events->has_no_branches));
}

/* Gives its number. On failure the description's arena has failed. */
static uint32_t add(struct description *description, struct pebt_event event)
{
	struct pebt_event *added = description_add_event(description);

	event.size = sizeof(event);
	event.type = EVENT_TYPE_SOFTWARE;
	event.config = EVENT_DUMMY;
	if (added)
		*added = event;
	description->arena.failed |= !added;
	return (uint32_t)description->events.count - 1;
}

static uint64_t details_of_counts(const struct orders *orders)
{
	return PEBT_BY_THREAD | (orders->keeps_callers ? PEBT_BY_CONTEXT : 0);
}

static void add_branches(struct description *description, const struct sampling *sampling,
			 const struct orders *orders)
{
	struct pebt_event event = {
		.name = sampling->mode == MODE_EXACT ? "instructions" : "taken-branches",
		.period = sampling->mode == MODE_SAMPLE ? orders->settings.period : 1,
		.frequency = orders->settings.frequency,
		.privilege = PEBT_COUNTS_USER,
		.details = sampling->mode == MODE_EXACT ? details_of_counts(orders) : 0
	};

	if (sampling->event_count && *sampling->events->label)
		event.name = arena_string(&description->arena, sampling->events->label);
	if (step_keeps_stacks(sampling)) {
		event.branch_source = sampling->mode == MODE_EXACT     ? PEBT_BRANCHES_COUNTED
				      : sampling->mode == MODE_ORDERED ? PEBT_BRANCHES_TRACE
								       : PEBT_BRANCHES_STACK;
		event.branch_filter =
			BRANCH_FILTER_USER | BRANCH_FILTER_ANY | BRANCH_FILTER_TYPE_SAVE;
		event.details |= sampling->model ? PEBT_MODELS_PREDICTION : 0;
	}
	add(description, event);
}

static void add_costs(struct step_events *events, struct description *description,
		      const struct sampling *sampling, const struct orders *orders,
		      const char *model)
{
	/* An ordered trace counts branches, so its contexts need an event of their own. */
	bool lacks_instructions = sampling->mode == MODE_ORDERED && orders->keeps_callers;

	for (enum cost cost = lacks_instructions ? COST_INSTRUCTIONS : COST_CYCLES;
	     cost < (sampling->model ? COST_COUNT : COST_L1_MISSES); cost++)
		events->of_cost[cost] = add(
			description,
			(struct pebt_event){
				.name = costs[cost].name,
				.config1 = cost,
				.period = 1,
				.privilege = costs[cost].privilege,
				.details = details_of_counts(orders) | (cost ? PEBT_IS_COST : 0),
				.model = cost == COST_CYCLES || cost >= COST_L1_MISSES ? model
										       : NULL });
}

bool step_events_describe(struct step_events *events, struct description *description,
			  const struct sampling *sampling, const struct orders *orders)
{
	struct arena *arena = &description->arena;
	const char *sizes = sampling->model ? model_sizes_text(sampling->model, arena) : NULL;
	const char *model = sizes ? arena_printf(arena, "pebt-" MODEL_VERSION " %s", sizes)
				  : "pebt-" MODEL_VERSION;

	add_branches(description, sampling, orders);
	if (sampling_is_exact(sampling))
		add_costs(events, description, sampling, orders, model);
	if (sampling->model)
		events->of_accesses =
			add(description, (struct pebt_event){ .name = "modelled-miss-samples",
							      .config1 = ACCESSES_CONFIG,
							      .period = MISS_SAMPLE_PERIOD,
							      .privilege = PEBT_COUNTS_USER,
							      .model = model });
	return !arena->failed;
}
