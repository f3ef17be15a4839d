/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/trails.h"

#include <unistd.h>

#include "base/numbers.h"
#include "base/workers.h"
#include "capture/step/runtime/accesses.h"

enum {
	ENTRY_SIZE = sizeof(struct trail_entry),
	/* In bytes. A request may come while the server follows a piece, so that is short. */
	SERVERS_PIECE = 1 << 13,
	HELPERS_PIECE = 1 << 16,

	MOST_PEEKS = 8,
	LONGEST_PAUSE_US = 10000,
};

static uint32_t backlog_of(const struct seat *seat)
{
	int32_t backlog =
		(int32_t)((atomic_load(&seat->share->head) & ~(unsigned)HEAD_FLAGS) - seat->tail);

	return backlog > 0 ? (uint32_t)min_u64((uint32_t)backlog, seat->ring_size) / ENTRY_SIZE *
				     ENTRY_SIZE
			   : 0;
}

/* This and the next two give the share that must be followed first, or NO_SHARE. */
static uint32_t take(struct seat *seat, const struct trail_entry *entries, size_t count)
{
	size_t taken;

	if (seat->share->tid) {
		seat->follower->thread.pid = seat->share->pid;
		seat->follower->thread.tid = seat->share->tid;
	}
	taken = follower_take(seat->follower, entries, count);
	seat->tail += (uint32_t)(taken * ENTRY_SIZE);
	atomic_store_explicit(&seat->share->tail, seat->tail, memory_order_release);
	return taken < count ? entries[taken].what & TRAIL_VALUE_MASK : NO_SHARE;
}

static uint32_t take_from_ring(struct seat *seat, uint32_t most)
{
	uint32_t awaited = NO_SHARE;

	for (uint32_t left = (uint32_t)min_u64(most, backlog_of(seat)), part;
	     left && awaited == NO_SHARE; left -= part) {
		uint32_t start = seat->tail % seat->ring_size;

		part = (uint32_t)min_u64(min_u64(left, HELPERS_PIECE), seat->ring_size - start);
		awaited = take(
			seat, (const struct trail_entry *)(const void *)(seat->share->ring + start),
			part / ENTRY_SIZE);
	}
	return awaited;
}

/* The copy is good if the thread has begun no flush while it was made. */
static uint32_t take_unflushed(struct seat *seat)
{
	const struct trail_entry *trail = seat->share->trail;
	struct trail_entry copy[TRAIL_ENTRIES];

	for (int peeks = 0; peeks < MOST_PEEKS; peeks++) {
		uint32_t head = atomic_load(&seat->share->head),
			 awaited = take_from_ring(seat, UINT32_MAX);
		size_t first = (seat->tail - (head & ~(unsigned)HEAD_FLAGS)) / ENTRY_SIZE,
		       count = 0;

		if (awaited != NO_SHARE || head & IS_CLEARING)
			return awaited;
		for (; first + count < TRAIL_ENTRIES &&
		       __atomic_load_n(&trail[first + count].what, __ATOMIC_ACQUIRE);
		     count++)
			copy[count] = first + count < ACCESS_REGISTERS
					      ? entry_joined(&trail[first + count])
					      : trail[first + count];
		if (atomic_compare_exchange_strong(&seat->share->head, &head, head | IS_PEEKED))
			return take(seat, copy, count);
	}
	return NO_SHARE;
}

static struct seat *seat_numbered(struct family *family, uint32_t number)
{
	struct seat *seat;

	pthread_mutex_lock(&family->seats_lock);
	seat = number < family->seats.count ? family->seats.items[number] : NULL;
	pthread_mutex_unlock(&family->seats_lock);
	return seat;
}

/*
 * Follows the threads that a change of stack waits for, and those that they wait for. Each has
 * flushed its own. So if none moves, the program has written over a share, and the wait is given
 * up.
 */
static void make_way(struct family *family, struct seat *waiting, uint32_t awaited, uint32_t turn)
{
	for (uint32_t steps = 0; awaited != NO_SHARE && steps < family->seat_count; steps++) {
		struct seat *seat = seat_numbered(family, awaited);

		if (!seat)
			break;
		pthread_mutex_lock(&seat->lock);
		awaited = seat->follower ? take_from_ring(seat, UINT32_MAX) : NO_SHARE;
		pthread_mutex_unlock(&seat->lock);
	}
	pthread_mutex_lock(&waiting->lock);
	if (waiting->follower)
		atomic_compare_exchange_strong(&waiting->follower->callers.suspended->turn, &turn,
					       turn + 1);
	pthread_mutex_unlock(&waiting->lock);
}

