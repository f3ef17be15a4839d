/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/follower.h"

#include "capture/step/follower/sending.h"
#include "capture/step/runtime/accesses.h"

enum {
	LEAST_BLOCK_SIZE = 1 << 3, /* where regions change often, so that little is taken back */
	MOST_UNSENT_BRANCHES = 1 << 12,
};

static bool is_recording(const struct follower *follower)
{
	return follower->tally->region || !follower->following->has_regions;
}

static void note_branch(struct follower *follower, struct taken_branch branch)
{
	bool is_wanted = follower_mode(follower) == ENGINE_ORDER ||
			 (follower->is_in_sample && branch.from && branch.to);

	if (is_wanted && is_recording(follower) && !array_append(&follower->branches, branch))
		follower_fail(follower);
}

/* A stack ends where control passes through the kernel. */
static void end_stack(struct follower *follower)
{
	if (follower->is_in_sample)
		follower_send_branches(follower);
}

static bool choose_tally(struct follower *follower, uint32_t region)
{
	struct tally **tally;

	if (!array_extend(&follower->tallies, region + 1))
		return false;
	tally = &follower->tallies.items[region];
	if (!*tally && !(*tally = calloc(1, sizeof(**tally))))
		return false;
	(*tally)->region = region;
	follower->tally = *tally;
	return true;
}

/* Call this after anything that may have changed the callers. */
static void follow_region(struct follower *follower)
{
	struct callers *callers = &follower->callers;
	uint32_t region = callers_bequest(callers).region;

	if (region != follower->tally->region) {
		bool is_outermost = !follower->tally->region || !follower->tally->edges.count;

		follower_send_branches(follower);
		if (!choose_tally(follower, region))
			follower_fail(follower);
		/* So that a benchmark's costs do not depend on those that ran before it. */
		if (region && is_outermost && !follower->tally->edges.count)
			meter_forget(&follower->meter);
	}
	follower->tally->entries += callers->has_entered_region;
	callers->has_entered_region = false;
}

static void report_inlined(struct follower *follower, const char *name)
{
	if (name == follower->inlined_region ||
	    regions_hold(follower->following->regions, follower->tally->region, name))
		return;
	follower->inlined_region = name;
	outbox_put(&follower->outbox, (struct message){ .kind = MESSAGE_INLINED }, name,
		   strlen(name) + 1);
}

/* NULL if there can be no such edge. */
static struct edge *find_edge(struct follower *follower, uint64_t key)
{
	struct code_records *records = follower->following->records;
	struct edge *known = edges_find(&follower->tally->edges, key), edge = { .key = key };
	const char *inlined = NULL;
	bool is_valid;

	if (known)
		return known;
	pthread_mutex_lock(&records->lock);
	is_valid = edge_resolve(&edge, records);
	if (is_valid) {
		const struct fragment_record *from = &records->fragments.items[follower->fragment];

		inlined = from->inlined_region &&
					  records->points.items[edge_point(&edge, records)].end >
						  from->inlined_offset
				  ? from->inlined_region
				  : NULL;
	}
	pthread_mutex_unlock(&records->lock);
	if (inlined)
		report_inlined(follower, inlined);
	if (!is_valid)
		return NULL;
	meter_number_target(&follower->meter, follower->tally, &edge);
	if (!(known = edges_add(&follower->tally->edges, &edge)))
		follower_fail(follower);
	return known;
}

