/* SPDX-License-Identifier: MIT */
#include "render/views/calls_table.h"

#include "base/error.h"
#include "base/text.h"
#include "program/program.h"
#include "render/views/addresses.h"
#include "render/views/chain_notes.h"
#include "render/views/ranked_table.h"
#include "render/views/stack_notes.h"

struct printing {
	struct pebt_query *query;
	const char *function;
	struct call_graph graph;
	bool has_stacks, lacks_periods;
};

/* clang-format off */
#define FUNCTION_COLUMNS(prefix) \
	{ .name = prefix "_object" }, { .name = prefix "" }, { .name = prefix "_is_inlined" }
/* clang-format on */

static const struct table_column data_columns[] = {
	{ .name = "event" },        { .name = "from" },  { .name = "count" },
	{ .name = "weight" },       { .name = "share" }, FUNCTION_COLUMNS("caller"),
	FUNCTION_COLUMNS("callee"), LINE_COLUMNS(""),    { 0 },
};

static void add_function_fields(struct table_printer *table, const struct call_graph *graph,
				uint32_t number)
{
	const struct function *function = &graph->functions->all.items[number];
	struct symbolizer *symbolizer = graph->functions->symbolizer;

	table_text(table, function->start.object);
	table_text(table, function->inlined ? symbolizer_demangle(symbolizer, function->inlined)
					    : symbolizer_name(symbolizer, function->start.symbol));
	table_bool(table, function->inlined);
}

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	const struct printing *printing = context;
	const struct call *call = &printing->graph.calls.items[number];
	const struct call_site *site = &printing->graph.sites.items[call->site];

	table_text(table, printing->has_stacks ? "chains" : "branches");
	table_number(table, true, call->tally.count);
	table_number(table, true, call->tally.weight);
	table_share(table, call->tally.weight, ranking->total.weight);
	add_function_fields(table, &printing->graph, site->function);
	add_function_fields(table, &printing->graph, call->callee);
	table_line_fields(table, site->line);
}

/* clang-format off */
#define CALL_COLUMNS { .name = "source", .is_optional = true }, { .name = "caller" }, { .name = "callee" }
/* clang-format on */

static const struct table_column stack_columns[] = {
	SHARE_COLUMNS, EVENTS_COLUMN, CALL_COLUMNS, { 0 }
};

static const struct table_column branch_columns[] = {
	SHARE_COLUMNS, { .name = "count", .is_numeric = true }, CALL_COLUMNS, { 0 }
};

static void add_function_label(struct table_printer *table, const struct call_graph *graph,
			       uint32_t number)
{
	const struct function *function = &graph->functions->all.items[number];
	struct symbolizer *symbolizer = graph->functions->symbolizer;
	struct buffer *out = table_begin_cell(table);

	if (function->inlined) {
		put_function_label(out, symbolizer, function->inlined);
		put_plain(out, " (inlined)");
	} else {
		put_address_label(out, symbolizer, &function->start, true);
	}
	table_end_cell(table);
}

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	const struct printing *printing = context;
	const struct call *call = &printing->graph.calls.items[number];
	const struct call_site *site = &printing->graph.sites.items[call->site];

	if (printing->has_stacks)
		table_events(table, call->tally.weight);
	else
		table_number(table, true, call->tally.count);
	table_line_label(table, site->line);
	add_function_label(table, &printing->graph, site->function);
	add_function_label(table, &printing->graph, call->callee);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct printing *)context)->graph.calls.items[number].tally.weight;
}

/* `shown` says whether a table came before, and afterwards whether any has. */
static int show_side(const struct document *document, struct printing *printing, unsigned sides,
		     bool *shown, struct pebt_error *err)
{
	const struct ranked_view view = {
		.data_columns = data_columns,
		.add_data = add_data,
		.text_columns = printing->has_stacks ? stack_columns : branch_columns,
		.add_text = add_text,
		.weight_of = weight_of,
		.counted = printing->has_stacks ? "samples" : "calls",
		.rows = sides == CALLS_TO     ? "calls to it"
			: sides == CALLS_FROM ? "calls from it"
					      : "distinct calls",
		.uses_stacks = !printing->has_stacks,
		.lacks_periods = printing->lacks_periods,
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
	int ret = show_side(document, printing, is_split ? CALLS_TO : CALLS_TO | CALLS_FROM, &shown,
			    err);

	if (ret == 0 && is_split)
		ret = show_side(document, printing, CALLS_FROM, &shown, err);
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
