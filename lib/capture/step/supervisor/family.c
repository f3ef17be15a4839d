/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/family.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/system/system_files.h"

enum {
	MOST_SEATS = 1 << 20
};

/* As the runtime does, it needs no descriptor: it makes a longer copy of the page before. */
static struct share *map_share(const struct family *family, uint32_t number)
{
	char *before = number ? (char *)(family->seats.items[number - 1]->share + 1) - PAGE_BYTES
			      : (char *)family->control;
	char *copy = share_offset(number + 1) > family->file_size
			     ? MAP_FAILED
			     : mremap(before, 0, PAGE_BYTES + sizeof(struct share), MREMAP_MAYMOVE);

	if (copy == MAP_FAILED)
		return NULL;
	munmap(copy, PAGE_BYTES);
	return (struct share *)(void *)(copy + PAGE_BYTES);
}

/* As a robust futex, the word is cleared by the kernel if the supervisor is killed. */
static void start_serving(struct control *control)
{
	static _Thread_local struct robust_list_head head;
	static _Thread_local struct robust_list entry;

	entry.next = &head.list;
	head = (struct robust_list_head){ .list = { .next = &entry },
					  .futex_offset = (long)((uintptr_t)&control->server -
								 (uintptr_t)&entry) };
	syscall(SYS_set_robust_list, &head, sizeof(head));
	atomic_store(&control->server, (unsigned)gettid());
}

void family_begin(struct family *family)
{
	const struct orders *orders = family->orders;

	/* Both are held only for moments, so it is better to spin than to sleep. */
	family->seats_lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	family->records = (struct code_records){ .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
						 .follows_calls = orders->settings.follows_calls };
	family->following = (struct following){
		.settings = &orders->settings,
		.model = orders->settings.cache_sets ? &orders->model : NULL,
		.records = &family->records,
		.regions = family->function_maps->regions,
		.outbox = &family->outbox,
		.has_regions = orders->within_count || orders->settings.answers_client_requests,
		.keeps_callers = orders->keeps_callers,
	};
}

bool family_open(struct family *family, int file)
{
	struct rlimit limit = { .rlim_cur = RLIM_INFINITY };
	void *control = MAP_FAILED;

	getrlimit(RLIMIT_FSIZE, &limit);
	family->file_size = min_u64(share_offset(MOST_SEATS), limit.rlim_cur);
	if (family->file_size >= PAGE_BYTES && ftruncate(file, (off_t)family->file_size) == 0)
		control = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	close(file);
	if (control == MAP_FAILED)
		return false;
	family->control = control;
	start_serving(control);
	return true;
}

void family_stop_serving(struct family *family)
{
	if (family->control)
		atomic_store(&family->control->server, 0);
	syscall(SYS_set_robust_list, NULL, sizeof(struct robust_list_head));
}

struct member *family_add_member(struct family *family, const struct member *parent)
{
	struct member *member = malloc(sizeof(*member));

	if (!member || !array_append(&family->members, member)) {
		free(member);
		return NULL;
	}
	*member = (struct member){ .birth = clock_now(CLOCK_MONOTONIC),
				   .view = ++family->view_count,
				   .memory = -1,
				   .maps = -1,
				   .shadows.lock = PTHREAD_MUTEX_INITIALIZER };
	if (!parent)
		return member;
	member->leader = parent->leader;
	member->parent = parent->leader.pid;
	member->stretch_count = parent->stretch_count;
	if (array_append_all(&member->mappings, &parent->mappings) &&
	    bit_set_copy(&member->passages, &parent->passages) &&
	    bit_set_copy(&member->route_heads, &parent->route_heads))
		return member;
	family_remove_member(family, member);
	return NULL;
}

static bool make_free_seat(struct family *family)
{
	uint32_t number = (uint32_t)family->seats.count;
	struct seat *seat = malloc(sizeof(*seat));
	bool ok;

	/* Reserve room now, so that freeing a seat cannot fail. */
	if (!seat || !array_reserve(&family->free_seats, number + 1)) {
		free(seat);
		return false;
	}
	*seat = (struct seat){ .share = map_share(family, number),
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .ring_size = SMALL_RING };
	pthread_mutex_lock(&family->seats_lock);
	ok = seat->share && array_append(&family->seats, seat);
	pthread_mutex_unlock(&family->seats_lock);
	if (!ok) {
		free(seat);
		return false;
	}
	family->seat_count++;
	family->free_seats.items[family->free_seats.count++] = number;
	return true;
}

uint32_t family_add_seat(struct family *family, struct member *member)
{
	uint32_t number;

	if (!family->free_seats.count && !make_free_seat(family))
		return KEY_NONE;
	number = family->free_seats.items[family->free_seats.count - 1];
	if (!array_append(&member->seats, number))
		return KEY_NONE;
	family->free_seats.count--;
	family->seats.items[number]->member = member;
	return number;
}

static void free_seat(struct family *family, uint32_t number)
{
	struct seat *seat = family->seats.items[number];

	pthread_mutex_lock(&family->seats_lock);
	for (size_t i = family->busy_seats.count; i-- > 0;)
		if (family->busy_seats.items[i] == seat)
			family->busy_seats.items[i] =
				family->busy_seats.items[--family->busy_seats.count];
	pthread_mutex_unlock(&family->seats_lock);
	pthread_mutex_lock(&seat->lock);
	seat->member = NULL;
	seat->ring_size = SMALL_RING;
	seat->tail = seat->polled_head = 0;
	pthread_mutex_unlock(&seat->lock);
	/* Clear it only while serving: else a live process may still be writing to it. */
	if (control_is_served(family->control) &&
	    madvise(seat->share, sizeof(struct share), MADV_REMOVE) == 0)
		family->free_seats.items[family->free_seats.count++] = number;
}

void family_remove_member(struct family *family, struct member *member)
{
	size_t index = family->members.count - 1;

	while (family->members.items[index] != member)
		index--;
	family->members.items[index] = family->members.items[--family->members.count];
	array_each (number, &member->seats)
		free_seat(family, *number);

	member_close(member);
	array_free(&member->mappings);
	bit_set_free(&member->passages);
	bit_set_free(&member->route_heads);
	array_free(&member->seats);
	shadows_free(&member->shadows);
	free(member);
}

static void report(struct family *family, enum message_kind kind, const struct member *member,
		   enum loss loss)
{
	outbox_put(&family->outbox,
		   (struct message){ .kind = kind, .thread = member->leader, .value = loss }, NULL,
		   0);
}

void family_report_loss(struct family *family, struct member *member, enum loss loss)
{
	/* A fork has its parent's name and id until it has made itself known. */
	if (!member->has_escaped)
		report(family,
		       member->parent == member->leader.pid ? MESSAGE_LOST_CHILD : MESSAGE_LOSS,
		       member, loss);
	member->has_escaped = true;
}

void family_report_lost_child(struct family *family, const struct member *parent, enum loss loss)
{
	report(family, MESSAGE_LOST_CHILD, parent, loss);
}

void family_free(struct family *family)
{
	family_stop_serving(family);
	while (family->members.count)
		family_remove_member(family, family->members.items[family->members.count - 1]);
	array_each (seat, &family->seats) {
		munmap((*seat)->share, sizeof(struct share));
		free(*seat);
	}
	if (family->control)
		munmap(family->control, PAGE_BYTES);
	buffer_free(&family->outbox.bytes);
	array_free(&family->members);
	array_free(&family->seats);
	array_free(&family->busy_seats);
	array_free(&family->free_seats);
	code_records_free(&family->records);
	free(family->pages);
	array_free(&family->mappings);
}
