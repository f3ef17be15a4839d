/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/route_plan.h"

#include "capture/step/translator/probes.h"

enum {
	MOST_INSTRUCTIONS = 500,
	MOST_INLINED_INSTRUCTIONS = 80,
};

/* The shares of runs that it takes to copy a fragment into a route, to guess, and to inline. */
#define SHARE_TO_JOIN 0.3
#define SHARE_TO_GUESS 0.45
#define SHARE_TO_INLINE 0.75
#define NEGLIGIBLE_SHARE 0.05

/* Some runs of a fragment that leave it by one point. */
struct outflow {
	uint64_t count;
	uint64_t usual_count; /* of those with the commonest target */
	uint32_t usual;
};

static bool was_guessed(const struct opening *at, uint32_t target)
{
	for (size_t i = 0; i < at->guesses; i++)
		if (at->guessed[i] == target)
			return true;
	return false;
}

/* By the points from `first` to before `end`. */
static struct outflow outflow_of(const struct profile *profile, const struct opening *at,
				 uint32_t first, uint32_t end)
{
	struct outflow out = { 0 };

	for (uint32_t next = profile->fragments.items[at->stretch.original].first_flow; next;) {
		const struct flow *flow = &profile->flows.items[next - 1];

		next = flow->next;
		if (flow->point < first || flow->point >= end || was_guessed(at, flow->target))
			continue;
		out.count += flow->count;
		if (flow->count > out.usual_count) {
			out.usual_count = flow->count;
			out.usual = flow->target;
		}
	}
	return out;
}

static bool is_in_route(const struct route_plan *plan, uint32_t id)
{
	for (size_t i = 0; i < plan->count; i++)
		if (plan->stretches[i].original == id)
			return true;
	return false;
}

static bool is_warm(const struct route_plan *plan, double runs)
{
	return runs * WARM_SHARE >= (double)plan->profile->threshold;
}

/* One that is mostly reached in other ways gets a route of its own. */
static bool is_worth_joining(const struct route_plan *plan, const struct opening *at, uint32_t id,
			     double runs)
{
	if (!id || !is_warm(plan, runs))
		return false;
	if (at->call_count)
		return at->inlined_instructions < MOST_INLINED_INSTRUCTIONS;
	return !bit_set_has(plan->heads, id) && !is_in_route(plan, id) &&
	       runs >= SHARE_TO_JOIN * (double)plan->profile->fragments.items[id].runs;
}

/* For one more stretch, and two detours. */
static bool has_room(const struct route_plan *plan)
{
	return plan->count + plan->detour_count + 3 <= MAX_PARCEL_FRAGMENTS;
}

static bool open_fragment(struct route_plan *plan, uint32_t id, double runs, struct opening *next)
{
	struct source_fragment *source = &plan->sources[plan->source_count];

	if (plan->source_count == MOST_ROUTE_SOURCES || plan->instructions >= MOST_INSTRUCTIONS ||
	    !has_room(plan) || !plan->read(plan->context, id, source))
		return false;
	plan->source_count++;
	plan->instructions += source->count;
	plan->profile->fragments.items[id].covered += (uint64_t)runs;
	next->stretch = stretch_of(source);
	next->runs = runs;
	next->guesses = 0;
	next->stretch.original = id;
	return true;
}

static uint32_t warm_fragment_at(const struct profile *profile, uint64_t pc)
{
	size_t end = sort_list_from(&profile->warm, pc + 1);

	return end && profile->warm.items[end - 1].key == pc
		       ? (uint32_t)profile->warm.items[end - 1].value
		       : 0;
}

/* A point of the route's last stretch, by which it might go on. */
struct crossing {
	const struct opening *at;
	const struct point_record *point;
	struct outflow out;
	double scale; /* from the counts of the whole fragment to the runs of this route */
};

static struct stretch *last_stretch(struct route_plan *plan)
{
	return &plan->stretches[plan->count - 1];
}

/* Cuts the last stretch after the point. Its detour goes on from instruction `first`. */
static struct opening *add_detour(struct route_plan *plan, const struct crossing *here,
				  uint8_t first, uint64_t count)
{
	struct opening *detour = &plan->detours[plan->detour_count++];

	*detour = *here->at;
	detour->runs = here->scale * (double)count;
	detour->stretch.first = first;
	detour->stretch.parent = (uint8_t)(plan->count - 1);
	detour->stretch.is_detour = true;
	detour->stretch.is_silent = false;
	last_stretch(plan)->end = here->point->count;
	return detour;
}

static double usual_runs(const struct crossing *here)
{
	return here->scale * (double)here->out.usual_count;
}

static bool is_worth_guessing(const struct route_plan *plan, const struct crossing *here)
{
	return here->out.usual && here->at->guesses < MOST_GUESSES &&
	       is_warm(plan, usual_runs(here)) && has_room(plan) &&
	       (double)here->out.usual_count >= SHARE_TO_GUESS * (double)here->out.count;
}