/* `next` is 0 for the kernel. */
static void leave_fragment(struct follower *follower, uint32_t next, uint32_t detail)
{
	struct edge *found = find_edge(
		follower, edge_key(follower->fragment,
				   follower->is_in_syscall ? WAY_OF_SYSCALL : detail, next));
	struct edge edge = found ? *found : (struct edge){ 0 };
	const struct fixed_costs costs = { .instructions = edge.instructions,
					   .cycles = edge.cycles };
	bool was_recording = is_recording(follower);
	uint64_t prediction;

	follower->fragment = found ? next : 0;
	follower->is_in_syscall = false;
	if (!found)
		return;
	found->count++;
	prediction = meter_take_edge(&follower->meter, follower->tally, &edge);
	if (edge_is_branch(&edge))
		note_branch(follower, (struct taken_branch){ .from = edge_source(&edge),
							     .exit = edge.exit,
							     .to = next,
							     .prediction = (uint32_t)prediction });
	/* Only then is each taken branch as likely as any other to begin a stack. */
	follower->is_in_sample &= follower->branches.count > 0;
	if (edge.transfer.kind) {
		callers_take(&follower->callers, &(struct trail_entry){ .detail = detail },
			     &(struct timed_transfer){ .edge = &edge, .costs = costs }, 1);
		follow_region(follower);
	} else {
		callers_charge(&follower->callers, costs, 1);
	}
	if (!was_recording)
		note_branch(follower, (struct taken_branch){ .to = next });
	if (follower->branches.count >=
	    (follower->is_in_sample ? follower->following->settings->depth : MOST_UNSENT_BRANCHES))
		follower_send_branches(follower);
}

/* No branch has led to it. */
static void begin_fragment(struct follower *follower, uint32_t id)
{
	struct code_records *records = follower->following->records;
	const struct fragment_record *fragment;
	struct transfer transfer = { .site = follower->stop_site, .function = KEY_NONE };

	pthread_mutex_lock(&records->lock);
	fragment = code_records_fragment(records, id);
	if (fragment && records->follows_calls)
		transfer.function = code_records_function_of(records, fragment);
	if (transfer.function != KEY_NONE)
		transfer.is_to_entry =
			code_records_function(records, transfer.function)->entry.address ==
			fragment->pc;
	follower->fragment = fragment ? id : 0;
	pthread_mutex_unlock(&records->lock);
	if (transfer.function != KEY_NONE) {
		callers_begin(&follower->callers, transfer, follower->esp);
		follow_region(follower);
	}
}

/* Counts the start of the fragment, up to an offset; or with a `count` of -1 takes that back. */
static void count_stop(struct follower *follower, uint32_t offset, int64_t count)
{
	struct code_records *records = follower->following->records;
	const struct fragment_record *fragment;
	const struct point_record *last;
	struct fixed_costs costs;

	pthread_mutex_lock(&records->lock);
	fragment = code_records_fragment(records, follower->fragment);
	if (!fragment) {
		pthread_mutex_unlock(&records->lock);
		return;
	}
	last = &records->points.items[fragment->first_point + fragment->point_count - 1];
	costs.instructions = code_records_count_before(records, fragment, offset);
	costs.cycles = code_records_cycles_before(records, fragment, costs.instructions);
	follower->is_in_syscall =
		fragment->point_count && last->type == BRANCH_SYSCALL && offset >= last->offset;
	/* One more, so that it reads as a return address. */
	if (records->follows_calls)
		follower->stop_site =
			NO_SITE &
			code_records_add_site(
				records,
				(struct code_address){
					.address = code_records_address(records, follower->fragment,
									costs.instructions)
							   .address +
						   1,
					.mapping = fragment->mapping });
	pthread_mutex_unlock(&records->lock);
	if (costs.instructions)
		sums_add(&follower->tally->stops,
			 (struct sum_key){ .first = follower->fragment,
					   .second = costs.instructions },
			 count);
	callers_charge(&follower->callers, costs, count);
}

/* Follows the thread through its leg, as far as a stretch; or with 0 to the last. */
static void pass_joints(struct follower *follower, uint32_t stretch)
{
	struct code_records *records = follower->following->records;

	for (uint32_t next = UINT32_MAX; next && follower->fragment != stretch;) {
		pthread_mutex_lock(&records->lock);
		next = code_records_next_in_leg(records, follower->fragment);
		pthread_mutex_unlock(&records->lock);
		if (next)
			leave_fragment(follower, next, 0);
	}
}

static void forget_position(struct follower *follower)
{
	follower->fragment = 0;
	follower->is_in_syscall = false;
}

static void end_range(struct follower *follower)
{
	if (follower->fragment && follower->is_in_syscall)
		leave_fragment(follower, 0, 0);
	end_stack(follower);
	forget_position(follower);
}

