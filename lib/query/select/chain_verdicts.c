/* SPDX-License-Identifier: MIT */
/* Judges samples by the functions in their call chains, which it reads as call_tree.c does. */
#include "query/select/selection.h"

#include "base/error.h"

struct chain_judge {
	const struct selection *selection;
	const struct batch *batch;
	ARRAY(const struct judged_object *) objects; /* by slot; NULL if nothing is known */
	struct key_table addresses;
	ARRAY(uint8_t) verdicts; /* parallel to those */
	uint64_t samples, without_chain, cut;
	int result; /* the first failure */
	struct pebt_error *err;
};

/* Where a sample's frames and branch entries lie among those of its batch. */
struct chain {
	size_t row;
	size_t first_frame, end_frame;
	size_t first_entry, end_entry;
};

static unsigned judge_part(struct chain_judge *judge, struct slot_address at, enum frame_part part)
{
	const struct selection *selection = judge->selection;
	const struct judged_object *object = judge->objects.items[at.slot];
	const uint64_t key[] = { at.slot, at.displacement, part };
	uint32_t number;
	int verdict;

	if (!object || judge->result < 0)
		return 0;
	number = key_table_add(&judge->addresses, &key);
	if (number < judge->verdicts.count)
		return judge->verdicts.items[number];
	verdict = selection->judge_frame(
		selection->survey, object,
		batch_slot(judge->batch, at.slot).start.offset + at.displacement, part, judge->err);
	if (verdict >= 0 &&
	    (number == KEY_NONE || !array_append(&judge->verdicts, (uint8_t)verdict)))
		verdict = error_no_memory(judge->err);
	if (verdict >= 0)
		return (unsigned)verdict;
	judge->result = verdict;
	return 0;
}

static unsigned judge_address(struct chain_judge *judge, struct slot_address at)
{
	return judge_part(judge, at, FRAME_ALL);
}

static bool passes(const struct chain_judge *judge, unsigned named)
{
	return (named | criterion_on_nothing(&judge->selection->criteria[SELECT_UNDER])) ==
	       VERDICT_WANTED;
}

static bool is_unmapped(struct slot_address at, uint64_t address)
{
	return !at.slot && at.displacement == address;
}

static bool is_in_kernel(const struct batch *batch, struct slot_address at)
{
	return at.slot ? batch_slot(batch, at.slot).flags & PEBT_MAPPING_KERNEL
		       : at.displacement >= KERNEL_HALF;
}

static struct batch_branch branch_of_entry(const struct batch *batch, size_t entry)
{
	return batch_branch(batch, batch_entry(batch, entry).branch);
}

/* As sample_location(). */
static struct slot_address sampled_address(const struct batch *batch,
					   const struct pebt_event *event,
					   const struct chain *chain)
{
	struct slot_address ip = *batch_ip(batch, chain->row);
	struct batch_branch newest;

	if (chain->first_entry == chain->end_entry ||
	    !event_can_be_rewound(&batch->stored.recording, event) ||
	    batch_ip_is_exact(batch, chain->row))
		return ip;
	newest = branch_of_entry(batch, chain->end_entry - 1);
	return newest.to.slot == ip.slot && newest.to.displacement == ip.displacement &&
			       !is_unmapped(newest.from, 0)
		       ? newest.from
		       : ip;
}

/*
 * The first frame is where the interrupt came, which may be past a precise IP. Neither it nor one
 * that follows a marker is a return address.
 */
static unsigned judge_frames(struct chain_judge *judge, const struct chain *chain, bool kernel_only)
{
	const struct batch *batch = judge->batch;
	const struct slot_address *ip = batch_ip(batch, chain->row);
	bool is_first = true, is_return_address = false;
	unsigned verdict = 0;

	for (size_t frame = chain->first_frame; frame < chain->end_frame; frame++) {
		struct slot_address at = batch_frame(batch, frame);

		if (!at.slot && (!at.displacement || at.displacement >= FIRST_CONTEXT_MARKER)) {
			is_return_address = false;
			continue;
		}
		if (kernel_only && is_return_address && !is_in_kernel(batch, at))
			break;
		at.displacement -= is_return_address;
		if (!is_first || !ip || is_in_kernel(batch, at) != is_in_kernel(batch, *ip))
			verdict |= judge_address(judge, at);
		is_first = false;
		is_return_address = true;
	}
	return verdict;
}

/* The branch stack holds the calls that are open. A full one has lost the oldest. */
static unsigned judge_open_calls(struct chain_judge *judge, const struct chain *chain, bool *is_cut)
{
	unsigned verdict = 0;
	size_t used = 0;

	for (; used < chain->end_entry - chain->first_entry; used++) {
		struct slot_address from =
			branch_of_entry(judge->batch, chain->end_entry - 1 - used).from;

		if (is_unmapped(from, 0))
			break;
		verdict |= judge_address(judge, from);
	}
	*is_cut = used && used == judge->batch->stored.recording.cpu->lbr_depth.value;
	return verdict;
}