static void add_guess(struct route_plan *plan, const struct crossing *here)
{
	struct opening *detour = add_detour(plan, here, here->point->count - 1,
					    here->out.count - here->out.usual_count);

	detour->guessed[detour->guesses++] = here->out.usual;
	last_stretch(plan)->guess = plan->records->fragments.items[here->out.usual].pc;
}

/* Each of the functions that pass a point gives whether the route goes on, at `next`. */
static bool pass_indirect_jump(struct route_plan *plan, const struct crossing *here,
			       struct opening *next)
{
	if (!is_worth_guessing(plan, here) ||
	    !open_fragment(plan, here->out.usual, usual_runs(here), next))
		return false;
	add_guess(plan, here);
	return true;
}

/* What part of `share` comes to a return within so many instructions and nested calls. */
/* NOLINTNEXTLINE(misc-no-recursion): each level uses up some of the instructions. */
static double share_that_returns(const struct route_plan *plan, uint32_t id, double share,
				 int instructions, uint32_t calls)
{
	const struct fragment_record *fragment = &plan->records->fragments.items[id];
	const struct fragment_heat *heat = &plan->profile->fragments.items[id];
	double sum = 0;

	for (uint32_t next = share > NEGLIGIBLE_SHARE ? heat->first_flow : 0; next;) {
		const struct flow *flow = &plan->profile->flows.items[next - 1];
		const struct point_record *point =
			&plan->records->points.items[fragment->first_point + flow->point];
		double part = share * (double)flow->count / (double)heat->runs;
		int left = instructions - point->count;
		uint32_t target = flow->target;

		next = flow->next;
		if (branch_type_is_call(point->type)) {
			left /= 2;
			part = calls ? share_that_returns(plan, target, part, left, calls - 1) : 0;
			target = warm_fragment_at(plan->profile, fragment->pc + point->end);
		}
		if (left >= 0 && point->count && point->type != BRANCH_SYSCALL)
			sum += point->type == BRANCH_RETURN
				       ? part
				       : share_that_returns(plan, target, part, left, calls);
	}
	return sum;
}

static bool is_worth_inlining(const struct route_plan *plan, const struct crossing *here)
{
	const struct opening *at = here->at;

	return at->call_count < MOST_INLINED_CALLS && is_warm(plan, usual_runs(here)) &&
	       share_that_returns(plan, here->out.usual, 1,
				  MOST_INLINED_INSTRUCTIONS - (int)at->inlined_instructions,
				  MOST_INLINED_CALLS - at->call_count - 1) >= SHARE_TO_INLINE;
}

static bool join(struct route_plan *plan, uint32_t id, double runs, struct opening *next)
{
	return is_worth_joining(plan, next, id, runs) && open_fragment(plan, id, runs, next);
}

static bool pass_call(struct route_plan *plan, const struct crossing *here, struct opening *next)
{
	uint64_t return_address = here->at->stretch.source->pc + here->point->end;
	bool is_guessed =
		here->point->type == BRANCH_INDIRECT_CALL && is_worth_guessing(plan, here);
	bool is_known = is_guessed || here->point->type == BRANCH_CALL;

	if (is_guessed)
		add_guess(plan, here);
	if (is_known && is_worth_inlining(plan, here) &&
	    open_fragment(plan, here->out.usual, usual_runs(here), next)) {
		next->returns[next->call_count++] = return_address;
		last_stretch(plan)->enters_callee = true;
		return true;
	}
	return join(plan, warm_fragment_at(plan->profile, return_address),
		    is_known ? usual_runs(here) : here->scale * (double)here->out.count, next);
}

/* The CPU has seen any call that was not inlined, and so must see its return. */
static bool pass_return(struct route_plan *plan, const struct crossing *here, struct opening *next)
{
	uint64_t return_address;

	if (!next->call_count || !has_room(plan))
		return false;
	return_address = last_stretch(plan)->guess = next->returns[--next->call_count];
	add_detour(plan, here, here->point->count - 1, 0)->call_count = 0;
	return join(plan, warm_fragment_at(plan->profile, return_address),
		    here->scale * (double)here->out.count, next);
}

static bool pass_direct(struct route_plan *plan, const struct crossing *here, struct opening *next)
{
	const struct source_fragment *source = here->at->stretch.source;
	const struct point_record *point = here->point;
	uint64_t not_taken =
		outflow_of(plan->profile, here->at, point->number + 1U, UINT32_MAX).count;
	bool is_conditional = point->type == BRANCH_CONDITIONAL;

	if (here->out.count <= not_taken ||
	    (is_conditional && !has_opposite(source, &source->instructions[point->count - 1])) ||
	    !join(plan, here->out.usual, usual_runs(here), next))
		return false;
	if (is_conditional)
		add_detour(plan, here, point->count, not_taken);
	return true;
}

