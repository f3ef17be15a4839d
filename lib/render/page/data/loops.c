/* SPDX-License-Identifier: MIT */
#include "render/page/data/loops.h"

#include "render/page/data/columns.h"

static void add_loop(struct columns *table, struct places *places, const struct loops *loops,
		     const struct loop *loop)
{
	struct symbolized start = symbolize_in(loop->graph->dso, loop->start),
			  source = loop_source(loops, loop);

	/* Blocks refer to loops by their rows, so one that the selection hides keeps its row. */
	column_reference(table, "start",
			 symbolizer_shows(places->symbolizer, &start, 1)
				 ? places_add(places, &start, true)
				 : KEY_NONE);
	column_number(table, "event", loop->event_kind);
	column_reference(table, "frame", places_frame(places, &source));
	column_number(table, "depth", loop->depth);
	column_flag(table, "isIrreducible", loop->is_irreducible);
	column_real(table, "share",
		    (double)loop->instructions_run /
			    (double)loops->instructions_run.items[loop->event_kind]);
	column_number(table, "entries", loop->entries.count);
	column_real(table, "trips", loop_mean_trips(loop));
	column_real(table, "cycles", loop_cycles_of_trip(loop));
	column_real(table, "exitMispredictRate",
		    (double)loop->exit_mispredicts / (double)loop->exit_predictions);
	column_number_if(table, "instructions", loop->instructions, loop->instructions);
	column_number(table, "bytes", loop->bytes);
}

void loops_put(struct parts *parts, struct places *places, const struct loops *loops)
{
	struct columns table = { 0 };

	array_each (loop, &loops->all)
		add_loop(&table, places, loops, loop);
	columns_finish(&table, part_begin(parts), "loops");
	part_end(parts, "loops");
}
