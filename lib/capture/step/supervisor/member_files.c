/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/member_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture/system/process_maps.h"
#include "capture/system/system_files.h"

/* A quarter of the descriptors may stay open. Each permit stands for several of the rest. */
enum {
	DESCRIPTORS_FOR_EACH_KEPT = 4,
	DESCRIPTORS_FOR_EACH_PERMIT = 12,
};

static uint64_t descriptor_limit(void)
{
	struct rlimit limit = { .rlim_cur = RLIM_INFINITY };

	getrlimit(RLIMIT_NOFILE, &limit);
	return min_u64(limit.rlim_cur, INT_MAX);
}

void file_permits_init(sem_t *permits)
{
	sem_init(permits, 0,
		 (unsigned)max_u64(descriptor_limit() / DESCRIPTORS_FOR_EACH_PERMIT, 1));
}

void family_take_permit(const struct family *family)
{
	while (sem_wait(family->file_permits) < 0)
		continue;
}

void family_return_permit(const struct family *family)
{
	sem_post(family->file_permits);
}

static bool open_files(struct member *member, int32_t tid)
{
	member->memory = open_system_file(O_RDWR, "/proc/%d/mem", tid);
	member->maps = member->memory < 0 ? -1 : open_system_file(O_RDONLY, "/proc/%d/maps", tid);
	return member->maps >= 0;
}

/* The files cannot be opened once the process changes its user, so they stay open if they can. */
bool member_open(struct member *member, int32_t pid, int32_t tid)
{
	member->leader.pid = member->leader.tid = pid;
	thread_update_name(&member->leader);
	member->is_known = open_files(member, tid);
	if (!member->is_known)
		member_close(member);
	/* A new descriptor is the lowest free one. */
	member->may_rest = member->is_known &&
			   (uint64_t)member->maps > descriptor_limit() / DESCRIPTORS_FOR_EACH_KEPT;
	return member->is_known;
}

/* With more threads, the one that /proc would be asked for might end before the process does. */
void member_rest(struct member *member)
{
	if (member->may_rest && member->seats.count == 1)
		member_close(member);
}

void member_wake(const struct family *family, struct member *member)
{
	uint64_t nonce = 0;

	if (!member->is_known || member->memory >= 0 || member->has_gone)
		return;
	if (!open_files(member, member->leader.pid)) {
		member->has_gone = errno == ENOENT || errno == ESRCH;
		member_close(member);
		return;
	}
	/* Its id may be that of another program by now. */
	family->control->nonce = clock_now(CLOCK_MONOTONIC);
	member->has_gone =
		pread(member->memory, &nonce, sizeof(nonce),
		      (off_t)(family->annex + CONTROL_PLACE + offsetof(struct control, nonce))) <=
			0 ||
		nonce != family->control->nonce;
}

/* While the process has memory, reading address 0 is an error; afterwards it is end of file. */
bool member_has_ended(const struct member *member)
{
	char byte;

	return member->has_gone || pread(member->memory, &byte, 1, 0) == 0;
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
