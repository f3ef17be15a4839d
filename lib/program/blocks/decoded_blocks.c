/* SPDX-License-Identifier: MIT */
#include "program/blocks/decoded_blocks.h"

#include "base/numbers.h"

struct sweep {
	struct dso *dso;
	struct head_cache *decoder;
	uint64_t reached;       /* all code below this address has been swept */
	block_list runs;        /* blocks that are split after branches, but not yet at targets */
	ARRAY(uint8_t) lengths; /* of all the instructions in `runs` */
	sort_list targets;
};

static bool add_instruction(struct sweep *sweep, struct block *run,
			    const struct instruction *instruction)
{
	run->span.size += instruction->length;
	run->instructions++;
	run->last_length = instruction->length;
	run->type = (uint8_t)instruction->type;
	run->target = instruction->target;
	run->may_branch = instruction->may_branch;
	run->may_fall_through = instruction->may_fall_through;
	run->is_direct = instruction->is_direct;
	return array_append(&sweep->lengths, instruction->length) &&
	       (!instruction->is_direct ||
		array_append(&sweep->targets,
			     ((struct sort_item){ .key = instruction->target, .value = 0 })));
}

/* Decodes the first `size` bytes and the padding after them, or as far as they are instructions. */
static bool sweep_code(struct sweep *sweep, uint64_t start, struct pebt_bytes code, size_t size)
{
	struct block run = { 0 };
	uint32_t machine = dso_machine(sweep->dso);
	size_t padding = isa_padding(machine, code_after(code, size));
	struct code_walk walk = code_walk_start(
		machine, code, (struct span){ .address = start, .size = size + padding });
	const struct instruction *instruction = &walk.instruction;

	walk.cache = sweep->decoder;
	while (code_walk_next(&walk)) {
		if (!run.instructions)
			run = (struct block){ .span.address = instruction->address,
					      .starts_with_lock = instruction->starts_with_lock,
					      .is_padding = instruction->address - start >= size };
		if (!add_instruction(sweep, &run, instruction) ||
		    (run.may_branch && !array_append(&sweep->runs, run)))
			return false;
		if (run.may_branch)
			run.instructions = 0;
	}
	sweep->reached = walk.next;
	return !run.instructions || array_append(&sweep->runs, run);
}

static bool sweep_from(struct sweep *sweep, uint64_t start, const struct symbol *function)
{
	struct pebt_bytes code = dso_code(sweep->dso, start);

	return sweep_code(sweep, start, code,
			  function ? min_u64(span_end(function->span) - start, code.size)
				   : isa_run_length(dso_machine(sweep->dso), code));
}

/*
 * Decodes the function around an executed address. If data amid the code stops the sweep early, it
 * starts again at that address.
 */
static bool sweep_around(struct sweep *sweep, uint64_t address)
{
	const struct symbol *function =
		address < sweep->reached ? NULL : dso_function(sweep->dso, address);

	if (function && function->span.address >= sweep->reached &&
	    !sweep_from(sweep, function->span.address, function))
		return false;
	return address < sweep->reached || sweep_from(sweep, address, function);
}

static bool sweep_all(struct sweep *sweep, const struct branch_ends *ends)
{
	const sort_list *sources = &ends->sources, *targets = &ends->targets;

	for (size_t source = 0, target = 0; source < sources->count || target < targets->count;) {
		bool source_is_next = target == targets->count ||
				      (source < sources->count &&
				       sources->items[source].key < targets->items[target].key);

		if (!sweep_around(sweep, source_is_next ? sources->items[source++].key
							: targets->items[target++].key))
			return false;
	}
	return true;
}

/*
 * Splits a run at the branch targets in it, ignoring any inside an instruction. `*next` indexes the
 * first of the sorted targets that has not been passed.
 */
static bool split_run(const struct sweep *sweep, struct block run, const uint8_t *lengths,
		      size_t *next, block_list *blocks)
{
	struct block head = { .span.address = run.span.address,
			      .may_fall_through = true,
			      .starts_with_lock = run.starts_with_lock };

	for (const uint8_t *last = lengths + run.instructions - 1; lengths < last; lengths++) {
		head.span.size += *lengths;
		head.last_length = *lengths;
		head.instructions++;
		while (*next < sweep->targets.count &&
		       sweep->targets.items[*next].key < span_end(head.span))
			++*next;
		if (*next == sweep->targets.count ||
		    sweep->targets.items[*next].key != span_end(head.span))
			continue;
		if (!array_append(blocks, head))
			return false;
		run.span = (struct span){ .address = span_end(head.span),
					  .size = run.span.size - head.span.size };
		run.instructions -= head.instructions;
		run.starts_with_lock = false;
		head = (struct block){ .span.address = run.span.address, .may_fall_through = true };
	}
	return array_append(blocks, run);
}

bool decode_blocks(struct dso *dso, struct head_cache *decoder, const struct branch_ends *ends,
		   block_list *blocks)
{
	struct sweep sweep = { .dso = dso, .decoder = decoder };
	bool ok = sweep_all(&sweep, ends) && array_append_all(&sweep.targets, &ends->targets) &&
		  sort_items(sweep.targets.items, sweep.targets.count);

	for (size_t i = 0, instruction = 0, target = 0; ok && i < sweep.runs.count;
	     instruction += sweep.runs.items[i++].instructions)
		ok = split_run(&sweep, sweep.runs.items[i], &sweep.lengths.items[instruction],
			       &target, blocks);

	array_free(&sweep.runs);
	array_free(&sweep.lengths);
	array_free(&sweep.targets);
	return ok;
}
