/* SPDX-License-Identifier: MIT */
#include "program/stacks/sampled_stacks.h"

#include "base/error.h"
#include "model/events.h"
#include "model/samples.h"

static bool add_at_stack(struct sampled_stacks *stacks, uint32_t stack, struct sample_tally tally)
{
	if (stack == KEY_NONE || !array_extend(&stacks->by_stack, stack + 1))
		return false;
	sample_tally_add(&stacks->by_stack.items[stack], tally);
	return true;
}

/* Most traces have no callers, and this spares each of their samples a look-up. */
static bool add_without_callers(struct sampled_stacks *stacks, uint32_t ip,
				struct sample_tally tally)
{
	if (ip == KEY_NONE || !array_extend(&stacks->without_callers, ip + 1))
		return false;
	sample_tally_add(&stacks->without_callers.items[ip], tally);
	return true;
}

uint32_t sampled_stacks_add(struct sampled_stacks *stacks, const struct pebt_sample *sample,
			    uint32_t event_kind, uint64_t events)
{
	const struct sample_tally tally = { .samples = sample_repeats(sample), .events = events };
	const struct stack_follower *follower = &stacks->follower;
	uint32_t ip = sampled_ips_add(&stacks->ips, sample, event_kind);
	uint32_t stack =
		ip == KEY_NONE ? KEY_NONE
			       : call_tree_add(&stacks->tree, &stacks->ips, sample, event_kind, ip);

	if (!add_at_stack(stacks, stack, tally) ||
	    (follower->take && !follower->take(follower->context, sample, stack, tally)))
		return KEY_NONE;
	if (!sample_is_context(sample))
		return stack;
	if (!array_extend(&stacks->calls, stack + 1))
		return KEY_NONE;
	stacks->calls.items[stack] = saturating_add(stacks->calls.items[stack], sample->calls);
	return stack;
}

static bool add_at_ip(struct sampled_stacks *stacks, const struct pebt_sample *sample,
		      uint32_t event_kind, uint64_t events)
{
	if (event_kind == KEY_NONE)
		return false;
	if (stacks->follower.take ||
	    sample_has_callers(
		    catalog_recording(stacks->ips.identities->catalog, sample->recording), sample))
		return sampled_stacks_add(stacks, sample, event_kind, events) != KEY_NONE;
	return add_without_callers(
		stacks, sampled_ips_add(&stacks->ips, sample, event_kind),
		(struct sample_tally){ .samples = sample_repeats(sample), .events = events });
}

/* Credits this sample's IP with what the group's other events counted since the previous sample. */
static bool count_readings(struct sampled_stacks *stacks, const struct pebt_sample *sample)
{
	struct identities *identities = stacks->ips.identities;
	bool ok = readings_take(&stacks->readings,
				catalog_recording(identities->catalog, sample->recording), sample);

	for (uint32_t i = 0; ok && i < sample->counter_count; i++) {
		uint32_t event = (uint32_t)sample->counters[i].event;

		if (event != sample->event && stacks->readings.rises.items[i])
			ok = add_at_ip(stacks, sample,
				       identities_event_kind(identities, sample->recording, event),
				       stacks->readings.rises.items[i]);
	}
	return ok;
}

static bool count_sample(struct sampled_stacks *stacks, const struct pebt_sample *sample,
			 uint32_t event_kind)
{
	if (!(sample->has & PEBT_HAS_IP) && !sample_is_context(sample)) {
		const struct pebt_event *event =
			identities_event(stacks->ips.identities, event_kind);

		stacks->without_ip += !event_is_counted(event);
		return true;
	}
	stacks->without_period += !sample->period;
	return add_at_ip(stacks, sample, event_kind, sample_weight(sample)) &&
	       (!sample->counter_count || count_readings(stacks, sample));
}

static int take_sample(void *stacks, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	return count_sample(stacks, sample, event_kind) ? 0 : error_no_memory(err);
}

int sampled_stacks_join(struct sampled_stacks *stacks, struct pebt_query *query,
			struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = stacks,
						.take_sample = take_sample };

	stacks->ips.symbolizer = query_symbolizer(query);
	stacks->ips.identities = query_identities(query);
	stacks->summing_query = query;
	return (stacks->needs_chains ? query_add_for_chains : query_add_summing)(query, &analysis,
										 err);
}

static bool add_plain_ips(struct sampled_stacks *stacks, bool are_exact)
{
	const struct branch_table *plain = query_plain_ips(stacks->summing_query, are_exact);

	for (size_t i = 0; i < branch_table_count(plain); i++) {
		const struct tally tally = branch_table_tally(plain, i);
		struct branch ip = branch_table_branch(plain, i);

		if (!add_without_callers(
			    stacks,
			    sampled_ips_add_plain(&stacks->ips, ip.from, ip.event_kind, are_exact),
			    (struct sample_tally){ .samples = tally.count,
						   .events = tally.weight }))
			return false;
	}
	return true;
}

