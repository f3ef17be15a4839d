/* SPDX-License-Identifier: MIT */
/* The calls of <pebt/program.h>. */
#include <pebt/program.h>

#include "base/error.h"
#include "program/blocks/block_counts.h"
#include "program/program.h"

typedef int block_taker(void *context, const struct pebt_block *block, struct pebt_error *err);

int pebt_program_request(struct pebt_query *query, struct pebt_error *err)
{
	/* An analysis that takes nothing is refused like any other once the query has begun. */
	int ret = pebt_query_add(
		query, &(struct pebt_analysis){ .size = sizeof(struct pebt_analysis) }, err);

	if (ret == 0)
		query_count_branches(query, (struct counting_options){ .with_ranges = true });
	return ret;
}

static struct pebt_location location_at(const struct dso *dso, uint32_t space, uint64_t address)
{
	return public_location(location_in(space, dso_offset(dso, address)));
}

static int give_block(const struct block_counts *blocks, const struct counted_blocks *counted,
		      block_taker *take, void *context, struct pebt_error *err)
{
	const struct span span = counted_blocks_span(counted);
	const struct pebt_event *event =
		identities_event(blocks->counts->identities, counted->event_kind);
	const struct pebt_block block = {
		.size = sizeof(block),
		.event = counted->event_kind,
		.type = block_of(counted)->type,
		.start = location_at(counted->graph->dso, counted->graph->space, span.address),
		.bytes = span.size,
		.flags = event_has_software_branches(event) ? PEBT_BLOCK_SOFTWARE : 0,
		.instructions = counted_blocks_instructions(counted),
		.count = counted->count,
		.weight = counted->weight,
		.executions = counted_blocks_executions(blocks, counted)
	};

	return counted_blocks_are_shown(blocks, counted) ? take(context, &block, err) : 0;
}

static int list_blocks(struct pebt_query *query, bool as_ranges, block_taker *take, void *context,
		       struct pebt_error *err)
{
	int ret = query_settle_location(query, (struct pebt_location){ 0 }, &(struct location){ 0 },
					err);
	const struct block_counts *blocks;
	counted_blocks_list ranges = { 0 };

	if (ret < 0 || !query_counts(query)->options.with_ranges)
		return error_set(err, PEBT_EINVAL,
				 "blocks need pebt_program_request(), and then a run");
	blocks = program_blocks(query);
	if (!blocks)
		return error_no_memory(err);
	note_blocks(query_notes(query), blocks);
	if (as_ranges && !block_counts_list_ranges(blocks, &ranges))
		ret = error_no_memory(err);
	array_each (counted, as_ranges ? &ranges : &blocks->blocks)
		ret = ret ? ret : give_block(blocks, counted, take, context, err);
	array_free(&ranges);
	return ret == 0 && symbolizer_failed(blocks->symbolizer) ? error_no_memory(err) : ret;
}

int pebt_program_blocks(struct pebt_query *query, block_taker *take, void *context,
			struct pebt_error *err)
{
	return list_blocks(query, false, take, context, err);
}

int pebt_program_ranges(struct pebt_query *query, block_taker *take, void *context,
			struct pebt_error *err)
{
	return list_blocks(query, true, take, context, err);
}

int pebt_program_code(struct pebt_query *query, struct pebt_location start, uint64_t bytes,
		      uint32_t flags,
		      int (*take)(void *context, const struct pebt_instruction *instruction,
				  struct pebt_error *err),
		      void *context, struct pebt_error *err)
{
	struct location location;
	struct symbolized where;
	int ret = query_settle_location(query, start, &location, err);

	if (ret < 0)
		return ret;
	if (flags & ~(uint32_t)PEBT_CODE_TEXT)
		return error_set(err, PEBT_EINVAL,
				 "the flags ask for what only a newer libpebt has");
	where = symbolize(query_symbolizer(query), location);
	for (struct code_walk walk =
		     dso_walk(where.dso, span_clip(ALL_ADDRESSES, where.address,
						   saturating_add(where.address, bytes)));
	     ret == 0 && code_walk_next(&walk);) {
		const struct instruction *decoded = &walk.instruction;
		const struct instruction_class class = instruction_classify(decoded);
		struct pebt_instruction instruction = { .size = sizeof(instruction),
							.location = location_at(
								where.dso, location_space(location),
								decoded->address),
							.bytes = decoded->bytes,
							.length = decoded->length,
							.type = decoded->type,
							.mnemonic = class.mnemonic,
							.category = class.category,
							.extension = class.extension };
		struct instruction_text text;

		if (decoded->is_direct)
			instruction.target =
				location_at(where.dso, location_space(location), decoded->target);
		if (flags & PEBT_CODE_TEXT) {
			text = instruction_format(decoded);
			instruction.text = text.text;
		}
		ret = take(context, &instruction, err);
	}
	return ret == 0 && symbolizer_failed(query_symbolizer(query)) ? error_no_memory(err) : ret;
}
