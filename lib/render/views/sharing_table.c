/* SPDX-License-Identifier: MIT */
/* The table of `pebt mem --by sharing`. */
#include "render/views/answers.h"

#include <inttypes.h>
#include <stdio.h>

#include "render/text/prose.h"
#include "table/addresses.h"

/* People see a line once, beside its first access. */
static void cache_line_columns(struct result_table *table, const struct shared_line *line,
			       bool is_first)
{
	const struct memory_tally *tally = &line->tally;
	char address[sizeof("0x") + 2 * sizeof(line->address)];

	snprintf(address, sizeof(address), "0x%" PRIx64, line->address);
	TEXT_COLUMN(table, NULL, is_first ? address : "", SHOWN("cache line", ESSENTIAL),
		    .is_numeric = true);
	TEXT_COLUMN(table, NULL, is_first ? sharing_kind_name(line->kind) : "",
		    SHOWN("sharing", ESSENTIAL));
	ADDRESS_COLUMN(table, "data_address", true, line->address);
	ID_COLUMN(table, "pid", line->has_pid, line->pid);
	TEXT_COLUMN(table, "sharing", sharing_kind_name(line->kind));
	COUNT_COLUMN(table, "line_samples", true, tally->tally.count);
	COUNT_COLUMN(table, "line_total_latency", tally->tally.timed, tally->tally.cycles);
	COUNT_COLUMN(table, "line_modified", tally->modified.known, tally->modified.found);
	COUNT_COLUMN(table, "line_threads", line->threads, line->threads);
	COUNT_COLUMN(table, "line_cpus", line->cpus, line->cpus);
}

static void access_columns(struct result_table *table, const struct line_access *access,
			   struct code_label code)
{
	const struct memory_tally *tally = &access->tally;
	bool has_operations = tally->loads || tally->stores;

	COUNT_COLUMN(table, "data_offset", true, access->offset, SHOWN("offset", ESSENTIAL));
	COUNT_COLUMN(table, "samples", true, tally->tally.count, SHOWN("samples", IMPORTANT));
	COUNT_COLUMN(table, "loads", has_operations, tally->loads, SHOWN_IF_KNOWN("loads", DETAIL));
	COUNT_COLUMN(table, "stores", has_operations, tally->stores,
		     SHOWN_IF_KNOWN("stores", USEFUL));
	COUNT_COLUMN(table, "locked", tally->locked.known, tally->locked.found,
		     SHOWN_IF_KNOWN("locked", DETAIL));
	COUNT_COLUMN(table, "modified", tally->modified.known, tally->modified.found,
		     SHOWN_IF_KNOWN("modified", USEFUL));
	COUNT_COLUMN(table, "total_latency", tally->tally.timed, tally->tally.cycles,
		     SHOWN_IF_KNOWN("total latency", USEFUL));
	COUNT_COLUMN(table, "threads", access->threads, access->threads,
		     SHOWN_IF_KNOWN("threads", DETAIL));
	TEXT_COLUMN(table, "data_object", data_object_path(table->symbolizer, access->name));
	data_name_columns(table, access->name, "threads");
	address_columns(table, "", &code.where);
	line_columns(table, "", code.line);
	TEXT_COLUMN(table, "instruction", unless_empty(code.instruction.text));
	ADDRESS_LABEL_COLUMN(table, code.where.has_address ? &code.where : NULL,
			     SHOWN_IF_KNOWN("where", IMPORTANT));
	ORIGIN_LABEL_COLUMN(table, symbolize_origin(table->symbolizer, &code.where),
			    SHOWN_IF_KNOWN("source", IMPORTANT));
}

static void print_heading(const struct document *document, const struct sharing_report *report,
			  size_t shown)
{
	struct buffer *out = begin_paragraph(document);

	put_grouped(out, report->total.tally.count);
	put_plain(out, " memory samples; ");
	put_grouped(out, shown);
	put_plain(out, " of ");
	put_grouped(out, report->lines.count);
	put_plain(out, " contended cache lines");
	end_paragraph(document);
}

static void print_rows(const struct document *document, const struct pebt_query *query,
		       struct sharing_report *report, size_t shown)
{
	struct result_table table;

	table_begin(&table, document, query_symbolizer(query));
	/* There may be no rows. */
	table.is_blank = true;
	cache_line_columns(&table, &(struct shared_line){ 0 }, false);
	access_columns(&table, &(struct line_access){ 0 }, (struct code_label){ 0 });
	table_end_row(&table);
	for (const struct shared_line *line = report->lines.items; shown--; line++) {
		for (size_t i = line->accesses.first; i < line->accesses.end; i++) {
			const struct line_access *access = &report->accesses.items[i];

			cache_line_columns(&table, line, i == line->accesses.first);
			access_columns(&table, access, sharing_report_code(report, access));
			table_end_row(&table);
		}
	}
	table_end(&table);
}

int sharing_table_show(const struct document *document, const struct pebt_query *query,
		       struct sharing_report *report, struct pebt_error *err)
{
	int ret = sharing_report_finish(report, err);
	size_t shown = min_u64(report->lines.count, document->top ? document->top : SIZE_MAX);

	if (ret < 0)
		return ret;
	if (!report->total.tally.count)
		return nothing_to_show(err,
				       "%s: no sharing to show: no sample has a data address "
				       "(`pebt record --mem` gives them)",
				       query_name(query));
	if (!report->lines.count)
		note(query_notes(query),
		     "none of the %" PRIu64 " memory samples shows a fight over a cache line",
		     report->total.tally.count);
	else if (!report->total.modified.known)
		note(query_notes(query),
		     "no sample says what other caches held, so threads may have "
		     "used these lines in turn");
	if (format_is_for_people(document->format))
		print_heading(document, report, shown);
	each_draft (document, query)
		print_rows(document, query, report, shown);
	return 0;
}