static bool sum_kinds(struct sampled_stacks *stacks)
{
	size_t count =
		stacks->tree.with_callers || stacks->calls.count ? stacks->by_stack.count : 0;

	if (!array_reset(&stacks->kinds, stacks->ips.identities->events.count))
		return false;
	for (size_t stack = 0; stack < count; stack++) {
		const struct grouped_ip *leaf = any_leaf(stacks, stack);
		struct stack_totals *totals = leaf ? &stacks->kinds.items[leaf->event_kind] : NULL;
		uint64_t *sum;

		if (!totals)
			continue;
		sum = leaf->is_context ? &totals->in_contexts : &totals->at_ips;
		*sum = saturating_add(*sum, stacks->by_stack.items[stack].events);
		if (!leaf->location.object && leaf->location.offset == PEBT_CHAIN_MERGED)
			totals->merged = saturating_add(totals->merged,
							stacks->by_stack.items[stack].events);
		totals->has_contexts |= leaf->is_context;
		totals->has_callers |= call_tree_node(&stacks->tree, stack).caller != 0;
	}
	return true;
}

/* Work that no context covers, as in a merge with a trace that has none, gets a cut chain. */
static bool cover_with_contexts(struct sampled_stacks *stacks, bool *has_added)
{
	for (uint32_t kind = 0; kind < stacks->kinds.count; kind++) {
		const struct stack_totals *totals = &stacks->kinds.items[kind];
		uint64_t rest = totals->at_ips - min_u64(totals->at_ips, totals->in_contexts);
		uint32_t ip;

		if (!totals->has_contexts || !rest || stacks->ips.symbolizer->selection)
			continue;
		*has_added = true;
		ip = sampled_ips_add_context(&stacks->ips, location_of(PEBT_CHAIN_CUT, NULL), kind);
		if (ip == KEY_NONE ||
		    !add_at_stack(stacks, call_tree_add_alone(&stacks->tree, ip),
				  (struct sample_tally){ .samples = rest, .events = rest }))
			return false;
	}
	return true;
}

uint32_t sampled_stacks_chained_kind(const struct sampled_stacks *stacks, uint32_t event_kind)
{
	if (stacks->kinds.items[event_kind].has_callers)
		return event_kind;
	/* A trace of every branch has its contexts under an event of their own. */
	for (uint32_t kind = 0; kind < stacks->kinds.count; kind++)
		if (stacks->kinds.items[kind].has_contexts && !stacks->kinds.items[kind].at_ips &&
		    event_has_every_branch(identities_event(stacks->ips.identities, event_kind)))
			return kind;
	return KEY_NONE;
}

bool sampled_stacks_group(struct sampled_stacks *stacks, enum code_grouping grouping)
{
	bool has_added = false;

	if (stacks->summing_query && !(add_plain_ips(stacks, true) && add_plain_ips(stacks, false)))
		return false;
	stacks->summing_query = NULL;
	for (uint32_t ip = 0; ip < stacks->without_callers.count; ip++)
		if (stacks->without_callers.items[ip].samples &&
		    !add_at_stack(stacks, call_tree_add_alone(&stacks->tree, ip),
				  stacks->without_callers.items[ip]))
			return false;
	array_free(&stacks->without_callers);
	return sampled_ips_group(&stacks->ips, grouping) && sum_kinds(stacks) &&
	       cover_with_contexts(stacks, &has_added) &&
	       (!has_added || (sampled_ips_group(&stacks->ips, grouping) && sum_kinds(stacks))) &&
	       array_extend(&stacks->first_frames, stacks->ips.ips.count);
}

static bool find_frames(struct sampled_stacks *stacks, uint32_t ip)
{
	struct symbolized where =
		symbolize(stacks->ips.symbolizer, stacks->ips.ips.items[ip].location);
	struct source_frames found;

	sampled_ips_frames(&stacks->ips, &where, stacks->ips.ips.items[ip].is_context, &found);
	if (!array_reserve(&stacks->frames, stacks->frames.count + found.count))
		return false;
	stacks->first_frames.items[ip] = (uint32_t)stacks->frames.count + 1;
	for (size_t i = 0; i < found.count; i++)
		stacks->frames.items[stacks->frames.count++] =
			(struct stack_frame){ .ip = ip, .source = found.items[i] };
	return true;
}

bool sampled_stacks_path(struct sampled_stacks *stacks, size_t stack, u32_array *path)
{
	path->count = 0;
	for (struct call_node node = { .caller = stack + 1 }; node.caller;) {
		uint32_t frame;

		node = call_tree_node(&stacks->tree, node.caller - 1);
		if (!stacks->first_frames.items[node.ip] && !find_frames(stacks, (uint32_t)node.ip))
			return false;
		frame = stacks->first_frames.items[node.ip] - 1;
		do {
			if (!array_append(path, frame))
				return false;
		} while (stacks->frames.items[frame++].source.inlined);
	}
	return true;
}

void sampled_stacks_free(struct sampled_stacks *stacks)
{
	sampled_ips_free(&stacks->ips);
	call_tree_free(&stacks->tree);
	readings_free(&stacks->readings);
	array_free(&stacks->by_stack);
	array_free(&stacks->calls);
	array_free(&stacks->kinds);
	array_free(&stacks->without_callers);
	array_free(&stacks->frames);
	array_free(&stacks->first_frames);
}
