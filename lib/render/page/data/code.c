/* SPDX-License-Identifier: MIT */
/* The code of every function that was seen, in packs, so that opening one unpacks little else. */
#include "render/page/data/contents.h"

#include "analysis/blocks/blocks.h"
#include "analysis/samples/timeline.h"
#include "program/functions.h"
#include "program/loops/loops.h"
#include "render/page/data/places.h"
#include "table/flow_columns.h"
#include "table/table.h"

/* Code that a listing must have, since something was counted in it or links to it. */
struct landmark {
	struct dso *dso; /* may be NULL */
	struct span span;
	uint32_t function;
	uint32_t block; /* among the executed ones, or KEY_NONE for a place */
	bool starts_instruction;
};

/* Set `places`, and zero the rest. */
struct disassembly {
	struct places *places;
	struct result_table runs, instructions; /* a run is instructions with no gap between them */
	size_t listed;                          /* instructions, of all functions so far */
};

enum {
	BYTES_AROUND_A_SAMPLE = 32
};

struct walk {
	struct disassembly *disassembly;
	uint32_t function;
	bool is_whole, has_blocks;
	struct dso *dso;
	const struct symbol *symbol; /* generated code may have several for one function */
	uint64_t next;               /* the start of an instruction, past all that are listed */
	struct instruction decoded;  /* the one at `next` */
	struct span run;
	size_t run_length;
};

static bool decode_next(struct walk *walk)
{
	walk->decoded = dso_instruction(walk->dso, walk->next);
	return walk->decoded.length;
}

static void end_run(struct walk *walk)
{
	struct result_table *runs = &walk->disassembly->runs;

	if (!walk->run_length)
		return;
	COUNT_COLUMN(runs, "function", true, walk->function);
	ADDRESS_COLUMN(runs, "address", true, walk->run.address);
	COUNT_COLUMN(runs, "length", true, walk->run_length);
	table_end_row(runs);
	walk->run_length = 0;
}

/* Lists `size` bytes at `next`, and moves past them. `text` is NULL without their code. */
static void add_row(struct walk *walk, uint64_t size, const char *text, uint32_t callee)
{
	struct disassembly *disassembly = walk->disassembly;
	struct symbolized where =
		walk->dso ? symbolize_in(walk->dso, walk->next) : (struct symbolized){ 0 };

	if (walk->next != span_end(walk->run))
		end_run(walk);
	if (!walk->run_length++)
		walk->run = (struct span){ .address = walk->next };
	walk->run.size += size;
	walk->next += size;
	COUNT_COLUMN(&disassembly->instructions, "size", true, size);
	TEXT_COLUMN(&disassembly->instructions, "text", text);
	ROW_COLUMN(&disassembly->instructions, "frame", places_frame(disassembly->places, &where));
	ROW_COLUMN(&disassembly->instructions, "callee", callee);
	table_end_row(&disassembly->instructions);
	disassembly->listed++;
}

/* The other function whose start the decoded instruction leads to, or KEY_NONE. */
static uint32_t find_callee(const struct walk *walk)
{
	struct symbolized target = outside_target(
		&(struct symbolized){ .dso = walk->dso, .symbol = walk->symbol }, &walk->decoded);

	return target.symbol && target.address == target.symbol->span.address
		       ? places_function(walk->disassembly->places, &target)
		       : KEY_NONE;
}

static void add_decoded(struct walk *walk)
{
	add_row(walk, walk->decoded.length, instruction_format(&walk->decoded).text,
		find_callee(walk));
}

/* Moves past the instructions that end by `limit`. Gives whether the one after them holds it. */
static bool advance_to(struct walk *walk, uint64_t limit)
{
	while (walk->next <= limit && decode_next(walk)) {
		if (walk->decoded.length > limit - walk->next)
			return true;
		if (walk->is_whole)
			add_decoded(walk);
		else
			walk->next += walk->decoded.length;
	}
	return false;
}

static void finish_symbol(struct walk *walk)
{
	if (walk->symbol && walk->is_whole)
		advance_to(walk, span_end(walk->symbol->span));
}

