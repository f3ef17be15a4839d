/* SPDX-License-Identifier: MIT */
#include "render/page/data/loops.h"

#include "render/views/loop_table.h"

static void add_loop(struct result_table *table, struct places *places, const struct loops *loops,
		     const struct loop *loop)
{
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
	SHARE_COLUMN(
		table, "share",
		ratio_of(loop->instructions_run, loops->instructions_run.items[loop->event_kind]));
	loop_measure_columns(table, loop);
	table_end_row(table);
}

void loops_put(struct parts *parts, struct places *places, const struct loops *loops)
{
	struct result_table table = { 0 };

	array_each (loop, &loops->all)
		add_loop(&table, places, loops, loop);
	table_put_object(&table, part_begin(parts), "loops");
	part_end(parts, "loops");
}
