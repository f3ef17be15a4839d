/* SPDX-License-Identifier: MIT */
#include "analysis/loops/loop_report.h"

#include "base/error.h"

uint64_t loop_report_work(const struct loop_report *report, uint32_t number)
{
	const struct loop *loop = &report->loops->all.items[number];
	uint64_t room =
		report->loops->instructions_run.items[loop->event_kind] - loop->instructions_run;
	double called = report->called.items[number].all + 0.5;

	return loop->instructions_run + (called < (double)room ? (uint64_t)called : room);
}

static uint64_t score_of(const struct loop *loop, enum loop_order order, uint64_t work)
{
	switch (order) {
	case LOOP_ORDER_OWN_SHARE:
		return loop->instructions_run;
	case LOOP_ORDER_ENTRIES:
		return loop->entries.count;
	case LOOP_ORDER_TRIPS:
		return real_score(loop_mean_trips(loop));
	case LOOP_ORDER_CYCLES:
		return real_score(loop_cycles_of_trip(loop));
	case LOOP_ORDER_MISPREDICT_RATE:
		return ratio_score(loop->exit_mispredicts, loop->exit_predictions);
	default:
		return work;
	}
}

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct loop_report *report = context;
	const struct loop *loop = &report->loops->all.items[number];

	rank_key->event_kind = loop->event_kind;
	rank_key->tally.weight = loop_report_work(report, number);
	rank_key->score = score_of(loop, report->order, rank_key->tally.weight);
	rank_key->names[0].path = dso_path(loop->graph->dso);
	rank_key->names[0].number = loop->start;
	rank_key->is_hidden = !block_is_in_function(
		report->loops->roles->blocks, loop->header == KEY_NONE ? loop->latch : loop->header,
		report->function);
	if (report->omits_drivers &&
	    2 * report->called.items[number].in_loops > (double)rank_key->tally.weight)
		rank_key->is_hidden = true;
}

bool loop_report_rank(struct loop_report *report)
{
	const struct loops *loops = report->loops;
	const struct branch_counts *counts = loops->roles->blocks->counts;

	if (!loop_report_add_calls(report) ||
	    !array_reset(&report->is_measured, loops->all.count) ||
	    !rank(&report->rankings, counts->identities, loops->all.count, report->top, describe,
		  report))
		return false;
	array_each (ranking, &report->rankings) {
		array_each (number, &ranking->top)
			report->is_measured.items[*number] = !loops->all.items[*number].is_tangled;
		if (ranking->top.count)
			ranking->total = (struct tally){
				.count = counts->kinds.items[ranking->event_kind].ranges.count,
				.weight = loops->instructions_run.items[ranking->event_kind]
			};
	}
	return true;
}

static void begin_runs(struct flow_walk *walk, struct strand *strand, uint32_t from, uint32_t to)
{
	const struct loop_report *report = walk->context;
	uint32_t entered[MAX_LOOP_DEPTH];
	size_t count = 0;

	for (uint32_t loop = report->loops->innermost.items[to];
	     loop != KEY_NONE && !loop_holds(report->loops, loop, from);
	     loop = report->loops->all.items[loop].parent)
		if (report->is_measured.items[loop])
			entered[count++] = loop;
	while (count)
		flow_walk_begin(walk, strand, entered[--count], 1);
}

/* `to` is KEY_NONE when the function is left. */
static void end_runs(struct flow_walk *walk, struct strand *strand, uint32_t from, uint32_t to)
{
	const struct loops *loops = ((const struct loop_report *)walk->context)->loops;

	for (const struct open_episode *run;
	     (run = strand_episode(strand)) && !loop_holds(loops, run->group, to);) {
		const struct loop *loop = &loops->all.items[run->group];

		flow_walk_end(walk, strand,
			      run->value - (from == loop->header && loop->header_exits.count));
	}
}

static void arrive(struct flow_walk *walk, struct strand *strand, uint32_t from, uint32_t to,
		   uint32_t branch)
{
	const struct loops *loops = ((const struct loop_report *)walk->context)->loops;
	struct open_episode *run;

	(void)branch;
	end_runs(walk, strand, from, to);
	if (loops->innermost.items[to] == KEY_NONE)
		return;
	run = strand_episode(strand);
	if (run && loops->all.items[run->group].header == to)
		run->value++;
	else
		begin_runs(walk, strand, from, to);
}

static void leave(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	end_runs(walk, strand, walk->roles->of.items[branch].from, KEY_NONE);
}

static bool is_watched(const void *context, uint32_t block)
{
	const struct loop_report *report = context;

	for (uint32_t loop = report->loops->innermost.items[block]; loop != KEY_NONE;
	     loop = report->loops->all.items[loop].parent)
		if (report->is_measured.items[loop] &&
		    (report->loops->all.items[loop].header == block ||
		     report->loops->all.items[loop].is_irreducible))
			return true;
	return false;
}

int loop_report_find_trips(struct loop_report *report, struct pebt_query *query,
			   struct pebt_error *err)
{
	const struct loops *loops = report->loops;
	struct flow_walk *walk = &report->walk;

	*walk = (struct flow_walk){ .roles = loops->roles,
				    .hooks = { .arrive = arrive, .leave = leave },
				    .context = report,
				    .needs_ranges = true };
	if (!flow_walk_prepare(walk) || !flow_walk_watch(walk, is_watched))
		return error_no_memory(err);
	for (uint32_t block = 1; block < walk->stops.count; block++)
		walk->stops.items[block] =
			loops->innermost.items[block] != loops->innermost.items[block - 1] ||
			loop_headed_by(loops, block) != KEY_NONE;
	return flow_walk_run(walk, query, err);
}

void loop_report_free(struct loop_report *report)
{
	rankings_free(&report->rankings);
	array_free(&report->called);
	array_free(&report->is_measured);
	flow_walk_free(&report->walk);
}
