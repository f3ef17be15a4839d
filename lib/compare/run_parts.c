/* SPDX-License-Identifier: MIT */
/*
 * The blocks, branches and loops of the functions that changed, among which causes are sought.
 * For all functions they would take most of a comparison's memory.
 */
#include "compare/steps.h"

#include <math.h>

struct splitting {
	struct run_code code;
	const subject_marks *wanted;
	const struct loops *loops;
	u32_array loop_parts; /* by loop: its part, or else that of one around it; plus 1, or 0 */
};

static bool visit(struct splitting *splitting, uint32_t event_kind, struct symbolized where)
{
	struct run_code *code = &splitting->code;

	return run_code_visit(code, event_kind, where) &&
	       code->subject < splitting->wanted->count && splitting->wanted->items[code->subject];
}

/* `loop` is a part's number plus 1, or 0. */
static uint32_t add(struct run_code *code, enum metric metric, struct part_position position,
		    uint32_t loop, double a, double b)
{
	uint32_t part = a > 0 || b > 0 || metric == METRIC_EVENTS
				? run_code_add_to_part(code, metric, position, a, b)
				: 0;

	if (part && loop)
		code->index->parts.items[part - 1].loop = loop;
	return part;
}

/* `block` is an executed one, or KEY_NONE. */
static uint32_t loop_around(const struct splitting *splitting, uint32_t block)
{
	uint32_t loop = block == KEY_NONE ? KEY_NONE : splitting->loops->innermost.items[block];

	return loop == KEY_NONE ? 0 : splitting->loop_parts.items[loop];
}

/* A loop is known by its header, and shown at the line of its latch. */
static void add_loops(struct splitting *splitting)
{
	struct run_code *code = &splitting->code;

	array_each (loop, &splitting->loops->all) {
		uint32_t around = loop->parent == KEY_NONE
					  ? 0
					  : splitting->loop_parts.items[loop->parent],
			 part = 0;
		double entries = (double)loop->entries.count;

		if (!isnan(loop_mean_trips(loop)) &&
		    visit(splitting, loop->event_kind,
			  symbolize_in(loop->graph->dso, loop->start))) {
			struct symbolized latch = loop_source(splitting->loops, loop);
			struct part_position header = position_of_block(code->function,
									&code->where),
					     position =
						     position_ending_at(code->function, &latch, 0);

			position.offset = header.offset;
			position.address = header.address;
			position.shape_key = header.shape_key;
			part = add(code, LOOP_PARTS, position, around,
				   entries * loop_mean_trips(loop), entries);
		}
		splitting->loop_parts.items[loop - splitting->loops->all.items] =
			part ? part : around;
	}
}

/* The first pass has counted the events of samples. True counts need no code. */
static void add_ips(struct splitting *splitting)
{
	struct run_code *code = &splitting->code;
	const struct branch_table *table = &code->counts->ips;

	for (size_t i = 0; i < branch_table_count(table); i++) {
		struct branch ip = branch_table_branch(table, i);
		enum metric counted = run_metric_of(code->run, ip.event_kind);
		double weight = (double)branch_table_tally(table, i).weight;
		struct part_position block;
		uint32_t loop;

		if (!visit(splitting, ip.event_kind, symbolize(code->symbolizer, ip.from)))
			continue;
		block = position_of_block(code->function, &code->where);
		loop = loop_around(splitting,
				   block_counts_find(code->blocks,
						     metric_is_cost(counted)
							     ? code->run->counted_kind
							     : ip.event_kind,
						     location_space(ip.from), code->where.address));
		add(code, METRIC_EVENTS, block, loop, counted == METRIC_INSTRUCTIONS ? weight : 0,
		    0);
		if (counted != METRIC_COUNT)
			add(code, counted, block, loop, weight, 0);
	}
}

static void add_branches(struct splitting *splitting)
{
	struct run_code *code = &splitting->code;
	const struct branch_table *table = &code->counts->branches;

	for (size_t i = 0; i < branch_table_count(table); i++) {
		const struct branch_tally tally = branch_table_sums(table, i);
		struct branch branch = branch_table_branch(table, i);
		struct part_position position;

		if (!visit(splitting, branch.event_kind, symbolize(code->symbolizer, branch.from)))
			continue;
		position = position_ending_at(code->function, &code->where, 0);
		add(code, METRIC_TAKEN_BRANCHES, position,
		    loop_around(splitting, splitting->loops->roles->of.items[i].from),
		    run_code_taken(code, &tally) * run_code_event(code)->executions_per_weight, 0);
		add(code, METRIC_MISPREDICT_RATE, position, 0, (double)tally.tally.mispredicts,
		    (double)tally.tally.predictions);
	}
}

static void add_blocks(struct splitting *splitting)
{
	struct run_code *code = &splitting->code;

	for (uint32_t i = 0; i < code->blocks->blocks.count; i++) {
		const struct counted_blocks *block = &code->blocks->blocks.items[i];

		if (visit(splitting, block->event_kind,
			  symbolize_in(block->graph->dso, counted_blocks_span(block).address)) &&
		    !event_is_counted(run_code_event(code)->event))
			add(code, METRIC_INSTRUCTIONS,
			    position_of_block(code->function, &code->where),
			    loop_around(splitting, i),
			    (double)block->weight * (double)counted_blocks_instructions(block) *
				    run_code_event(code)->executions_per_weight,
			    0);
	}
}

bool run_add_parts(struct comparison *comparison, struct run *run, const subject_marks *wanted)
{
	struct splitting splitting = { .code = run_code_of(comparison, run),
				       .wanted = wanted,
				       .loops = program_loops(run->query) };
	bool ok = (splitting.code.blocks = program_blocks(run->query)) && splitting.loops &&
		  array_reset(&splitting.loop_parts, splitting.loops->all.count);

	if (ok) {
		add_loops(&splitting);
		add_ips(&splitting);
		add_branches(&splitting);
		add_blocks(&splitting);
	}
	array_free(&splitting.loop_parts);
	return run_code_close(&splitting.code) && ok;
}