/* The caller has the seat's lock, and this releases it. */
static void follow(struct family *family, struct seat *seat, uint32_t most, bool takes_unflushed)
{
	for (uint32_t goal = seat->tail + (uint32_t)min_u64(most, backlog_of(seat));
	     seat->follower;) {
		uint32_t turn = atomic_load(&seat->follower->callers.suspended->turn);
		int32_t left = (int32_t)(goal - seat->tail);
		uint32_t awaited = takes_unflushed
					   ? take_unflushed(seat)
					   : take_from_ring(seat, left > 0 ? (uint32_t)left : 0);

		if (awaited == NO_SHARE)
			break;
		pthread_mutex_unlock(&seat->lock);
		make_way(family, seat, awaited, turn);
		pthread_mutex_lock(&seat->lock);
	}
	pthread_mutex_unlock(&seat->lock);
}

void trail_follow(struct family *family, struct seat *seat)
{
	pthread_mutex_lock(&seat->lock);
	follow(family, seat, UINT32_MAX, false);
}

void trail_catch_up(struct family *family, struct seat *seat)
{
	pthread_mutex_lock(&seat->lock);
	follow(family, seat, UINT32_MAX, family->orders->settings.mode != ENGINE_SAMPLE);
}

/* `next` is where the caller goes on in the list of busy seats. */
static bool follow_next(struct family *family, size_t *next, uint32_t most)
{
	struct seat *seat = NULL;

	pthread_mutex_lock(&family->seats_lock);
	for (size_t tries = 0; !seat && tries < family->busy_seats.count; tries++) {
		seat = family->busy_seats.items[++*next % family->busy_seats.count];
		if (pthread_mutex_trylock(&seat->lock) != 0) {
			seat = NULL;
		} else if (!seat->follower || !backlog_of(seat)) {
			pthread_mutex_unlock(&seat->lock);
			seat = NULL;
		}
	}
	pthread_mutex_unlock(&family->seats_lock);
	if (seat)
		follow(family, seat, most, false);
	return seat;
}

bool trails_follow_some(struct family *family)
{
	return follow_next(family, &family->next_busy_seat, SERVERS_PIECE);
}

static void *help(void *argument)
{
	struct family *family = argument;
	size_t next = 0;

	for (useconds_t pause = 0; !atomic_load(&family->stops_helpers);) {
		pause = follow_next(family, &next, HELPERS_PIECE)
				? 0
				: (useconds_t)min_u64(2 * pause + 50, LONGEST_PAUSE_US);
		if (pause)
			usleep(pause);
	}
	return NULL;
}

/* One trail is read in order, so more followers than busy threads are of no use. */
static void add_helper(struct family *family)
{
	size_t followers = family->helpers.count + 1;
	pthread_t helper;

	if (followers < family->busy_seats.count && followers < thread_count(0) &&
	    array_reserve(&family->helpers, followers) &&
	    pthread_create(&helper, NULL, help, family) == 0)
		family->helpers.items[family->helpers.count++] = helper;
}

bool trail_make_room(struct family *family, struct seat *seat, uint64_t ring_size)
{
	bool ok = true;

	pthread_mutex_lock(&seat->lock);
	follow(family, seat, seat->ring_size == LARGE_RING ? LARGE_RING / 4 : UINT32_MAX, false);
	if (seat->ring_size == LARGE_RING) {
		add_helper(family);
	} else if (ring_size == LARGE_RING) {
		pthread_mutex_lock(&seat->lock);
		seat->ring_size = LARGE_RING;
		pthread_mutex_unlock(&seat->lock);
		pthread_mutex_lock(&family->seats_lock);
		ok = array_append(&family->busy_seats, seat);
		pthread_mutex_unlock(&family->seats_lock);
	}
	return ok;
}

void trail_reset(struct seat *seat)
{
	struct share *share = seat->share;
	size_t used = 0;

	while (used < TRAIL_ENTRIES &&
	       (share->trail[used++].what || atomic_load(&share->head) & IS_CLEARING))
		continue;
	memset(share->trail, 0, used * ENTRY_SIZE);
	share->tid = 0;
	share->head = share->tail = seat->tail = 0;
}

void trails_stop_helpers(struct family *family)
{
	atomic_store(&family->stops_helpers, true);
	array_each (helper, &family->helpers)
		pthread_join(*helper, NULL);
	array_free(&family->helpers);
}
