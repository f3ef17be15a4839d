/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/routing.h"

#include "capture/step/supervisor/code_window.h"
#include "capture/step/translator/fragment_code.h"

enum {
	/* A route costs about as much to make as it saves in so many runs. */
	HOT_RUNS = 1 << 15,
	LEAST_SAMPLED_RUNS = 4,
	/*
	 * In entries of the trail. A look takes time for each edge, so those space the looks too.
	 */
	LEAST_INTERVAL = 1 << 21,
	INTERVAL_PER_EDGE = 1 << 9,
	MOST_PATIENCE = 16,
	FEW_ROUTES = 8,
};

struct round {
	struct family *family;
	struct member *member;
	struct route_plan plan;
	struct assembler assembler;
};

static bool add_flow(struct profile *profile, const struct code_records *records,
		     const struct edge *edge)
{
	uint32_t source = edge_source(edge),
		 target = records->fragments.items[edge_target(edge)].original;
	struct fragment_heat *heat = &profile->fragments.items[source];

	if (records->fragments.items[source].original != source)
		return true;
	heat->runs += edge->count;
	if (!array_append(&profile->flows, ((struct flow){ .count = edge->count,
							   .target = target,
							   .point = edge->exit,
							   .next = heat->first_flow })))
		return false;
	heat->first_flow = (uint32_t)profile->flows.count;
	return true;
}

/* It needs the seat's lock. Only the server adds fragments, so it can read them without theirs. */
static bool gather(struct profile *profile, const struct code_records *records,
		   const struct follower *follower)
{
	bool ok = array_extend(&profile->fragments, records->fragments.count);

	array_each (heat, &profile->fragments)
		*heat = (struct fragment_heat){ .covered = heat->covered };
	array_each (tally, &follower->tallies)
		for (size_t i = 0; ok && *tally && i < (*tally)->edges.slot_count; i++)
			ok = !(*tally)->edges.slots[i].count ||
			     add_flow(profile, records, &(*tally)->edges.slots[i]);
	profile->threshold = max_u64(HOT_RUNS * follower->entry_count / follower_progress(follower),
				     LEAST_SAMPLED_RUNS);
	return ok;
}

static bool list_warm(struct profile *profile, const struct code_records *records)
{
	for (size_t id = 0; id < profile->fragments.count; id++)
		if (profile->fragments.items[id].runs * WARM_SHARE >= profile->threshold &&
		    !array_append(&profile->warm,
				  ((struct sort_item){ .key = records->fragments.items[id].pc,
						       .value = id })))
			return false;
	return sort_items(profile->warm.items, profile->warm.count);
}

static bool read_fragment(void *context, uint32_t id, struct source_fragment *source)
{
	const struct round *round = context;
	const struct fragment_record *record = &round->family->records.fragments.items[id];
	struct code_window window =
		code_window_open(round->family, round->member, record->known_mapping);

	code_window_read(&window, record->pc, source);
	if (!source_fragment_is_plain(source) || source->hook || record->inlined_region ||
	    source_fragment_hash(source) != record->hash)
		return false;
	source->needs_flags = source_fragment_needs_flags(source, &window.reader);
	return true;
}

static bool make_route(struct round *round, uint32_t head, struct buffer *parcels)
{
	struct code_records *records = &round->family->records;
	struct assembler *as = &round->assembler;
	struct route_plan *plan = &round->plan;
	uint8_t *room;
	bool ok;

	if (!bit_set_add(&round->member->route_heads, head) || !route_plan_make(plan, head))
		return false;
	pthread_mutex_lock(&records->lock);
	ok = code_records_add_route(records, plan->stretches, plan->count);
	pthread_mutex_unlock(&records->lock);
	round->member->stretch_count += (uint32_t)plan->count;
	assembler_begin(as, plan->settings, CACHE_LINE);
	put_route(as, plan->stretches, plan->count);
	if (!ok || as->has_overflowed || !(room = buffer_extend(parcels, parcel_size(&as->parcel))))
		return false;
	assembler_pack(as, (struct parcel *)(void *)room);
	return true;
}

/*
 * In the order of addresses, a function's entry comes first and takes in the rest. Gives their
 * number.
 */
static size_t make_routes(struct round *round, struct routing *routing)
{
	struct profile *profile = &routing->profile;
	size_t count = 0;

	array_each (warm, &profile->warm) {
		struct fragment_heat *heat = &profile->fragments.items[warm->value];

		/* Another thread has had its route made. Or the counts have been dropped. */
		if ((!heat->covered && bit_set_has(&round->member->route_heads, warm->value)) ||
		    heat->covered > heat->runs)
			heat->covered = heat->runs;
		if (heat->runs - heat->covered >= profile->threshold &&
		    round->member->stretch_count < MAX_STRETCHES)
			count += make_route(round, (uint32_t)warm->value, &routing->parcels);
	}
	return count;
}

/* It needs the seat's lock. */
static bool is_due(struct routing *routing, const struct follower *follower)
{
	uint64_t interval =
		max_u64(LEAST_INTERVAL, (uint64_t)INTERVAL_PER_EDGE * follower->tally->edges.count);

	if (routing->parcels.size || follower_progress(follower) - routing->last_progress <
					     (routing->patience + 1) * interval)
		return false;
	routing->last_progress = follower_progress(follower);
	return true;
}

/* The model's follower, and the writing of every branch, are far slower than any code. */
void routing_look_at(struct family *family, struct seat *seat)
{
	const struct settings *settings = &family->orders->settings;
	struct routing *routing = &seat->routing;
	struct round *round = NULL;
	bool has_profile;

	if (settings->cache_sets || settings->mode == ENGINE_ORDER)
		return;
	pthread_mutex_lock(&seat->lock);
	has_profile = seat->follower && is_due(routing, seat->follower) &&
		      gather(&routing->profile, &family->records, seat->follower);
	pthread_mutex_unlock(&seat->lock);
	if (has_profile && list_warm(&routing->profile, &family->records) &&
	    (round = malloc(sizeof(*round)))) {
		round->family = family;
		round->member = seat->member;
		round->plan.settings = settings;
		round->plan.records = &family->records;
		round->plan.profile = &routing->profile;
		round->plan.heads = &seat->member->route_heads;
		round->plan.read = read_fragment;
		round->plan.context = round;
		routing->patience = make_routes(round, routing) < FEW_ROUTES
					    ? min_u64(2 * routing->patience + 1, MOST_PATIENCE)
					    : 0;
		atomic_store(&seat->share->has_routes, routing->parcels.size > 0);
	}
	free(round);
	array_free(&routing->profile.flows);
	array_free(&routing->profile.warm);
}

void routing_hand_over(struct seat *seat, struct translation *answer)
{
	struct routing *routing = &seat->routing;
	size_t end = routing->sent;

	for (size_t size; end < routing->parcels.size; end += size) {
		size = parcel_size(
			(const struct parcel *)(const void *)(routing->parcels.data + end));
		if (end + size - routing->sent > TRANSLATION_SIZE)
			break;
	}
	answer->size = (uint32_t)(end - routing->sent);
	if (end > routing->sent)
		memcpy(answer->parcels, routing->parcels.data + routing->sent, end - routing->sent);
	routing->sent = end;
	if (end < routing->parcels.size)
		return;
	buffer_free(&routing->parcels);
	routing->sent = 0;
	atomic_store(&seat->share->has_routes, false);
}