static void take_fragment(struct follower *follower, struct trail_entry entry)
{
	if (follower->fragment) {
		leave_fragment(follower, entry.what, entry.detail);
		return;
	}
	begin_fragment(follower, entry.what);
	if (follower->fragment)
		note_branch(follower, (struct taken_branch){ .to = entry.what });
}

static void take_entry(struct follower *follower, struct trail_entry entry)
{
	struct callers *callers = &follower->callers;
	uint32_t value = entry.what & TRAIL_VALUE_MASK;

	if (entry.what >> TRAIL_KIND_SHIFT == TRAIL_FRAGMENT) {
		take_fragment(follower, entry);
		return;
	}
	if (settings_need_work(follower->following->settings))
		meter_take_entry(&follower->meter, follower->tally, follower->fragment, entry);
	switch (entry.what >> TRAIL_KIND_SHIFT) {
	case TRAIL_SYSCALL:
		follower->is_in_syscall = true;
		break;
	case TRAIL_STOP:
		end_stack(follower);
		pass_joints(follower, entry.detail);
		count_stop(follower, value, 1);
		follower->fragment = 0;
		break;
	case TRAIL_RESUME:
		take_fragment(follower, (struct trail_entry){ .what = value });
		count_stop(follower, entry.detail, -1);
		break;
	case TRAIL_SIGNAL:
		callers_take_signal(callers, follower->stop_site, entry.detail);
		break;
	case TRAIL_SIGNAL_RETURN:
		callers_return_from_signal(callers);
		follower->esp = entry.detail;
		follow_region(follower);
		break;
	case TRAIL_END:
	case TRAIL_BEGIN:
		end_range(follower);
		follower->esp = entry.detail;
		break;
	case TRAIL_OLD_STACK:
		follower->esp = entry.detail;
		break;
	case TRAIL_NEW_STACK:
		callers_switch(callers, follower->esp, entry.detail, value);
		atomic_fetch_add(&callers->suspended->turn, 1);
		break;
	case TRAIL_TIME:
		end_stack(follower);
		follower->time = (uint64_t)value << 32 | entry.detail;
		break;
	case TRAIL_SAMPLE:
		if (value) /* entries were left out before it */
			forget_position(follower);
		follower->period = entry.detail;
		follower->period_sum += entry.detail;
		follower->is_in_sample = true;
		return;
	case TRAIL_STRING:
	case TRAIL_ACCESS:
		return;
	default:
		break;
	}
	follower->is_in_sample &= follower->branches.count > 0;
}

/* Does for some entries what take_entry() does for one. Returns how many it took. */
static size_t take_block(struct follower *follower, const struct trail_entry *entries, size_t count)
{
	struct callers *callers = &follower->callers;
	struct tally *tally = follower->tally;
	bool has_accesses = follower->meter.simulates, changes_region;
	struct fixed_costs charged = { 0 };
	size_t transfers = 0;
	struct block block;

	block.fragment = follower->fragment;
	(has_accesses ? block_count_with_accesses : block_count)(
		&block, &tally->edges, entries, min_u64(count, follower->block_size));
	follower->block_size = min_u64(2 * follower->block_size, BLOCK_SIZE);
	if (block.transfer_count) {
		transfers =
			callers_take(callers, block.entries, block.transfers, block.transfer_count);
		charged = block.transfers[transfers - 1].costs;
	}
	changes_region = transfers && (callers->has_entered_region ||
				       callers_bequest(callers).region != tally->region);
	if (changes_region) {
		block_cut(&block, &tally->edges, block.transfers[transfers - 1].entry + 1);
		follower->block_size = LEAST_BLOCK_SIZE;
	} else {
		callers_charge(callers, costs_since(block.costs, charged), 1);
	}
	if (block.size)
		follower->fragment = block.entries[block.size - 1].what;
	if (has_accesses)
		meter_take_block(&follower->meter, tally, &block, transfers);
	if (changes_region)
		follow_region(follower);
	return block.size;
}

