/* SPDX-License-Identifier: MIT */
/* What `pebt summary` prints. */
#include "render/views/answers.h"

#include "table/addresses.h"

static const char *inputs_of(const struct summary_finding *finding, struct summary_inputs inputs)
{
	return finding->kind == SUMMARY_STALL ? inputs.of_stalls : inputs.usual;
}

static void print_data(const struct document *document, const struct findings *findings,
		       struct summary_inputs inputs)
{
	struct arena commands = { 0 };
	struct result_table table;

	table_begin(&table, document, query_symbolizer(findings->query));
	array_each (finding, &findings->chosen) {
		TEXT_COLUMN(&table, "kind", summary_kind_name(finding->kind));
		TEXT_COLUMN(&table, "event", finding->event ? finding->event->name : NULL);
		SHARE_COLUMN(&table, "share", finding->share);
		COUNT_COLUMN(&table, "count", true, finding->count);
		address_columns(&table, "", &finding->where);
		line_columns(&table, "", finding->origin.line);
		inlining_columns(&table, "", finding->origin);
		TEXT_COLUMN(&table, "evidence", finding->evidence);
		TEXT_COLUMN(&table, "command",
			    arena_printf(&commands, "pebt %s%s", finding->command,
					 inputs_of(finding, inputs)));
		table_end_row(&table);
	}
	table_end(&table);
	document_bytes(document)->failed |= commands.failed;
	arena_free(&commands);
}

static void print_finding(struct buffer *out, struct symbolizer *symbolizer,
			  const struct summary_finding *finding, struct summary_inputs inputs)
{
	put_format(out, "%s: ", summary_kind_name(finding->kind));
	if (finding->origin.line.file) {
		put_origin_label(out, finding->origin);
		put_plain(out, " in ");
	}
	if (finding->where.dso || finding->kind == SUMMARY_HOT)
		put_address_label(out, symbolizer, &finding->where, true);
	else if (finding->kind == SUMMARY_STALL)
		put_plain(out, "in no known code");
	put_plain(out, "\n   ");
	put_shown(out, finding->evidence);
	put_format(out, "\n   $ pebt %s%s\n", finding->command, inputs_of(finding, inputs));
}

int summary_show(const struct document *document, const struct findings *findings,
		 struct summary_inputs inputs, struct pebt_error *err)
{
	struct pebt_query *query = findings->query;
	struct buffer *out = document_bytes(document);

	if (!query_samples(query))
		return nothing_to_show(err, "%s: nothing to show: %s", query_name(query),
				       query_why_empty(query));
	note_unnamed_generated_code(query_notes(query), &findings->hot.stacks);
	if (!findings->chosen.count)
		return nothing_to_show(
			err,
			"%s: no findings: nothing has both %d samples and %.0f%% of the whole; "
			"record for longer, or see `pebt hot`",
			query_name(query), LEAST_SAMPLES, 100 * LEAST_SHARE);
	for (uint32_t kind = 0; kind < query_counts(query)->kinds.count; kind++) {
		if (event_has_software_branches(pebt_query_event(query, kind))) {
			note(query_notes(query),
			     "these branches are software-made, so they tell of "
			     "work done, and not of time");
			break;
		}
	}
	if (!format_is_for_people(document->format)) {
		print_data(document, findings, inputs);
		return 0;
	}
	each_draft (document, query)
		for (size_t i = 0; i < findings->chosen.count; i++) {
			put_format(out, "%s%zu. ", i ? "\n" : "", i + 1);
			print_finding(out, query_symbolizer(query), &findings->chosen.items[i],
				      inputs);
		}
	return 0;
}
