/* SPDX-License-Identifier: MIT */
#include "render/page/data/findings.h"

#include "render/page/data/columns.h"

static uint32_t kind_of(const struct identities *identities, const struct pebt_event *event)
{
	for (uint32_t kind = 0; kind < identities->events.count; kind++)
		if (identities_event(identities, kind) == event)
			return kind;
	return KEY_NONE;
}

void findings_put(struct parts *parts, struct places *places, const struct findings *findings)
{
	struct columns table = { 0 };

	array_each (finding, &findings->chosen) {
		const struct source_origin *origin = &finding->origin;
		struct source_line line = origin->own_line.file ? origin->own_line : origin->line;

		column_text(&table, "kind", summary_kind_name(finding->kind));
		column_reference(&table, "event",
				 kind_of(query_identities(findings->query), finding->event));
		column_real(&table, "share", finding->share);
		column_reference(&table, "place",
				 finding->where.has_address
					 ? places_add(places, &finding->where, true)
					 : KEY_NONE);
		column_reference(&table, "file", places_text(places, line.file));
		column_number(&table, "line", line.line);
		column_text(&table, "evidence", finding->evidence);
		column_text(&table, "command", finding->command);
	}
	columns_finish(&table, part_begin(parts), "findings");
	part_end(parts, "findings");
}
