/* SPDX-License-Identifier: MIT */
/* A page's loops. */
#include "render/page/data/contents.h"

#include "analysis/loops/loop_report.h"
#include "render/views/answers.h"

static void add_loop(struct result_table *table, struct places *places,
		     const struct loop_report *report, uint32_t number)
{
	const struct loops *loops = report->loops;
	const struct loop *loop = &loops->all.items[number];
	struct symbolized start = symbolize_in(loop->graph->dso, loop->start),
			  source = loop_source(loops, loop);

	/* Blocks refer to loops by their rows, so one that the selection hides keeps its row. */
	ROW_COLUMN(table, "start",
		   symbolizer_shows(places->symbolizer, &start, 1)
			   ? places_add(places, &start, true)
			   : KEY_NONE);
	COUNT_COLUMN(table, "event", true, loop->event_kind);
	ROW_COLUMN(table, "frame", places_frame(places, &source));
	COUNT_COLUMN(table, "depth", true, loop->depth);
	SHARE_COLUMN(table, "share",
		     ratio_of(loop_report_work(report, number),
			      loops->instructions_run.items[loop->event_kind]));
	loop_measure_columns(table, loop);
	table_end_row(table);
}

void loops_put(struct parts *parts, struct places *places, const struct loops *loops,
	       const struct sampled_stacks *stacks)
{
	struct loop_report report = { .loops = loops, .stacks = stacks };
	struct result_table table = { 0 };
	bool ok = loop_report_add_calls(&report);

	for (uint32_t loop = 0; ok && loop < loops->all.count; loop++)
		add_loop(&table, places, &report, loop);
	parts->page->failed |= !ok;
	loop_report_free(&report);
	table_put_object(&table, part_begin(parts), "loops");
	part_end(parts, "loops");
}