static bool pass(struct route_plan *plan, const struct crossing *here, struct opening *next)
{
	switch (here->point->type) {
	case BRANCH_SYSCALL:
		return false;
	case BRANCH_CALL:
	case BRANCH_INDIRECT_CALL:
		return pass_call(plan, here, next);
	case BRANCH_RETURN:
		return pass_return(plan, here, next);
	case BRANCH_INDIRECT_JUMP:
		return pass_indirect_jump(plan, here, next);
	default:
		return pass_direct(plan, here, next);
	}
}

/* Finds the point by which the route goes on from its last stretch. NULL if it ends there. */
static const struct point_record *find_joint(struct route_plan *plan, const struct opening *at,
					     struct opening *next)
{
	const struct fragment_record *fragment =
		&plan->records->fragments.items[at->stretch.original];
	const struct point_record *points = &plan->records->points.items[fragment->first_point];
	struct crossing here = { .at = at };
	uint32_t number = 0;

	while (number < fragment->point_count && points[number].type &&
	       points[number].count <= at->stretch.first)
		number++;
	here.scale = at->runs /
		     (double)max_u64(outflow_of(plan->profile, at, number, UINT32_MAX).count, 1);
	*next = *at;
	if (at->call_count)
		next->inlined_instructions += (uint32_t)(at->stretch.end - at->stretch.first);
	else
		next->inlined_instructions = 0;
	for (; number < fragment->point_count; number++) {
		here.point = &points[number];
		here.out = outflow_of(plan->profile, at, number, number + 1);
		if (pass(plan, &here, next))
			return here.point;
	}
	return NULL;
}

/* Whether it makes entries or requests of its own. The follower must then know where it is. */
static bool speaks(const struct settings *settings, const struct source_fragment *source)
{
	for (uint32_t i = 0; i < source->count; i++)
		if (source->instructions[i].operation > OPERATION_BRANCH ||
		    source->instructions[i].loads_rsp ||
		    has_probe(settings, source, i, PROBE_BEFORE))
			return true;
	return source->checks_itself;
}

/* Whether the follower needs ESP at a joint, as it does at each transfer. */
static bool needs_stack_pointer(const struct route_plan *plan, const struct point_record *joint,
				const struct stretch *next)
{
	const struct fragment_record *fragments = plan->records->fragments.items;

	return plan->settings->follows_calls &&
	       (branch_type_is_call(joint->type) || joint->type == BRANCH_RETURN ||
		!are_one_function(fragments[joint->fragment].function,
				  fragments[next->original].function));
}

/* Each taken branch must be as likely to be sampled, so only counting can do with fewer entries. */
static bool can_be_silent(const struct route_plan *plan, const struct stretch *stretch,
			  const struct point_record *joint, const struct stretch *next)
{
	bool follows_callee = branch_type_is_call(joint->type) && !stretch->enters_callee;

	return plan->settings->mode == ENGINE_COUNT && !follows_callee &&
	       !needs_stack_pointer(plan, joint, next) && !speaks(plan->settings, next->source) &&
	       plan->leg_instructions + next->source->count <= MAX_LEG_INSTRUCTIONS;
}

static void follow(struct route_plan *plan, struct opening at)
{
	for (struct opening next;; at = next) {
		struct stretch *stretch = &plan->stretches[plan->count++];
		const struct point_record *joint;

		*stretch = at.stretch;
		joint = find_joint(plan, &at, &next);
		if (!joint)
			return;
		plan->leg_instructions =
			(stretch->is_silent ? plan->leg_instructions : 0) + stretch->end;
		stretch->is_joined = true;
		next.stretch.is_silent = can_be_silent(plan, stretch, joint, &next.stretch);
	}
}

static struct opening take_hottest_detour(struct route_plan *plan)
{
	struct opening *hottest = plan->detours, taken;

	for (struct opening *detour = plan->detours; detour < plan->detours + plan->detour_count;
	     detour++)
		hottest = detour->runs > hottest->runs ? detour : hottest;
	taken = *hottest;
	*hottest = plan->detours[--plan->detour_count];
	plan->stretches[taken.stretch.parent].detour = (uint8_t)plan->count;
	return taken;
}

bool route_plan_make(struct route_plan *plan, uint32_t head)
{
	struct fragment_heat *heat = &plan->profile->fragments.items[head];
	struct opening first = { 0 };
	bool has_route;

	plan->count = plan->detour_count = plan->source_count = plan->instructions = 0;
	has_route = open_fragment(plan, head, (double)(heat->runs - heat->covered), &first);
	heat->covered = heat->runs;
	if (!has_route)
		return false;
	follow(plan, first);
	while (plan->detour_count)
		follow(plan, take_hottest_detour(plan));
	stretches_number_ways(plan->stretches, plan->count);
	return true;
}
