/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/seeds.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
	RANDOM_DEVICE = 1 << 8 | 8,
	URANDOM_DEVICE = 1 << 8 | 9,
};

/* SplitMix64. */
uint64_t seeds_next(struct thread *thread)
{
	uint64_t word = thread->seed += UINT64_C(0x9e3779b97f4a7c15);

	word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
	return word ^ word >> 31;
}

bool seeds_are_wanted(const struct thread *thread)
{
	const uint64_t *r = thread->registers;
	struct stat file = { 0 };

	if (!settings()->fixes_seeds)
		return false;
	return r[RAX] == __NR_getrandom ||
	       (system_call(newfstatat, r[RDI], address_of(""), address_of(&file), AT_EMPTY_PATH) ==
			0 &&
		S_ISCHR(file.st_mode) &&
		(file.st_rdev == RANDOM_DEVICE || file.st_rdev == URANDOM_DEVICE));
}

/* The real call checks the arguments, and shows that the bytes can be written. */
long seeds_give(struct thread *thread)
{
	const uint64_t *r = thread->registers;
	uint8_t *bytes = pointer_to(r[RAX] == __NR_getrandom ? r[RDI] : r[RSI]);
	long size = programs_system_call_unlocked(thread);
	uint64_t word = 0;

	for (long i = 0; i < size; i++) {
		word = i % (long)sizeof(word) ? word >> 8 : seeds_next(thread);
		bytes[i] = (uint8_t)word;
	}
	return size;
}
