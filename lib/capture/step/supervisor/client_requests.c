/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/client_requests.h"

#include <unistd.h>

#include "capture/step/supervisor/followed_threads.h"
#include "capture/step/supervisor/trails.h"

#define UNNAMED "(unnamed)"
#define NO_BENCHMARK "Metadata: " /* how CodSpeed's labels for other things begin */

enum {
	DUMP_STATS = 0x43540000,
	ZERO_STATS,
	TOGGLE_COLLECT,
	DUMP_STATS_AT,
	START_INSTRUMENTATION,
	STOP_INSTRUMENTATION,
	CACHEGRIND_START = 0x43470000,
	CACHEGRIND_STOP,

	LABEL_SIZE = 1 << 10,
};

struct base client_begin(struct family *family, struct member *member,
			 struct inheritance inheritance)
{
	member->client.is_in_harness = inheritance.is_from_harness;
	if (!family->orders->settings.answers_client_requests || inheritance.is_from_harness)
		return inheritance.base;
	member->client.region = regions_open(family->following.regions);
	return (struct base){ .region = member->client.region, .is_borrowed = true };
}

static void set_counting(const struct member *member, struct seat *seat, bool counts)
{
	pthread_mutex_lock(&seat->lock);
	if (seat->follower)
		follower_set_region(seat->follower, counts ? member->client.region : 0);
	pthread_mutex_unlock(&seat->lock);
}

static bool is_counting(const struct seat *seat)
{
	return seat->follower && seat->follower->callers.base.region;
}

/* Ends the present region, and begins the next. With no name its counts are dropped. */
static void close_region(struct family *family, struct member *member, const char *name)
{
	struct regions *regions = family->following.regions;
	uint32_t closed = member->client.region;

	if (closed)
		regions_close(regions, closed, name);
	if (closed && name)
		outbox_put(
			&family->outbox,
			(struct message){ .kind = MESSAGE_ENTRIES, .region = closed, .value = 1 },
			NULL, 0);
	member->client.region = regions_open(regions);
	member->client.has_measured = false;
	array_each (number, &member->seats) {
		struct seat *seat = family->seats.items[*number];

		thread_look_at(family, seat);
		thread_place_accesses(family, seat);
		pthread_mutex_lock(&seat->lock);
		if (seat->follower)
			follower_take_counts(seat->follower, name || !closed);
		pthread_mutex_unlock(&seat->lock);
		set_counting(member, seat, is_counting(seat));
	}
}

static void set_all_counting(const struct family *family, const struct member *member, bool counts)
{
	array_each (number, &member->seats)
		set_counting(member, family->seats.items[*number], counts);
}

/* A harness that turns counting on expects that it was off. */
static void take_control(struct family *family, struct member *member)
{
	if (member->client.has_switched)
		return;
	member->client.has_switched = true;
	close_region(family, member, NULL);
	set_all_counting(family, member, false);
}

static void dump_at(struct family *family, struct member *member, uint64_t address)
{
	char label[LABEL_SIZE] = "";

	if (pread(member->memory, label, sizeof(label) - 1, (off_t)address) <= 0 || !*label)
		strcpy(label, UNNAMED);
	close_region(family, member,
		     strncmp(label, NO_BENCHMARK, strlen(NO_BENCHMARK)) == 0 ? NULL : label);
}

void client_request(struct family *family, struct seat *seat, const struct mailbox *mailbox)
{
	struct member *member = seat->member;
	uint64_t code = mailbox->client_request[0];
	bool starts = code == START_INSTRUMENTATION || code == CACHEGRIND_START;

	if (code - DUMP_STATS > STOP_INSTRUMENTATION - DUMP_STATS && !starts &&
	    code != CACHEGRIND_STOP)
		return;
	array_each (number, &member->seats)
		trail_catch_up(family, family->seats.items[*number]);
	member->client.is_in_harness = true;
	if (!member->client.region)
		close_region(family, member, NULL);
	if (starts || code == TOGGLE_COLLECT)
		take_control(family, member);
	if (code == DUMP_STATS_AT)
		dump_at(family, member, mailbox->client_request[1]);
	else if (code == DUMP_STATS || code == ZERO_STATS)
		close_region(family, member, code == DUMP_STATS ? UNNAMED : NULL);
	else if (code == TOGGLE_COLLECT)
		set_counting(member, seat, !is_counting(seat));
	else
		set_all_counting(family, member, starts);
	member->client.has_switched |= code == STOP_INSTRUMENTATION || code == CACHEGRIND_STOP;
	member->client.has_measured |=
		code != DUMP_STATS && code != DUMP_STATS_AT && is_counting(seat);
}

void client_end(struct family *family, struct member *member)
{
	if (!member->client.region)
		return;
	close_region(family, member, member->client.has_measured ? UNNAMED : NULL);
	regions_close(family->following.regions, member->client.region, NULL);
}
