/* SPDX-License-Identifier: MIT */
#include "analysis/calls.h"

struct ranked_calls {
	const struct call_report *report;
	ARRAY(bool) is_wanted; /* by function */
};

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct ranked_calls *ranked = context;
	const struct call_graph *graph = ranked->report->graph;
	const struct call *call = &graph->calls.items[number];
	uint32_t ends[] = { call->callee, call->callee };

	if (call->site != KEY_NONE)
		ends[0] = graph->sites.items[call->site].function;
	rank_key->event_kind = call->event_kind;
	rank_key->tally = call->tally;
	rank_key->score = call->tally.weight;
	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		const struct function *end = &graph->functions->all.items[ends[i]];

		rank_key->names[i].path = end->inlined        ? end->inlined
					  : end->start.object ? end->start.object
							      : "";
		rank_key->names[i].number = end->inlined        ? 0
					    : end->start.symbol ? end->start.address
								: ANYWHERE;
	}
	rank_key->is_hidden =
		call->site == KEY_NONE ||
		(!(ranked->report->sides & CALLS_FROM && ranked->is_wanted.items[ends[0]]) &&
		 !(ranked->report->sides & CALLS_TO && ranked->is_wanted.items[ends[1]]));
}

bool call_report_rank(const struct call_report *report, const struct identities *identities,
		      ranking_list *rankings)
{
	const struct call_graph *graph = report->graph;
	struct ranked_calls ranked = { .report = report };
	bool ok = array_resize(&ranked.is_wanted, graph->functions->all.count);

	for (uint32_t i = 0; ok && i < ranked.is_wanted.count; i++)
		ranked.is_wanted.items[i] =
			function_is_named(graph->functions, i, report->function);
	ok = ok && rank(rankings, identities, graph->calls.count, report->top, describe, &ranked);
	array_each (ranking, rankings)
		if (ok && ranking->top.count)
			ranking->total = graph->totals.items[ranking->event_kind];
	array_free(&ranked.is_wanted);
	return ok;
}
