/* SPDX-License-Identifier: MIT */
/* changing_code NAME: code runs as its bytes and permissions are now, and faults where it would. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <ucontext.h>

#include "cases.h"

enum {
	CODE_SIZE = 6,
	RUNNABLE = PROT_READ | PROT_EXEC,
	WRITABLE = PROT_READ | PROT_WRITE,
};

static sigjmp_buf way_out;
static struct fault {
	int signal;
	uintptr_t instruction, address;
} fault;

static void note_fault(int signal, siginfo_t *info, void *context)
{
	fault = (struct fault){
		.signal = signal,
		.instruction = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP],
		.address = (uintptr_t)info->si_addr
	};
	siglongjmp(way_out, 1);
}

/* Gives what the code does, or -1 if it faults. */
static int call(const void *code)
{
	int (*function)(void);

	memcpy(&function, &code, sizeof(code));
	if (sigsetjmp(way_out, 1))
		return -1;
	return function();
}

static int faults(const uint8_t *code, int signal, const uint8_t *instruction, const void *address)
{
	return call(code) == -1 && fault.signal == signal &&
	       fault.instruction == (uintptr_t)instruction && fault.address == (uintptr_t)address;
}

static void write_code(void *place, uint8_t result)
{
	memcpy(place, (const uint8_t[]){ 0xb8, result, 0, 0, 0, 0xc3 }, CODE_SIZE); /* mov; ret */
}

static uint8_t *new_pages(size_t count)
{
	uint8_t *pages = mmap(NULL, count * PAGE, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	EXPECT(pages != MAP_FAILED);
	return pages;
}

/* A private page goes back to what its file has. */
static void discarded(void)
{
	int file = memfd_create("code", 0);
	uint8_t original[PAGE] = { 0 }, *page;

	write_code(original, 1);
	EXPECT(write(file, original, PAGE) == PAGE);
	page = mmap(NULL, PAGE, WRITABLE, MAP_PRIVATE, file, 0);
	write_code(page, 2);
	EXPECT(mprotect(page, PAGE, RUNNABLE) == 0 && call(page) == 2);
	EXPECT(madvise(page, PAGE, MADV_DONTNEED) == 0 && call(page) == 1);
}

static void shared_segment(void)
{
	int segment = shmget(IPC_PRIVATE, PAGE, 0700);
	uint8_t *page = new_pages(1);

	write_code(shmat(segment, NULL, 0), 2);
	EXPECT(shmctl(segment, IPC_RMID, NULL) == 0);
	write_code(page, 1);
	EXPECT(mprotect(page, PAGE, RUNNABLE) == 0 && call(page) == 1);
	EXPECT(shmat(segment, page, SHM_REMAP | SHM_EXEC | SHM_RDONLY) == page && call(page) == 2);
	EXPECT(shmdt(page) == 0 && faults(page, SIGSEGV, page, page));
}

static void not_forked(void)
{
	uint8_t *page = new_pages(1);
	pid_t child;

	write_code(page, 1);
	EXPECT(mprotect(page, PAGE, RUNNABLE) == 0 && call(page) == 1);
	EXPECT(madvise(page, PAGE, MADV_DONTFORK) == 0);
	child = fork();
	if (!child)
		_exit(!faults(page, SIGSEGV, page, page));
	EXPECT(wait_for(child, 0) == 0);
}

/* An instruction lies across two pages, of which the second is not always executable. */
static void straddling(void)
{
	uint8_t *first = new_pages(2), *second = first + PAGE, *code = second - 2;

	write_code(code, 1);
	EXPECT(mprotect(first, PAGE, RUNNABLE) == 0 && faults(code, SIGSEGV, code, second));
	EXPECT(mprotect(second, PAGE, RUNNABLE | PROT_WRITE) == 0 && call(code) == 1);
	*second = 1;
	EXPECT(call(code) == 0x101);
	EXPECT(mprotect(second, PAGE, PROT_READ) == 0 && faults(code, SIGSEGV, code, second));
}

/* An address that is not canonical faults at the branch. */
static void wild_branches(void)
{
	/* mov rax, 1 << 63; then `jmp rax`, `call rax`, or `push rax; ret` */
	static const uint8_t load[] = { 0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0x80 },
			     branches[][2] = { { 0xff, 0xe0 }, { 0xff, 0xd0 }, { 0x50, 0xc3 } };

	for (size_t i = 0; i < COUNT_OF(branches); i++) {
		uint8_t *page = new_pages(1);

		memcpy(mempcpy(page, load, sizeof(load)), branches[i], sizeof(*branches));
		EXPECT(mprotect(page, PAGE, RUNNABLE) == 0);
		EXPECT(faults(page, SIGSEGV, page + sizeof(load) + (branches[i][0] == 0x50), NULL));
	}
}

static void unknown_instruction(void)
{
	uint8_t *page = new_pages(1);

	memcpy(page, (const uint8_t[]){ 0x90, 0x0f, 0x04 }, 3); /* no CPU has this opcode */
	EXPECT(mprotect(page, PAGE, RUNNABLE) == 0 && faults(page, SIGILL, page + 1, page + 1));
}

int main(int argc, char **argv)
{
	static const struct program_case cases[] = {
		{ "discarded", discarded },         { "shared-segment", shared_segment },
		{ "not-forked", not_forked },       { "straddling", straddling },
		{ "wild-branches", wild_branches }, { "unknown-instruction", unknown_instruction },
	};
	const struct sigaction action = { .sa_sigaction = note_fault, .sa_flags = SA_SIGINFO };

	EXPECT(sigaction(SIGSEGV, &action, NULL) == 0 && sigaction(SIGILL, &action, NULL) == 0);
	run_case(cases, COUNT_OF(cases), argc == 2 ? argv[1] : NULL);
}