static bool passes_chain(struct chain_judge *judge, const struct pebt_event *event,
			 const struct chain *chain)
{
	const struct batch *batch = judge->batch;
	bool has_frames = chain->first_frame < chain->end_frame;
	bool logs_calls = event->branch_filter & BRANCH_FILTER_CALL_STACK;
	bool has_calls = logs_calls && chain->first_entry < chain->end_entry;
	bool is_cut =
		has_frames && is_unmapped(batch_frame(batch, chain->end_frame - 1), PEBT_CHAIN_CUT);
	unsigned named = judge_frames(judge, chain, has_calls);

	if (batch_ip(batch, chain->row))
		named |= judge_address(judge, sampled_address(batch, event, chain));
	if (has_calls)
		named |= judge_open_calls(judge, chain, &is_cut);
	judge->samples++;
	judge->without_chain += !has_frames && !logs_calls;
	judge->cut += is_cut && !named;
	return passes(judge, named);
}

/* A context is all of a function's own work, of which inlined code is an unknown part. */
static bool passes_context(struct chain_judge *judge, const struct chain *chain)
{
	const struct batch *batch = judge->batch;
	struct slot_address entry = batch_frame(batch, chain->first_frame);
	unsigned named = judge_part(judge, entry, FRAME_REAL);

	for (size_t frame = chain->first_frame + 1; frame < chain->end_frame; frame++) {
		struct slot_address call = batch_frame(batch, frame);

		call.displacement--;
		named |= judge_address(judge, call);
	}
	if (!(named & VERDICT_UNWANTED)) {
		unsigned inlined = judge_part(judge, entry, FRAME_INLINED_ANYWHERE);

		if (passes(judge, named) ? inlined & VERDICT_UNWANTED : inlined & VERDICT_WANTED)
			judge->result = error_set(
				judge->err, PEBT_EINVAL,
				"--under names a function that was inlined, whose work an exact "
				"trace does not keep by caller; name one that it was inlined into");
	}
	judge->samples++;
	judge->cut +=
		!named && (is_unmapped(entry, PEBT_CHAIN_MERGED) ||
			   is_unmapped(batch_frame(batch, chain->end_frame - 1), PEBT_CHAIN_CUT));
	return passes(judge, named);
}

/* An instruction's count is not kept by caller, so the contexts must stand for it. */
static bool passes_exact(struct chain_judge *judge, const struct chain *chain)
{
	const struct selection *selection = judge->selection;

	if (!recording_has_contexts(&judge->batch->stored.recording))
		judge->result = error_set(judge->err, PEBT_EINVAL,
					  "--under needs callers, and its exact counts have none");
	else if (!selection->takes_contexts)
		judge->result =
			error_set(judge->err, PEBT_EINVAL,
				  "an exact trace has callers only for whole functions, so --under "
				  "works in `hot`, `calls`, and folded and pprof exports; `pebt "
				  "record --within FUNCTION` serves the rest");
	else if (selection->is_inverted)
		judge->result = error_set(
			judge->err, PEBT_EINVAL,
			"--under cannot be inverted on an exact trace; ! before a name negates it");
	return judge->result == 0 && !batch_ip(judge->batch, chain->row) &&
	       chain->first_frame < chain->end_frame && passes_context(judge, chain);
}

static void judge_samples(struct chain_judge *judge, bool *kept)
{
	const struct batch *batch = judge->batch;
	bool has_contexts = recording_has_contexts(&batch->stored.recording);

	for (struct chain chain = { 0 }; judge->result == 0 && chain.row < batch->kept.count;
	     chain.row++) {
		const struct pebt_event *event =
			batch->stored.recording.events[batch_context_of(batch, chain.row).event];

		chain.first_frame = chain.end_frame;
		chain.end_frame += batch_frame_count(batch, chain.row);
		chain.first_entry = chain.end_entry;
		chain.end_entry += batch_depth(batch, chain.row);
		if (kept[chain.row])
			kept[chain.row] = event_is_exact(event) || (has_contexts &&
								    event_has_every_branch(event))
						  ? passes_exact(judge, &chain)
						  : passes_chain(judge, event, &chain);
	}
}

static unsigned parts_needed(const struct pebt_recording *recording)
{
	unsigned parts = BATCH_IPS | BATCH_FRAMES;

	for (uint32_t i = 0; i < recording->event_count; i++)
		if (recording->events[i]->branch_filter & BRANCH_FILTER_CALL_STACK ||
		    event_can_be_rewound(recording, recording->events[i]))
			parts |= BATCH_STACKS | BATCH_PRIVILEGES;
	return parts;
}

int judge_chains(const struct selection *selection, struct batch *batch, uint32_t trace,
		 struct pebt_error *err)
{
	struct chain_judge judge = { .selection = selection, .batch = batch, .err = err };

	judge.result = batch_decode(batch, parts_needed(&batch->stored.recording), err);
	if (judge.result == 0 && !array_reset(&judge.objects, batch_slot_count(batch)))
		judge.result = error_no_memory(err);
	for (size_t slot = 1; judge.result == 0 && slot < judge.objects.count; slot++)
		judge.result = selection->find_object(selection->survey, batch, trace,
						      batch_slot(batch, slot),
						      &judge.objects.items[slot], err);
	judge_samples(&judge, batch->kept.items);
	selection->chains->samples += judge.samples;
	selection->chains->without_chain += judge.without_chain;
	selection->chains->cut += judge.cut;
	array_free(&judge.objects);
	array_free(&judge.verdicts);
	key_table_free(&judge.addresses);
	return judge.result < 0 ? judge.result : 1;
}
