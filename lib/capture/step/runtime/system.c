/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/system.h"

#include <errno.h>
#include <signal.h>

/* The lock's word is 0, or has the number of its owner and this bit. */
enum {
	CONTENDED = 1
};

/* rt_sigprocmask reads the new mask before it rejects -1 as `how`, so nothing changes. */
static bool can_read_word(uint64_t address)
{
	return address &&
	       system_call(rt_sigprocmask, UINT64_MAX, address, 0, sizeof(uint64_t)) != -EFAULT;
}

static bool can_write_word(uint64_t address)
{
	return system_call(rt_sigprocmask, SIG_BLOCK, 0, address, sizeof(uint64_t)) == 0;
}

bool can_read(uint64_t address, size_t size)
{
	return can_read_word(address) && can_read_word(address + size - sizeof(uint64_t));
}

bool can_write(uint64_t address, size_t size)
{
	return can_write_word(address) && can_write_word(address + size - sizeof(uint64_t));
}

static uint32_t owner_word(const struct thread *thread)
{
	return (uint32_t)((address_of(annex) - address_of(thread)) / THREAD_AREA_SIZE + 1) << 1;
}

static bool exchange_lock(uint32_t expected, uint32_t desired)
{
	return __atomic_compare_exchange_n(&this_process()->lock, &expected, desired, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

void process_lock(const struct thread *thread)
{
	uint32_t *lock = &this_process()->lock;

	for (uint32_t word = owner_word(thread); !exchange_lock(0, word); word |= CONTENDED) {
		uint32_t seen = __atomic_load_n(lock, __ATOMIC_RELAXED);

		if (seen && exchange_lock(seen, seen | CONTENDED))
			system_call(futex, address_of(lock), FUTEX_WAIT_PRIVATE, seen | CONTENDED);
	}
}

static void wake_one(void)
{
	system_call(futex, address_of(&this_process()->lock), FUTEX_WAKE_PRIVATE, 1);
}

void process_unlock(void)
{
	if (__atomic_exchange_n(&this_process()->lock, 0, __ATOMIC_RELEASE) & CONTENDED)
		wake_one();
}

bool process_break_lock(const struct thread *ended)
{
	bool is_its = (__atomic_load_n(&this_process()->lock, __ATOMIC_RELAXED) | CONTENDED) ==
		      (owner_word(ended) | CONTENDED);

	if (is_its)
		process_unlock();
	/* It may also have ended just as it was woken, or was about to wake another. */
	wake_one();
	return is_its;
}

long programs_system_call_unlocked(const struct thread *thread)
{
	long result;

	process_unlock();
	result = programs_system_call(thread);
	process_lock(thread);
	return result;
}
