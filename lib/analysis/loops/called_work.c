/* SPDX-License-Identifier: MIT */
/* What the calls in each loop cost, by the stacks that pass through it. */
#include "analysis/loops/loop_report.h"
#include "program/functions.h"

/* What the code of a function ran itself. */
struct own_work {
	uint64_t all, in_loops;
	uint64_t events; /* of the stacks that end in it */
};

struct frame_place {
	uint32_t function; /* plus 1, once it is known */
	uint32_t loop;     /* the innermost, or KEY_NONE */
};

struct charging {
	struct loop_report *report;
	const struct block_counts *blocks;
	uint32_t event_kind; /* of the loops */
	struct functions functions;
	ARRAY(struct own_work) own;       /* by function */
	ARRAY(struct frame_place) places; /* by IP */
	u64_array last_stacks;            /* by loop: the last that had it, plus 1 */
};

static uint32_t function_at(struct charging *charging, struct symbolized where)
{
	uint32_t function = functions_add(&charging->functions, &where, NULL);

	return function != KEY_NONE && array_extend(&charging->own, function + 1) ? function
										  : KEY_NONE;
}

static bool add_own_work(struct charging *charging, uint32_t block)
{
	const struct loops *loops = charging->report->loops;
	const struct counted_blocks *counted = &charging->blocks->blocks.items[block];
	uint32_t function = function_at(charging, counted_blocks_start(counted));
	uint32_t loop = loops->innermost.items[block];
	struct own_work *own;

	if (function == KEY_NONE)
		return false;
	while (loop != KEY_NONE && loop_seldom_goes_round(&loops->all.items[loop]))
		loop = loops->all.items[loop].parent;
	own = &charging->own.items[function];
	own->all = saturating_add(own->all, instructions_run(counted));
	own->in_loops =
		saturating_add(own->in_loops, loop == KEY_NONE ? 0 : instructions_run(counted));
	return true;
}

/* NULL when memory runs out. */
static const struct frame_place *place_of(struct charging *charging, uint64_t ip)
{
	const struct location location = charging->report->stacks->ips.ips.items[ip].location;
	struct frame_place *place = &charging->places.items[ip];

	if (!place->function) {
		struct symbolized where = symbolize(charging->blocks->symbolizer, location);
		uint32_t block = block_counts_find(charging->blocks, charging->event_kind,
						   location_space(location), where.address);

		place->function = function_at(charging, where) + 1;
		place->loop = block == KEY_NONE ? KEY_NONE
						: charging->report->loops->innermost.items[block];
	}
	return place->function ? place : NULL;
}

static bool add_own_events(struct charging *charging, size_t stack)
{
	const struct sampled_stacks *stacks = charging->report->stacks;
	const struct frame_place *leaf =
		place_of(charging, call_tree_node(&stacks->tree, stack).ip);
	struct own_work *own = leaf ? &charging->own.items[leaf->function - 1] : NULL;

	if (own)
		own->events = saturating_add(own->events, stacks->by_stack.items[stack].events);
	return own;
}

/*
 * A context counts instructions. A sample counts some other event, and gets the same share of the
 * instructions of its function. A recursion into the loop's own function is left out, since the
 * loop's blocks have counted it.
 */
static bool charge_stack(struct charging *charging, size_t stack, bool is_context)
{
	const struct loop_report *report = charging->report;
	struct call_node node = call_tree_node(&report->stacks->tree, stack);
	const struct frame_place *leaf = place_of(charging, node.ip), *site;
	double work = (double)report->stacks->by_stack.items[stack].events, share_in_loops;
	struct own_work own;

	if (!leaf)
		return false;
	own = charging->own.items[leaf->function - 1];
	work *= is_context ? 1 : (double)own.all / (double)max_u64(own.events, 1);
	share_in_loops = (double)own.in_loops / (double)max_u64(own.all, 1);
	while (node.caller) {
		node = call_tree_node(&report->stacks->tree, node.caller - 1);
		site = place_of(charging, node.ip);
		if (!site)
			return false;
		for (uint32_t loop = site->function == leaf->function ? KEY_NONE : site->loop;
		     loop != KEY_NONE && charging->last_stacks.items[loop] != stack + 1;
		     loop = report->loops->all.items[loop].parent) {
			charging->last_stacks.items[loop] = stack + 1;
			report->called.items[loop].all += work;
			report->called.items[loop].in_loops += work * share_in_loops;
			share_in_loops = loop_seldom_goes_round(&report->loops->all.items[loop])
						 ? share_in_loops
						 : 1;
		}
	}
	return true;
}

static bool is_chained(const struct sampled_stacks *stacks, size_t stack, uint32_t event_kind)
{
	return chained_leaf(stacks, stack) && chained_leaf(stacks, stack)->event_kind == event_kind;
}

static bool charge_event(struct charging *charging)
{
	const struct sampled_stacks *stacks = charging->report->stacks;
	uint32_t chained = sampled_stacks_chained_kind(stacks, charging->event_kind);
	bool ok;

	if (chained == KEY_NONE)
		return true;
	ok = array_reset(&charging->places, stacks->ips.ips.count) &&
	     array_reset(&charging->own, charging->functions.all.count);
	for (uint32_t block = 0; ok && block < charging->blocks->blocks.count; block++)
		ok = charging->blocks->blocks.items[block].event_kind != charging->event_kind ||
		     add_own_work(charging, block);
	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++)
		ok = !is_chained(stacks, stack, chained) || add_own_events(charging, stack);
	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++)
		ok = !is_chained(stacks, stack, chained) ||
		     charge_stack(charging, stack, stacks->kinds.items[chained].has_contexts);
	return ok;
}

bool loop_report_add_calls(struct loop_report *report)
{
	const struct block_counts *blocks = report->loops->roles->blocks;
	struct charging charging = { .report = report,
				     .blocks = blocks,
				     .functions.symbolizer = blocks->symbolizer };
	bool ok = array_reset(&report->called, report->loops->all.count) &&
		  array_reset(&charging.last_stacks, report->loops->all.count);

	for (; ok && report->stacks && charging.event_kind < blocks->kinds.count;
	     charging.event_kind++)
		ok = !report->loops->instructions_run.items[charging.event_kind] ||
		     charge_event(&charging);
	functions_free(&charging.functions);
	array_free(&charging.own);
	array_free(&charging.places);
	array_free(&charging.last_stacks);
	return ok;
}
