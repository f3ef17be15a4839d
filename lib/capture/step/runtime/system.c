/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/system.h"

#include <errno.h>
#include <signal.h>

enum lock_state {
	UNLOCKED,
	LOCKED,
	CONTENDED,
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

void process_lock(void)
{
	uint32_t *lock = &this_process()->lock, expected = UNLOCKED;

	if (__atomic_compare_exchange_n(lock, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
					__ATOMIC_RELAXED))
		return;
	while (__atomic_exchange_n(lock, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
		system_call(futex, address_of(lock), FUTEX_WAIT_PRIVATE, CONTENDED);
}

void process_unlock(void)
{
	uint32_t *lock = &this_process()->lock;

	if (__atomic_exchange_n(lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
		system_call(futex, address_of(lock), FUTEX_WAKE_PRIVATE, 1);
}
