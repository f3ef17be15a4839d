/* SPDX-License-Identifier: MIT */
/* The tables of `pebt calls`. */
#include "render/views/answers.h"

#include "base/error.h"
#include "base/text.h"
#include "program/program.h"
#include "render/views/view.h"
#include "table/addresses.h"

struct printing {
	struct pebt_query *query;
	const char *function;
	struct call_graph graph;
	bool has_stacks, lacks_periods;
	bool counts_calls; /* and not the samples within them */
};

static void put_function(struct result_table *table, const struct function *function)
{
	if (function->inlined) {
		put_function_label(&table->label, table->symbolizer, function->inlined);
		put_plain(&table->label, " (inlined)");
	} else {
		put_address_label(&table->label, table->symbolizer, &function->start, true);
	}
}

static void function_columns(struct result_table *table, const char *role,
			     const struct function *function)
{
	TEXT_COLUMN(table, "_object", function->start.object, .prefix = role);
	TEXT_COLUMN(table, role,
		    function->inlined ? symbolizer_demangle(table->symbolizer, function->inlined)
				      : symbolizer_name(table->symbolizer, function->start.symbol));
	BOOLEAN_COLUMN(table, "_is_inlined", true, function->inlined, .prefix = role);
	LABEL_COLUMN(table, put_function(table, function), SHOWN(role, ESSENTIAL),
		     .extra = EXTRA_OBJECT);
}

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	const struct printing *printing = context;
	const struct function *functions = printing->graph.functions->all.items;
	const struct call *call = &printing->graph.calls.items[number];
	const struct call_site *site = &printing->graph.sites.items[call->site];

	TEXT_COLUMN(table, "from", printing->has_stacks ? "chains" : "branches");
	COUNT_COLUMN(table, "count", true, call->tally.count);
	COUNT_COLUMN(table, "weight", true, call->tally.weight);
	COUNT_COLUMN(table, NULL, printing->has_stacks, call->tally.weight,
		     SHOWN_AS_EVENTS(unit_of_events(ranking->event, printing->lacks_periods)),
		     .is_optional = true);
	COUNT_COLUMN(table, NULL, printing->counts_calls, call->tally.count,
		     SHOWN_IF_KNOWN("count", IMPORTANT));
	SHARE_COLUMN(table, "share", ratio_of(call->tally.weight, ranking->total.weight));
	LINE_LABEL_COLUMN(table, site->line, SHOWN_IF_KNOWN("source", IMPORTANT));
	function_columns(table, "caller", &functions[site->function]);
	function_columns(table, "callee", &functions[call->callee]);
	line_columns(table, "", site->line);
}

/* `shown` says whether a table came before, and afterwards whether any has. */
static int show_side(const struct document *document, struct printing *printing, unsigned sides,
		     bool *shown, struct pebt_error *err)
{
	const struct ranked_view view = {
		.describe = describe,
		.counted = printing->counts_calls ? "calls" : "samples",
		.rows = sides == CALLS_TO     ? "calls to it"
			: sides == CALLS_FROM ? "calls from it"
					      : "distinct calls",
		.uses_stacks = printing->counts_calls,
	};
	ranking_list rankings = { 0 };
	const struct call_report report = { .graph = &printing->graph,
					    .function = printing->function,
					    .sides = sides,
					    .top = document->top };
	int ret = call_report_rank(&report, query_identities(printing->query), &rankings)
			  ? 0
			  : error_no_memory(err);

	if (ret == 0 && rankings_total(&rankings).count) {
		put_plain(document_bytes(document), *shown ? "\n" : "");
		*shown = true;
		ret = ranked_table_show(document, printing->query, &rankings, &view, printing, err);
	}
	rankings_free(&rankings);
	return ret;
}

static int show(const struct document *document, struct printing *printing, struct pebt_error *err)
{
	bool is_split = printing->function && format_is_for_people(document->format), shown = false;
	int ret = 0;

	each_draft (document, printing->query) {
		shown = false;
		ret = show_side(document, printing, is_split ? CALLS_TO : CALLS_TO | CALLS_FROM,
				&shown, err);
		if (ret == 0 && is_split)
			ret = show_side(document, printing, CALLS_FROM, &shown, err);
	}
	if (ret != 0 || shown)
		return ret;
	if (printing->function)
		return nothing_to_show(err,
				       "%s: no call to or from a function '%s' was seen; `pebt "
				       "calls` shows those that were",
				       query_name(printing->query), printing->function);
	return nothing_to_show(err, "%s: none of its branches is known to be a call",
			       query_name(printing->query));
}

int calls_table_show(const struct document *document, struct pebt_query *query,
		     struct calls_request request, struct pebt_error *err)
{
	struct printing printing = { .query = query,
				     .function = request.function,
				     .graph.functions = program_functions(query),
				     .has_stacks = request.stacks->tree.with_callers,
				     .counts_calls = !request.stacks->tree.with_callers ||
						     request.stacks->calls.count,
				     .lacks_periods = request.stacks->without_period };
	int ret;

	if (!printing.has_stacks && !branch_table_count(&query_counts(query)->branches))
		return nothing_to_show(
			err, "%s: no calls to show: %s", query_name(query),
			!query_samples(query) ? query_why_empty(query)
			: request.source == CALLS_BY_CHAINS
				? "it has no call chains; `pebt record -g` records them"
			: request.source == CALLS_BY_BRANCHES
				? "it has no branches; `pebt record -b` records them"
				: "it has neither call chains nor branches; `pebt record -g` or "
				  "`-b` records them");
	if (printing.has_stacks)
		note_missing_callers(query_notes(query), request.stacks);
	if (!printing.graph.functions)
		return error_no_memory(err);
	ret = (printing.has_stacks
		       ? sampled_stacks_group(request.stacks, CODE_BY_OBJECT) &&
				 call_graph_add_stacks(&printing.graph, request.stacks)
		       : call_graph_add_branches(&printing.graph, &query_counts(query)->branches))
		      ? show(document, &printing, err)
		      : error_no_memory(err);
	call_graph_free(&printing.graph);
	return ret;
}