static void enter_symbol(struct walk *walk, const struct landmark *landmark)
{
	const struct symbol *symbol =
		landmark->dso ? dso_function(landmark->dso, landmark->span.address) : NULL;

	if (symbol == walk->symbol && landmark->dso == walk->dso)
		return;
	finish_symbol(walk);
	walk->dso = landmark->dso;
	walk->symbol = symbol;
	walk->next = max_u64(walk->next, symbol ? symbol->span.address : 0);
}

static void add_span(struct walk *walk, struct span span, bool starts_instruction)
{
	bool is_in_step = walk->symbol && (walk->is_whole || !starts_instruction) &&
			  advance_to(walk, span.address);

	if (walk->next < span.address && (starts_instruction || !is_in_step)) {
		walk->next = span.address;
		if (!starts_instruction)
			add_row(walk, span.size, NULL, KEY_NONE);
	}
	while (walk->next < span_end(span)) {
		if (decode_next(walk))
			add_decoded(walk);
		else
			add_row(walk, span_end(span) - walk->next, NULL, KEY_NONE);
	}
}

static void add_landmark(struct walk *walk, const struct landmark *landmark)
{
	uint64_t address = landmark->span.address;

	enter_symbol(walk, landmark);
	/* With no block to give it a context, a lone instruction would say little. */
	if (!walk->is_whole && !walk->has_blocks && walk->symbol &&
	    dso_code(walk->dso, address).size)
		add_span(walk,
			 span_clip(walk->symbol->span,
				   address - min_u64(address, BYTES_AROUND_A_SAMPLE),
				   saturating_add(address, BYTES_AROUND_A_SAMPLE)),
			 false);
	else
		add_span(walk, landmark->span, landmark->starts_instruction);
}

/* Adds one function. Its landmarks are in order of address, and then the larger first. */
static void disassembly_add(struct disassembly *disassembly, const struct landmark *first,
			    const struct landmark *end, bool is_whole)
{
	struct walk walk = { .disassembly = disassembly,
			     .function = first->function,
			     .is_whole = is_whole };

	for (const struct landmark *landmark = first; landmark < end; landmark++)
		walk.has_blocks |= landmark->block != KEY_NONE;
	for (const struct landmark *landmark = first; landmark < end; landmark++)
		add_landmark(&walk, landmark);
	finish_symbol(&walk);
	end_run(&walk);
}

/* Writes the tables of the functions that were added since the last call. */
static void disassembly_put(struct disassembly *disassembly, struct json *json)
{
	table_put_object(&disassembly->runs, json, "runs");
	table_put_object(&disassembly->instructions, json, "instructions");
}

/* What one function did under one kind of event. */
struct function_flow {
	uint64_t instructions_run;
	uint64_t mispredicts, predictions;
	uint64_t cycles[POWER_BINS]; /* from one taken branch to the next */
	bool has_run;
};

/* Set all above `blocks`, and zero the rest. */
struct page_flow {
	struct places *places;
	const struct block_counts *counts;
	const struct loops *loops;
	struct result_table blocks, edges, cycles, totals;
	ARRAY(struct function_flow) kinds; /* of the function that is being added */
	struct block_row row;
	sort_list bins;
};

static void put_block(struct page_flow *flow, uint32_t function, uint32_t block)
{
	const struct block_row *row = &flow->row;
	struct result_table *table = &flow->blocks;
	size_t edges = 0;

	array_each (next, &row->successors) {
		if (!next->is_taken)
			continue;
		ROW_COLUMN(&flow->edges, "to", places_add(flow->places, &next->where, true));
		COUNT_COLUMN(&flow->edges, "weight", true, next->weight);
		table_end_row(&flow->edges);
		edges++;
	}
	table->chosen = "function event address size isConditional loop edges kind count weight "
			"mispredicts predictions total_cycles timed";
	COUNT_COLUMN(table, "function", true, function);
	COUNT_COLUMN(table, "event", true, row->counted->event_kind);
	ADDRESS_COLUMN(table, "address", true, row->span.address);
	COUNT_COLUMN(table, "size", true, row->span.size);
	BOOLEAN_COLUMN(table, "isConditional", true, block_row_is_conditional(row));
	ROW_COLUMN(table, "loop", flow->loops->innermost.items[block]);
	COUNT_COLUMN(table, "edges", true, edges);
	block_columns(table, row, 0, true);
	table_end_row(table);
}

