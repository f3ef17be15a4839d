/* SPDX-License-Identifier: MIT */
#include "analysis/latency/latency.h"

#include <math.h>

#include "base/error.h"

struct timing {
	struct latency_report *report;
	u32_array rows; /* by branch: the row of the function that it enters, or KEY_NONE */
};

static bool is_wanted(struct symbolizer *symbolizer, struct location start, const char *function)
{
	struct symbolized where = symbolize(symbolizer, start);

	return symbolizer_shows(symbolizer, &where, 1) &&
	       symbolized_is_in(symbolizer, &where, function);
}

static bool list_functions(struct timing *timing, struct pebt_query *query, const char *function)
{
	struct latency_report *report = timing->report;
	const struct branch_roles *roles = report->clock.roles;
	struct key_table keys = { 0 };
	bool ok = array_resize(&timing->rows, roles->of.count);

	for (size_t i = 0; ok && i < roles->of.count; i++) {
		struct branch branch = branch_table_branch(&query_counts(query)->branches, i);
		const uint64_t key[] = { pack_pair(branch.event_kind, location_space(branch.to)),
					 branch.to.offset };
		const struct tally tally = branch_table_tally(&query_counts(query)->branches, i);
		uint32_t *row = &timing->rows.items[i];

		*row = KEY_NONE;
		if (!role_is_call(roles->of.items[i].kind) ||
		    !report->clock.branches.items[i].unit ||
		    !is_wanted(query_symbolizer(query), branch.to, function))
			continue;
		*row = key_table_add(&keys, &key);
		ok = *row < report->rows.count ||
		     (*row != KEY_NONE &&
		      array_append(&report->rows,
				   ((struct latency_row){ .event_kind = branch.event_kind,
							  .from = branch.to })));
		if (ok)
			tally_add(&report->rows.items[*row].starts, &tally);
	}
	key_table_free(&keys);
	return ok;
}

/* An order by time needs the times of all functions, and not just of those that it shows. */
static bool want_ranked(const struct timing *timing, struct flow_walk *walk)
{
	ARRAY(bool) is_ranked = { 0 };

	if (!array_reset(&is_ranked, timing->report->rows.count))
		return false;
	array_each (ranking, &timing->report->rankings)
		array_each (row, &ranking->top)
			is_ranked.items[*row] = true;
	for (size_t i = 0; i < timing->rows.count; i++)
		walk->wanted.items[i] = timing->rows.items[i] != KEY_NONE &&
					(timing->report->order != LATENCY_ORDER_COUNT ||
					 is_ranked.items[timing->rows.items[i]]);
	array_free(&is_ranked);
	return true;
}

static bool take_entry(struct flow_walk *walk, struct strand *strand, struct numbered_entry entry)
{
	uint64_t time;

	if (!strand->open.count)
		return true;
	if (!range_clock_read(&((const struct timing *)walk->context)->report->clock,
			      strand->branch, entry, &time))
		return false;
	strand->clock += time;
	return true;
}

static void enter(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	if (walk->wanted.items[branch])
		flow_walk_begin(walk, strand,
				((const struct timing *)walk->context)->rows.items[branch],
				strand->clock);
}

/* No time at all means that the stack was not timed. */
static void leave(struct flow_walk *walk, struct strand *strand, uint32_t branch)
{
	(void)branch;
	for (const struct open_episode *call;
	     (call = strand_episode(strand)) && strand->clock != call->value;)
		flow_walk_end(walk, strand, strand->clock - call->value);
}

static double time_of(const struct distribution *times, enum latency_order order)
{
	static const unsigned percents[] = { [LATENCY_ORDER_MEDIAN] = 50,
					     [LATENCY_ORDER_P90] = 90,
					     [LATENCY_ORDER_P99] = 99,
					     [LATENCY_ORDER_MAX] = 100 };

	return order == LATENCY_ORDER_MEAN
		       ? distribution_mean(times)
		       : (double)distribution_percentile(times, percents[order]);
}

static bool rank_by_time(struct latency_report *report, const struct pebt_query *query)
{
	struct distribution times = { 0 };
	bool ok = true;

	for (uint32_t i = 0; ok && i < report->rows.count; i++) {
		struct latency_row *row = &report->rows.items[i];

		ok = episodes_distribution(&report->episodes, i, &times);
		row->time = ok && times.whole ? time_of(&times, report->order) : NAN;
		report->untimed += row->starts.count && !times.whole;
	}
	array_free(&times.values);
	return ok && latency_report_rank(report, query);
}

int latency_of_calls(struct latency_report *report, struct pebt_query *query, const char *function,
		     struct pebt_error *err)
{
	struct timing timing = { .report = report };
	struct flow_walk walk = {
		.roles = report->clock.roles,
		.hooks = { .take_entry = take_entry, .enter = enter, .leave = leave },
		.context = &timing,
		.needs_cycles = report->clock.needs_cycles,
		.outlasts_tail_calls = true
	};
	int ret = list_functions(&timing, query, function) &&
				  (report->order != LATENCY_ORDER_COUNT ||
				   latency_report_rank(report, query)) &&
				  flow_walk_prepare(&walk) && want_ranked(&timing, &walk)
			  ? 0
			  : error_no_memory(err);

	if (ret == 0 && report->rows.count)
		ret = flow_walk_run(&walk, query, err);
	report->episodes = walk.episodes;
	walk.episodes = (struct episodes){ 0 };
	flow_walk_free(&walk);
	array_free(&timing.rows);
	if (ret == 0 && report->order != LATENCY_ORDER_COUNT && !rank_by_time(report, query))
		ret = error_no_memory(err);
	return ret;
}

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct latency_report *report = context;
	const struct latency_row *row = &report->rows.items[number];

	rank_key->event_kind = row->event_kind;
	rank_key->tally = row->starts;
	rank_key->score =
		report->order == LATENCY_ORDER_COUNT ? row->starts.weight : real_score(row->time);
	rank_key->names[0].path =
		symbolizer_path(report->clock.roles->blocks->symbolizer, row->from);
	rank_key->names[0].number = row->from.offset;
	rank_key->is_hidden = !row->starts.count;
}

bool latency_report_rank(struct latency_report *report, const struct pebt_query *query)
{
	return rank(&report->rankings, query_identities(query), report->rows.count, report->top,
		    describe, report);
}

void latency_report_free(struct latency_report *report)
{
	range_clock_free(&report->clock);
	array_free(&report->rows);
	rankings_free(&report->rankings);
	episodes_free(&report->episodes);
}
