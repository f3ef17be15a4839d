/* SPDX-License-Identifier: MIT */
#include "render/page/data/disassembly.h"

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
	uint32_t frame; /* of the last row */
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

static void add_inlinings(struct walk *walk, uint32_t frame)
{
	struct disassembly *disassembly = walk->disassembly;
	struct places *places = disassembly->places;

	for (; frame != KEY_NONE && places->frames.items[frame].inlined != KEY_NONE;
	     frame = places->frames.items[frame].caller) {
		const uint64_t key[] = { pack_pair(walk->function,
						   places->frames.items[frame].inlined) };
		uint32_t number = key_table_add(&disassembly->inlining_keys, &key);

		places->failed |= number == KEY_NONE;
		if (number != disassembly->inlinings.rows)
			continue;
		COUNT_COLUMN(&disassembly->inlinings, "function", true, walk->function);
		COUNT_COLUMN(&disassembly->inlinings, "inlined", true,
			     places->frames.items[frame].inlined);
		table_end_row(&disassembly->inlinings);
	}
}

static uint32_t shape_of_next(const struct walk *walk, uint64_t size)
{
	struct places *places = walk->disassembly->places;
	uint32_t shape = compared_shape(places->compared, walk->dso,
					(struct span){ .address = walk->next, .size = size });

	places->failed |= shape == KEY_NONE;
	return shape;
}

/* Lists `size` bytes at `next`, and moves past them. `text` is NULL without their code. */
static void add_row(struct walk *walk, uint64_t size, const char *text, uint32_t callee)
{
	struct disassembly *disassembly = walk->disassembly;
	struct symbolized where =
		walk->dso ? symbolize_in(walk->dso, walk->next) : (struct symbolized){ 0 };
	uint32_t frame = places_frame(disassembly->places, &where);

	if (frame != walk->frame)
		add_inlinings(walk, frame);
	walk->frame = frame;
	if (walk->next != span_end(walk->run))
		end_run(walk);
	if (!walk->run_length++)
		walk->run = (struct span){ .address = walk->next };
	walk->run.size += size;
	COUNT_COLUMN(&disassembly->instructions, "size", true, size);
	TEXT_COLUMN(&disassembly->instructions, "text", text);
	ROW_COLUMN(&disassembly->instructions, "frame", frame);
	ROW_COLUMN(&disassembly->instructions, "callee", callee);
	if (disassembly->places->compared.comparison)
		ROW_COLUMN(&disassembly->instructions, "shape",
			   text ? shape_of_next(walk, size) : KEY_NONE);
	table_end_row(&disassembly->instructions);
	walk->next += size;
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

void disassembly_add(struct disassembly *disassembly, const struct landmark *first,
		     const struct landmark *end, bool is_whole)
{
	struct walk walk = { .disassembly = disassembly,
			     .function = first->function,
			     .is_whole = is_whole,
			     .frame = KEY_NONE };

	for (const struct landmark *landmark = first; landmark < end; landmark++)
		walk.has_blocks |= landmark->block != KEY_NONE;
	for (const struct landmark *landmark = first; landmark < end; landmark++)
		add_landmark(&walk, landmark);
	finish_symbol(&walk);
	end_run(&walk);
}

void disassembly_put(struct disassembly *disassembly, struct json *json)
{
	table_put_object(&disassembly->runs, json, "runs");
	table_put_object(&disassembly->instructions, json, "instructions");
}

void disassembly_finish(struct disassembly *disassembly, struct json *json)
{
	table_put_object(&disassembly->inlinings, json, "inlinings");
	key_table_free(&disassembly->inlining_keys);
}