static bool add_cycles(struct page_flow *flow, struct function_flow *sum)
{
	const struct counted_blocks *counted = flow->row.counted;

	flow->bins.count = 0;
	for (uint32_t exit = 0; exit < counted->exit_count; exit++)
		if (!histograms_gather(&flow->counts->counts->ranges.cycles,
				       flow->counts->sound.items[counted->first_exit + exit].number,
				       &flow->bins))
			return false;
	array_each (bin, &flow->bins)
		if (bin->key)
			sum->cycles[power_bin(bin->key)] += bin->value;
	return true;
}

/* Adds an executed block, by its number. False when memory runs out. */
static bool page_flow_add(struct page_flow *flow, uint32_t function, uint32_t block)
{
	const struct counted_blocks *counted = &flow->counts->blocks.items[block];
	struct function_flow *sum;

	if (!array_extend(&flow->kinds, counted->event_kind + 1) ||
	    !block_row_fill(&flow->row, flow->counts, counted))
		return false;
	put_block(flow, function, block);
	sum = &flow->kinds.items[counted->event_kind];
	sum->has_run = true;
	sum->instructions_run = saturating_add(sum->instructions_run, instructions_run(counted));
	sum->mispredicts = saturating_add(sum->mispredicts, flow->row.taken.mispredicts);
	sum->predictions = saturating_add(sum->predictions, flow->row.taken.predictions);
	return add_cycles(flow, sum);
}

/* Call after the last block of each function. */
static void page_flow_end_function(struct page_flow *flow, uint32_t function)
{
	for (size_t kind = 0; kind < flow->kinds.count; kind++) {
		const struct function_flow *sum = &flow->kinds.items[kind];

		if (!sum->has_run)
			continue;
		COUNT_COLUMN(&flow->totals, "function", true, function);
		COUNT_COLUMN(&flow->totals, "event", true, kind);
		COUNT_COLUMN(&flow->totals, "instructions", true, sum->instructions_run);
		COUNT_COLUMN(&flow->totals, "mispredicts", sum->predictions, sum->mispredicts);
		table_end_row(&flow->totals);
		for (size_t bin = 0; bin < POWER_BINS; bin++) {
			if (!sum->cycles[bin])
				continue;
			COUNT_COLUMN(&flow->cycles, "function", true, function);
			COUNT_COLUMN(&flow->cycles, "event", true, kind);
			COUNT_COLUMN(&flow->cycles, "bin", true, bin);
			COUNT_COLUMN(&flow->cycles, "count", true, sum->cycles[bin]);
			table_end_row(&flow->cycles);
		}
	}
	flow->kinds.count = 0;
}

/* Writes the tables of the functions that were added since the last call. */
static void page_flow_put(struct page_flow *flow, struct json *json)
{
	table_put_object(&flow->blocks, json, "blocks");
	table_put_object(&flow->edges, json, "edges");
	table_put_object(&flow->cycles, json, "cycles");
}

/* Writes the totals of all the functions, and frees it. */
static void page_flow_finish(struct page_flow *flow, struct json *json)
{
	table_put_object(&flow->totals, json, "totals");
	array_free(&flow->kinds);
	array_free(&flow->bins);
	block_row_free(&flow->row);
}

enum {
	/* Functions are whole, the hottest first, until the page has this many instructions. */
	WHOLE_INSTRUCTIONS = 100000,
	INSTRUCTIONS_IN_A_PACK = 20000,
};

struct packing {
	struct parts *parts;
	struct places *places;
	ARRAY(struct landmark) landmarks;
	struct disassembly disassembly;
	struct page_flow flow;
	uint32_t pack;
	size_t packed; /* instructions, in the packs before it */
};

static int compare_landmarks(const void *a_item, const void *b_item)
{
	const struct landmark *a = a_item, *b = b_item;
	int order = compare_u64(a->function, b->function);

	if (!order)
		order = compare_u64(a->span.address, b->span.address);
	if (!order)
		order = compare_u64(b->span.size, a->span.size);
	return order ? order : compare_u64(a->block, b->block);
}

