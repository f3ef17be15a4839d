/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/mappings.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include "capture/step/runtime/memory.h"
#include "capture/step/runtime/requests.h"

enum {
	/* Older headers lack these. */
	ADVICE_DONTNEED_LOCKED = 24,
	ADVICE_GUARD_INSTALL = 102,
};

/* The addresses whose contents or permissions a call may change. */
struct change {
	struct span spans[2];
	uint64_t old_break;
};

static bool discards_contents(uint32_t advice)
{
	return advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE ||
	       advice == ADVICE_DONTNEED_LOCKED || advice == ADVICE_GUARD_INSTALL;
}

static struct change change_of(const uint64_t *r)
{
	struct change change = { .spans = { { .address = r[RDI] } } };

	switch (r[RAX]) {
	case __NR_mmap:
		change.spans[0].size = r[R10] & MAP_FIXED ? r[RSI] : 0;
		break;
	case __NR_madvise:
		change.spans[0].size = discards_contents((uint32_t)r[RDX]) ? r[RSI] : 0;
		break;
	case __NR_brk:
		change.old_break = (uint64_t)system_call(brk, 0);
		change.spans[0].size =
			r[RDI] && r[RDI] < change.old_break ? change.old_break - r[RDI] : 0;
		break;
	case __NR_mremap:
		change.spans[1] = (struct span){ .address = r[R8],
						 .size = r[R10] & MREMAP_FIXED ? r[RDX] : 0 };
		change.spans[0].size = r[RSI];
		break;
	case __NR_mprotect:
	case __NR_pkey_mprotect:
	case __NR_munmap:
	case __NR_remap_file_pages:
		change.spans[0].size = r[RSI];
		break;
	default:
		break;
	}
	return change;
}

static void invalidate(const struct thread *thread, const struct change *change)
{
	const uint64_t *r = thread->registers;

	/* Neither call says how long the segment is. Code in a segment always checks itself. */
	if (r[RAX] == __NR_shmdt || (r[RAX] == __NR_shmat && r[RDX] & SHM_REMAP))
		cache_invalidate_all(r[RAX] == __NR_shmdt);
	for (size_t i = 0; i < 2; i++)
		if (change->spans[i].size)
			cache_invalidate(change->spans[i].address, change->spans[i].size);
}

static void note_advice(const uint64_t *r)
{
	struct process *process = this_process();

	if ((uint32_t)r[RDX] != MADV_DONTFORK && (uint32_t)r[RDX] != MADV_WIPEONFORK)
		return;
	if (!process->unforked_end || r[RDI] < process->unforked_start)
		process->unforked_start = r[RDI];
	if (r[RDI] + r[RSI] > process->unforked_end)
		process->unforked_end = r[RDI] + r[RSI];
}

void mappings_begin_forked(void)
{
	const struct process *process = this_process();

	if (process->unforked_end)
		cache_invalidate(process->unforked_start,
				 process->unforked_end - process->unforked_start);
}

/* The bytes that a call was refused for want of room, or 0. */
static uint64_t shortage_of(const uint64_t *r, long result, const struct change *change)
{
	if (r[RAX] == __NR_brk)
		return (uint64_t)result < r[RDI] ? r[RDI] - change->old_break : 0;
	if (result != -ENOMEM)
		return 0;
	if (r[RAX] == __NR_mremap)
		return r[RDX] > r[RSI] ? r[RDX] - r[RSI] : 0;
	return r[RAX] == __NR_mmap || r[RAX] == __NR_mprotect ? r[RSI] : 0;
}

static bool would_fit(const uint64_t *r, uint64_t size)
{
	long address =
		system_call(mmap, 0, size, r[RAX] == __NR_mmap ? r[RDX] & PROT_WRITE : PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX);

	return address >= 0 && system_call(munmap, (uint64_t)address, size) == 0;
}

/* mlockall() fails if the whole address space is larger than what may be locked. */
static bool would_lock_alone(struct thread *thread)
{
	struct rlimit limit = { 0 };

	system_call(prlimit64, 0, RLIMIT_MEMLOCK, 0, address_of(&limit));
	return ask(thread, REQUEST_SIZE) &&
	       mailbox_of(thread)->size - memory_footprint() <= limit.rlim_cur;
}

/* A call that would fail without the runtime too is no reason to stop recording. */
static bool would_work_alone(struct thread *thread, long *result, const struct change *change)
{
	const uint64_t *r = thread->registers;
	uint64_t shortage = shortage_of(r, *result, change);

	if (r[RAX] == __NR_mlockall)
		return *result == -ENOMEM && would_lock_alone(thread);
	if (!shortage)
		return false;
	/* Another thread may have been mapping a share, which takes much room for a moment. */
	if (would_fit(r, shortage)) {
		*result = programs_system_call(thread);
		return false;
	}
	return shortage <= memory_footprint() || would_fit(r, shortage - memory_footprint());
}

static bool give_way(struct thread *thread)
{
	cache_abandon(thread, LOSS_NEEDS_MEMORY);
	return false;
}

bool mappings_change(struct thread *thread, long *result)
{
	const uint64_t *r = thread->registers;
	struct change change = change_of(r);
	uint32_t request_count = cache_request_count();

	for (size_t i = 0; i < 2; i++)
		if (r[RAX] != __NR_brk && change.spans[i].size &&
		    memory_is_claimed(change.spans[i].address, change.spans[i].size))
			return give_way(thread);
	invalidate(thread, &change);
	*result = programs_system_call_unlocked(thread);
	/* Another thread may have had the old code translated again meanwhile. */
	if (cache_request_count() != request_count)
		invalidate(thread, &change);
	if (r[RAX] == __NR_madvise && *result == 0)
		note_advice(r);
	if (r[RAX] == __NR_mlockall && *result == 0)
		memory_unlock();
	return !would_work_alone(thread, result, &change) || give_way(thread);
}
