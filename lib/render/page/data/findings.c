/* SPDX-License-Identifier: MIT */
/* The findings of `pebt summary`, with which a page opens. */
#include "render/page/data/contents.h"

#include "table/table.h"

static uint32_t kind_of(const struct identities *identities, const struct pebt_event *event)
{
	for (uint32_t kind = 0; kind < identities->events.count; kind++)
		if (identities_event(identities, kind) == event)
			return kind;
	return KEY_NONE;
}

void findings_put(struct parts *parts, struct places *places, const struct findings *findings)
{
	struct result_table table = { 0 };

	array_each (finding, &findings->chosen) {
		struct source_line line = line_to_blame(finding->origin);
		bool is_stall = finding->kind == SUMMARY_STALL;

		TEXT_COLUMN(&table, "kind", summary_kind_name(finding->kind));
		ROW_COLUMN(&table, "event",
			   kind_of(query_identities(findings->query), finding->event));
		REAL_COLUMN(&table, "share", finding->share);
		ROW_COLUMN(&table, "place",
			   finding->where.has_address ? places_add(places, &finding->where, true)
						      : KEY_NONE);
		ROW_COLUMN(&table, "file", places_text(places, line.file));
		COUNT_COLUMN(&table, "line", true, line.line);
		COUNT_COLUMN(&table, "tid", is_stall, (uint64_t)finding->tid);
		COUNT_COLUMN(&table, "start", is_stall, finding->start_ns);
		COUNT_COLUMN(&table, "end", is_stall, finding->end_ns);
		TEXT_COLUMN(&table, "evidence", finding->evidence);
		TEXT_COLUMN(&table, "command", finding->command);
		table_end_row(&table);
	}
	table_put_object(&table, part_begin(parts), "findings");
	part_end(parts, "findings");
}