static size_t take_run(struct follower *follower, const struct trail_entry *entries, size_t count)
{
	const struct settings *settings = follower->following->settings;

	if (settings->follows_calls || settings->cache_sets)
		return take_block(follower, entries, count);
	count = edges_count_run(&follower->tally->edges, follower->fragment, entries, count);
	follower->fragment = count ? entries[count - 1].what : follower->fragment;
	return count;
}

static bool is_usual(const struct follower *follower)
{
	return follower->fragment && follower->tally->edges.count && !follower->is_in_syscall &&
	       !follower->is_in_sample && follower_mode(follower) != ENGINE_ORDER;
}

static bool must_wait(const struct follower *follower, struct trail_entry entry)
{
	return entry.what >> TRAIL_KIND_SHIFT == TRAIL_TURN &&
	       (int32_t)(entry.detail - atomic_load(&follower->callers.suspended->turn)) > 0;
}

size_t follower_take(struct follower *follower, const struct trail_entry *entries, size_t count)
{
	const struct trail_entry *entry = entries, *end = entries + count;

	while (entry < end) {
		/* A string's accesses follow its count, at which a block ends. */
		size_t taken = is_usual(follower) && !is_string_access(*entry)
				       ? take_run(follower, entry, (size_t)(end - entry))
				       : 0;

		entry += taken;
		if (taken)
			continue;
		if (must_wait(follower, *entry))
			break;
		take_entry(follower, *entry++);
	}
	follower->entry_count += (size_t)(entry - entries);
	return (size_t)(entry - entries);
}

static void free_tallies(struct follower *follower)
{
	array_each (tally, &follower->tallies) {
		if (*tally)
			tally_clear(*tally);
		free(*tally);
	}
	array_free(&follower->tallies);
}

static void destroy(struct follower *follower)
{
	free_tallies(follower);
	callers_free(&follower->callers);
	meter_free(&follower->meter);
	array_free(&follower->branches);
	buffer_free(&follower->outbox.bytes);
	free(follower);
}

struct follower *follower_create(const struct following *following,
				 struct suspended_shadows *suspended, struct base base)
{
	struct follower *follower = malloc(sizeof(*follower));

	if (!follower)
		return NULL;
	*follower = (struct follower){
		.following = following,
		.outbox = outbox_beside(following->outbox),
		.callers = { .records = following->records,
			     .regions = following->regions,
			     .suspended = suspended,
			     .has_regions = following->has_regions,
			     .keeps_contexts = following->keeps_callers &&
					       following->settings->mode != ENGINE_SAMPLE,
			     .base = base },
		.meter.callers = &follower->callers,
		.block_size = BLOCK_SIZE,
		.stop_site = NO_SITE,
	};
	follower->callers.running = &follower->callers.contexts.unkept;
	if (contexts_clear(&follower->callers.contexts) && choose_tally(follower, base.region) &&
	    (!following->model || meter_simulate(&follower->meter, following->model)))
		return follower;
	destroy(follower);
	return NULL;
}

void follower_set_region(struct follower *follower, uint32_t region)
{
	callers_rebase(&follower->callers, (struct base){ .region = region, .is_borrowed = true });
	follow_region(follower);
}

uint64_t follower_instructions(const struct follower *follower, uint32_t region)
{
	const struct tally *tally =
		region < follower->tallies.count ? follower->tallies.items[region] : NULL;

	return tally ? edges_instructions(&tally->edges) : 0;
}

void follower_take_counts(struct follower *follower, bool sends)
{
	if (sends)
		follower_send_counts(follower);
	follower->meter.samples.count = 0;
	array_each (tally, &follower->tallies)
		if (*tally && (*tally)->region)
			tally_clear(*tally);
	if (!contexts_clear(&follower->callers.contexts))
		follower_fail(follower);
	callers_rebase(&follower->callers, follower->callers.base);
}

bool follower_finish(struct follower *follower)
{
	bool is_whole;

	end_range(follower);
	follower_send_branches(follower);
	follower_send_counts(follower);
	is_whole = !follower->callers.contexts.failed;
	destroy(follower);
	return is_whole;
}