static bool add_block(struct packing *packing, const struct block_counts *blocks, uint32_t number)
{
	const struct counted_blocks *counted = &blocks->blocks.items[number];
	struct span span = counted_blocks_span(counted);
	struct symbolized start = symbolize_in(counted->graph->dso, span.address);
	uint32_t function = places_function(packing->places, &start);
	uint64_t *heat;

	if (function == KEY_NONE)
		return false;
	heat = &packing->places->functions.items[function].heat;
	*heat = saturating_add(*heat, counted->count);
	return !symbolizer_shows(blocks->symbolizer, &start, span.size) ||
	       array_append(&packing->landmarks, ((struct landmark){ .dso = start.dso,
								     .span = span,
								     .function = function,
								     .block = number,
								     .starts_instruction = true }));
}

static bool find_landmarks(struct packing *packing, const struct block_counts *blocks)
{
	if (!array_reserve(&packing->landmarks, blocks->blocks.count + packing->places->all.count))
		return false;
	array_each (place, &packing->places->all)
		packing->landmarks.items[packing->landmarks.count++] =
			(struct landmark){ .dso = place->dso,
					   .span = { .address = place->address, .size = 1 },
					   .function = place->function,
					   .block = KEY_NONE,
					   .starts_instruction = place->starts_instruction };
	for (uint32_t number = 0; number < blocks->blocks.count; number++)
		if (!add_block(packing, blocks, number))
			return false;
	array_sort(&packing->landmarks, compare_landmarks);
	return !packing->places->failed;
}

/* Gives the first landmark of each function, the hottest function first. */
static bool order_by_heat(const struct packing *packing, sort_list *order)
{
	const struct landmark *landmarks = packing->landmarks.items;

	for (size_t i = 0; i < packing->landmarks.count; i++)
		if ((!i || landmarks[i].function != landmarks[i - 1].function) &&
		    !array_append(order,
				  ((struct sort_item){ .key = ~packing->places->functions
								       .items[landmarks[i].function]
								       .heat,
						       .value = i })))
			return false;
	return sort_items(order->items, order->count);
}

static void end_pack(struct packing *packing)
{
	struct json *json = part_begin(packing->parts);

	disassembly_put(&packing->disassembly, json);
	page_flow_put(&packing->flow, json);
	part_end(packing->parts, "code-%u", packing->pack++);
	packing->packed = packing->disassembly.listed;
}

static bool add_function(struct packing *packing, const struct landmark *first, bool has_all_code)
{
	const struct landmark *end = first,
			      *limit = packing->landmarks.items + packing->landmarks.count;

	if (packing->disassembly.listed - packing->packed >= INSTRUCTIONS_IN_A_PACK)
		end_pack(packing);
	for (; end < limit && end->function == first->function; end++)
		if (end->block != KEY_NONE &&
		    !page_flow_add(&packing->flow, end->function, end->block))
			return false;
	page_flow_end_function(&packing->flow, first->function);
	disassembly_add(&packing->disassembly, first, end,
			has_all_code || packing->disassembly.listed < WHOLE_INSTRUCTIONS);
	packing->places->functions.items[first->function].pack = packing->pack;
	return true;
}

void code_put(struct parts *parts, struct places *places, const struct block_counts *blocks,
	      const struct loops *loops, bool has_all_code)
{
	struct packing packing = { .parts = parts,
				   .places = places,
				   .disassembly.places = places,
				   .flow = { .places = places, .counts = blocks, .loops = loops } };
	sort_list order = { 0 };
	bool ok = find_landmarks(&packing, blocks) && order_by_heat(&packing, &order);

	array_each (item, &order)
		ok = ok &&
		     add_function(&packing, &packing.landmarks.items[item->value], has_all_code);
	end_pack(&packing);
	page_flow_finish(&packing.flow, part_begin(parts));
	part_end(parts, "flow");
	parts->page->failed |= !ok;
	array_free(&order);
	array_free(&packing.landmarks);
}
