/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/family.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/system/process_maps.h"
#include "capture/system/system_files.h"

/* Makes the file end at `end`, and maps a part of it. */
static void *map_part(const struct family *family, uint64_t offset, size_t size, uint64_t end)
{
	void *part = ftruncate(family->file, (off_t)end) < 0
			     ? MAP_FAILED
			     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, family->file,
				    (off_t)offset);

	return part == MAP_FAILED ? NULL : part;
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
	family->file = file;
	family->control = map_part(family, 0, PAGE_BYTES, PAGE_BYTES);
	if (family->control)
		start_serving(family->control);
	else
		close(file);
	return family->control;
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
				   .memory = -1,
				   .maps = -1,
				   .shadows.lock = PTHREAD_MUTEX_INITIALIZER };
	if (!parent)
		return member;
	member->leader = parent->leader;
	member->parent = parent->leader.pid;
	if (array_append_all(&member->mappings, &parent->mappings) &&
	    array_append_all(&member->passages, &parent->passages))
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
	*seat = (struct seat){ .share = map_part(family, share_offset(number), sizeof(struct share),
						 share_offset(number + 1)),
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
	    fallocate(family->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		      (off_t)share_offset(number), sizeof(struct share)) == 0)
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
	family->pages_owner = NULL;
	close(member->memory);
	close(member->maps);
	array_free(&member->mappings);
	array_free(&member->passages);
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
	if (family->control) {
		munmap(family->control, PAGE_BYTES);
		close(family->file);
	}
	buffer_free(&family->outbox.bytes);
	array_free(&family->members);
	array_free(&family->seats);
	array_free(&family->busy_seats);
	array_free(&family->free_seats);
	code_records_free(&family->records);
	free(family->pages);
	array_free(&family->mappings);
}

/* The files stay open, since they cannot be opened once the process changes its user. */
bool member_open(struct member *member, int32_t pid, int32_t tid)
{
	member->leader.pid = member->leader.tid = pid;
	member->memory = open_system_file(O_RDWR, "/proc/%d/mem", tid);
	member->maps = open_system_file(O_RDONLY, "/proc/%d/maps", tid);
	thread_update_name(&member->leader);
	if (member->memory >= 0 && member->maps >= 0)
		return true;
	close(member->memory);
	member->memory = -1;
	return false;
}

/* While the process has memory, reading address 0 is an error; afterwards it is end of file. */
bool member_has_ended(const struct member *member)
{
	char byte;

	return pread(member->memory, &byte, 1, 0) == 0;
}

bool member_has_own_page(const struct member *member, uint64_t address)
{
	const uint64_t belongs_to_file = UINT64_C(1) << 61;
	int pages = open_system_file(O_RDONLY, "/proc/%d/pagemap", member->leader.pid);
	uint64_t entry = 0;

	if (pages >= 0 && pread(pages, &entry, sizeof(entry),
				(off_t)(address / PAGE_BYTES * sizeof(entry))) != sizeof(entry))
		entry = 0;
	close(pages);
	return !(entry & belongs_to_file);
}

uint64_t member_size(const struct member *member)
{
	struct buffer storage = { 0 };
	char *text = reread_system_file(&storage, member->maps);
	uint64_t size = 0;

	for (struct sideband_draft map; process_maps_next(&text, &map);)
		size += map.record.length;
	buffer_free(&storage);
	return size;
}

bool thread_update_name(struct named_thread *thread)
{
	struct buffer storage = { 0 };
	char *text = read_system_file(&storage, "/proc/%d/task/%d/comm", thread->pid, thread->tid);
	const char *name = next_line(&text);
	bool has_changed = name && strncmp(thread->name, name, sizeof(thread->name) - 1) != 0;

	if (has_changed)
		snprintf(thread->name, sizeof(thread->name), "%s", name);
	buffer_free(&storage);
	return has_changed;
}
