/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/measuring.h"

#include "capture/step/supervisor/followed_threads.h"
#include "capture/step/supervisor/trails.h"

struct base measuring_begin(struct family *family, struct member *member,
			    struct inheritance inheritance)
{
	struct measurement *measurement = &member->measurement;

	measurement->is_in_harness = inheritance.is_from_harness;
	measurement->test = inheritance.test;
	measurement->begins_test = inheritance.begins_test;
	if (!family->orders->settings.answers_client_requests || inheritance.is_from_harness)
		return inheritance.base;
	measurement->region = regions_open(family->following.regions);
	return (struct base){ .region = measurement->region, .is_borrowed = true };
}

bool measuring_is_on(const struct seat *seat)
{
	return seat->follower && seat->follower->callers.base.region;
}

void measuring_switch(struct seat *seat, bool counts)
{
	pthread_mutex_lock(&seat->lock);
	if (seat->follower)
		follower_set_region(seat->follower, counts ? seat->member->measurement.region : 0);
	pthread_mutex_unlock(&seat->lock);
}

void measuring_switch_all(const struct family *family, const struct member *member, bool counts)
{
	array_each (number, &member->seats)
		measuring_switch(family->seats.items[*number], counts);
}

uint64_t measuring_instructions(const struct family *family, const struct member *member)
{
	uint64_t instructions = 0;

	array_each (number, &member->seats) {
		struct seat *seat = family->seats.items[*number];

		pthread_mutex_lock(&seat->lock);
		if (seat->follower)
			instructions +=
				follower_instructions(seat->follower, member->measurement.region);
		pthread_mutex_unlock(&seat->lock);
	}
	return instructions;
}

void measuring_close(struct family *family, struct member *member, const char *name,
		     uint64_t entries)
{
	struct regions *regions = family->following.regions;
	uint32_t closed = member->measurement.region;

	if (closed)
		regions_close(regions, closed, name);
	if (closed && name && entries)
		outbox_put(&family->outbox,
			   (struct message){
				   .kind = MESSAGE_ENTRIES, .region = closed, .value = entries },
			   NULL, 0);
	member->measurement.region = regions_open(regions);
	member->measurement.has_measured = false;
	array_each (number, &member->seats) {
		struct seat *seat = family->seats.items[*number];

		thread_look_at(family, seat);
		thread_place_accesses(family, seat);
		pthread_mutex_lock(&seat->lock);
		if (seat->follower)
			follower_take_counts(seat->follower, name || !closed);
		pthread_mutex_unlock(&seat->lock);
		measuring_switch(seat, measuring_is_on(seat));
	}
}

void measuring_catch_up(struct family *family, struct member *member)
{
	array_each (number, &member->seats)
		trail_catch_up(family, family->seats.items[*number]);
	member->measurement.is_in_harness = true;
	if (!member->measurement.region)
		measuring_close(family, member, NULL, 0);
}

void measuring_take_control(struct family *family, struct member *member)
{
	if (member->measurement.has_switched)
		return;
	member->measurement.has_switched = true;
	measuring_close(family, member, NULL, 0);
	measuring_switch_all(family, member, false);
}

void measuring_end(struct family *family, struct member *member)
{
	const struct measurement *measurement = &member->measurement;

	if (!measurement->region)
		return;
	if (measurement->is_in_harness || !family->orders->finds_benchmarks)
		measuring_close(family, member,
				measurement->has_measured ? UNNAMED_BENCHMARK : NULL, 1);
	else
		measuring_close(family, member,
				measurement->test ? measurement->test : REGION_OF_NO_BENCHMARK,
				measurement->begins_test);
	regions_close(family->following.regions, measurement->region, NULL);
}
