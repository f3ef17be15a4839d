/* SPDX-License-Identifier: MIT */
#include "program/blocks/decoded_blocks.h"

#include "base/numbers.h"
#include "base/workers.h"
#include <pthread.h>

enum {
	ENDS_WORTH_A_THREAD = 1 << 12
};

struct sweep {
	struct dso *dso;
	pthread_mutex_t *lock; /* of the dso, which opens its files on demand */
	uint32_t machine;
	uint64_t lowest; /* no start that it has tried is below this */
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
	uint32_t machine = sweep->machine;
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
	struct pebt_bytes code;

	pthread_mutex_lock(sweep->lock);
	code = dso_code(sweep->dso, start);
	sweep->machine = dso_machine(sweep->dso);
	pthread_mutex_unlock(sweep->lock);
	sweep->lowest = min_u64(sweep->lowest, start);
	return sweep_code(sweep, start, code,
			  function ? min_u64(span_end(function->span) - start, code.size)
				   : isa_run_length(sweep->machine, code));
}

/*
 * Decodes the function around an executed address. If data amid the code stops the sweep early, it
 * starts again at that address.
 */
static bool sweep_around(struct sweep *sweep, uint64_t address)
{
	const struct symbol *function;

	if (address < sweep->reached)
		return true;
	pthread_mutex_lock(sweep->lock);
	function = dso_function(sweep->dso, address);
	pthread_mutex_unlock(sweep->lock);

	if (function && function->span.address >= sweep->reached &&
	    !sweep_from(sweep, function->span.address, function))
		return false;
	return address < sweep->reached || sweep_from(sweep, address, function);
}

/* Sweeps around the ends from `first` to `last`. */
static bool sweep_between(struct sweep *sweep, const struct branch_ends *ends, uint64_t first,
			  uint64_t last)
{
	const sort_list *sources = &ends->sources, *targets = &ends->targets;

	for (size_t source = sort_list_from(sources, first),
		    target = sort_list_from(targets, first);
	     source < sources->count || target < targets->count;) {
		bool source_is_next = target == targets->count ||
				      (source < sources->count &&
				       sources->items[source].key < targets->items[target].key);
		uint64_t address = source_is_next ? sources->items[source++].key
						  : targets->items[target++].key;

		if (address > last)
			break;
		if (!sweep_around(sweep, address))
			return false;
	}
	return true;
}

static void sweep_free(struct sweep *sweep)
{
	array_free(&sweep->runs);
	array_free(&sweep->lengths);
	array_free(&sweep->targets);
}

/* A stretch of the code that one thread sweeps. */
struct stretch {
	struct sweep sweep;
	struct head_cache decoder;
	const struct branch_ends *ends;
	uint64_t first, last;
};

static bool sweep_stretch(void *stretches, size_t number)
{
	struct stretch *stretch = (struct stretch *)stretches + number;

	return sweep_between(&stretch->sweep, stretch->ends, stretch->first, stretch->last);
}

/* If the sweep has run on into the stretch, it goes through that itself, as it would alone. */
static bool join_stretch(struct sweep *sweep, const struct stretch *stretch)
{
	const struct sweep *other = &stretch->sweep;

	if (sweep->reached > other->lowest)
		return sweep_between(sweep, stretch->ends, stretch->first, stretch->last);
	sweep->reached = other->lowest == UINT64_MAX ? sweep->reached : other->reached;
	return array_append_all(&sweep->runs, &other->runs) &&
	       array_append_all(&sweep->lengths, &other->lengths) &&
	       array_append_all(&sweep->targets, &other->targets);
}

static bool sweep_in_stretches(struct sweep *sweep, const struct branch_ends *ends, unsigned count)
{
	struct stretch *stretches = calloc(count, sizeof(*stretches));
	uint64_t first = 0;
	bool ok;

	if (!stretches)
		return false;
	for (size_t i = 0; i < count; first = stretches[i++].last + 1) {
		uint64_t end =
			i + 1 < count
				? ends->sources.items[slice_of(ends->sources.count, i, count).end]
					  .key
				: 0;
		const struct symbol *function = end ? dso_function(sweep->dso, end) : NULL;

		end = function ? function->span.address : end;
		stretches[i] = (struct stretch){
			.sweep = *sweep,
			.ends = ends,
			.first = first,
			.last = i + 1 < count ? max_u64(end, max_u64(first, 1)) - 1 : UINT64_MAX
		};
		stretches[i].sweep.decoder = &stretches[i].decoder;
	}
	ok = run_in_parallel(count, count, sweep_stretch, stretches);
	for (size_t i = 0; i < count; i++) {
		ok = ok && join_stretch(sweep, &stretches[i]);
		sweep_free(&stretches[i].sweep);
		head_cache_free(&stretches[i].decoder);
	}
	free(stretches);
	return ok;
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
		   unsigned threads, block_list *blocks)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct sweep sweep = {
		.dso = dso, .lock = &lock, .decoder = decoder, .lowest = UINT64_MAX
	};
	unsigned stretches = threads_for(threads, ends->sources.count / ENDS_WORTH_A_THREAD);
	bool ok = (stretches > 1 ? sweep_in_stretches(&sweep, ends, stretches)
				 : sweep_between(&sweep, ends, 0, UINT64_MAX)) &&
		  array_append_all(&sweep.targets, &ends->targets) &&
		  sort_items(sweep.targets.items, sweep.targets.count);

	for (size_t i = 0, instruction = 0, target = 0; ok && i < sweep.runs.count;
	     instruction += sweep.runs.items[i++].instructions)
		ok = split_run(&sweep, sweep.runs.items[i], &sweep.lengths.items[instruction],
			       &target, blocks);

	sweep_free(&sweep);
	pthread_mutex_destroy(&lock);
	return ok;
}
