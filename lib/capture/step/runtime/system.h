/* SPDX-License-Identifier: MIT */
/*
 * What the runtime has in place of a C library. It runs inside any program, so it must not touch
 * that program's C library, errno or floating-point registers.
 */
#ifndef CAPTURE_STEP_RUNTIME_SYSTEM_H
#define CAPTURE_STEP_RUNTIME_SYSTEM_H

#include <asm/unistd.h>
#include <sys/mman.h>

#include "capture/step/runtime/protocol.h"

#define IN_IMAGE __attribute__((visibility("hidden")))

extern IN_IMAGE char annex[];

static inline long system_call_6(long number, const uint64_t *arguments)
{
	register uint64_t r10 __asm__("r10") = arguments[3];
	register uint64_t r8 __asm__("r8") = arguments[4];
	register uint64_t r9 __asm__("r9") = arguments[5];

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10),
			   "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

/* Gives the result, or a negated errno. A pointer goes through address_of(). */
#define system_call(name, ...) system_call_6(__NR_##name, (const uint64_t[6]){ __VA_ARGS__ })

static inline uint64_t address_of(const volatile void *pointer)
{
	return (uintptr_t)pointer;
}

static inline void *pointer_to(uint64_t address)
{
	return (void *)address; /* NOLINT(performance-no-int-to-ptr): registers and system calls
				   give numbers. */
}

/* The empty asm hides `annex` from the compiler, which would otherwise assume a size for it. */
static inline void *at_place(uint32_t place)
{
	char *start = annex;

	__asm__("" : "+r"(start));
	return start + place;
}

static inline struct process *this_process(void)
{
	return at_place(PROCESS_PLACE);
}

static inline const struct settings *settings(void)
{
	return &this_process()->settings;
}

static inline struct share *share_of(const struct thread *thread)
{
	return pointer_to(address_of(thread) + THREAD_SIZE);
}

static inline bool has_share(const struct thread *thread)
{
	return thread->spans[SPAN_SHARE].size;
}

/* For a thread that is about to end its process. */
static inline void note_ending(const struct thread *thread, bool has_succeeded)
{
	if (has_share(thread) && !thread->is_lodger)
		share_of(thread)->has_succeeded = has_succeeded;
}

static inline struct control *control_page(void)
{
	return at_place(CONTROL_PLACE);
}

static inline bool is_in_annex(uint64_t address)
{
	return address - address_of(annex) < ANNEX_SIZE;
}

static inline uint64_t whole_pages(uint64_t size)
{
	return (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

/* Makes the system call that the program was about to make. */
static inline long programs_system_call(const struct thread *thread)
{
	const uint64_t *r = thread->registers;

	return system_call_6((long)r[RAX],
			     (const uint64_t[]){ r[RDI], r[RSI], r[RDX], r[R10], r[R8], r[R9] });
}

enum {
	TRAP_FLAG = 1 << 8
};

/* `saved` is AX as LAHF and SETO leave it. */
static inline uint64_t with_arithmetic_flags(uint64_t flags, uint64_t saved)
{
	const uint64_t in_ah = 0xd5, overflow_shift = 11;

	return (flags & ~(in_ah | 1 << overflow_shift)) | (saved >> 8 & in_ah) |
	       (saved & 1) << overflow_shift;
}

/*
 * These test a pointer from the program. The kernel does the access, so a bad one
 * causes no fault.
 */
bool can_read(uint64_t address, size_t size);
bool can_write(uint64_t address, size_t size);

/* One lock guards the tables of a process. */
void process_lock(const struct thread *thread);
void process_unlock(void);

/* Frees the lock if this thread has ended with it, and then returns true. */
bool process_break_lock(const struct thread *ended);

/*
 * Makes the program's system call without the lock. A call can wait for another thread, as when
 * that serves a userfaultfd.
 */
long programs_system_call_unlocked(const struct thread *thread);

#endif
