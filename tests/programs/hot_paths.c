/* SPDX-License-Identifier: MIT */
/*
 * Code that runs one way until it is hot, and then in all the others. It prints what it has
 * computed.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "cases.h"

#define APART __attribute__((noinline))

enum {
	LAPS = 300000,
	ROUTING_US = 150000, /* the supervisor looks for hot code every 50 ms */
};

/*
 * path_skip(n) returns past the next instruction if n is not 0. path_carry(n, target) gives the low
 * bit of n, which is in the carry flag across a return, a jump and an indirect jump.
 */
uint64_t path_skip(uint64_t n);
uint64_t path_carry(uint64_t n, const void *target);
extern const char carried_here[], carried_there[];
__asm__(".text\n"
	".type path_skip, @function\n"
	"path_skip: xor %eax, %eax; call 1f; inc %eax; ret\n"
	"1: lea (%rdi, %rdi), %rdi; add %rdi, (%rsp); ret\n"
	".size path_skip, . - path_skip\n"
	".type path_carry, @function\n"
	"path_carry: call 1f; jmp 2f\n"
	"1: shr %rdi; ret\n"
	"2: mov %rsi, %r11; jmp *%r11\n"
	"carried_here: setc %al; movzbl %al, %eax; ret\n"
	"carried_there: mov $0, %eax; adc %eax, %eax; ret\n"
	".size path_carry, . - path_carry\n");

static jmp_buf escape;
static const char *volatile text = "a word or two";

static APART uint64_t path_add(uint64_t n)
{
	return n + 3;
}

static APART uint64_t path_escape(uint64_t n)
{
	if (n % 1000 == 7)
		longjmp(escape, 1);
	return n;
}

/* NOLINTNEXTLINE(misc-no-recursion): recursion is to be tested. */
static APART uint64_t path_recur(uint64_t n)
{
	return n % 4 ? 3 * path_recur(n - 1) ^ path_add(n) : 1;
}

static APART uint64_t path_switch(uint64_t sum, uint64_t choice)
{
	switch (choice % 8) {
	case 0:
		return path_add(sum) ^ 1;
	case 1:
		return sum * 5;
	case 2:
		return sum + strlen(text);
	case 3:
		return sum >> 1;
	case 4:
		return ~sum;
	case 5:
		return sum + path_recur(sum);
	default:
		return sum - choice;
	}
}

/* `variety` is 0 or all ones. */
static APART uint64_t path_laps(uint64_t variety)
{
	static uint64_t (*volatile const callees[])(uint64_t) = { path_add, path_escape, path_recur,
								  path_add };
	static volatile uint64_t sum, lap;

	lap = 0;
	if (setjmp(escape))
		sum++;
	while (lap++ < LAPS) {
		uint64_t choice = lap * 0x9e3779b97f4a7c15 >> 40 & variety;

		sum = path_switch(sum, choice) + callees[choice / 8 % 4](lap) + strlen(text);
		sum += path_skip(choice / 32 % 2);
		EXPECT(path_carry(lap, choice & 64 ? carried_there : carried_here) == lap % 2);
	}
	return sum;
}

/* A signal would cut a sleep short. */
static void await_routes(void)
{
	sigset_t all, old;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	usleep(ROUTING_US);
	sigprocmask(SIG_SETMASK, &old, NULL);
}

static void surprises(void)
{
	for (int round = 0; round < 6; round++) {
		printf("%lu\n", path_laps(round < 2 ? 0 : UINT64_MAX));
		if (round % 2 == 0)
			await_routes();
	}
}

static void do_nothing(int signal)
{
	(void)signal;
}

static void surprises_in_a_storm(void)
{
	const struct itimerval often = { .it_interval.tv_usec = 50, .it_value.tv_usec = 50 };

	signal(SIGALRM, do_nothing);
	setitimer(ITIMER_REAL, &often, NULL);
	surprises();
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

/* Many of the runs that a sampler keeps of this end at a system call. */
static APART void path_system_calls(void)
{
	volatile uint64_t sum = 0;

	for (uint64_t lap = 0; lap < LAPS; lap++) {
		sum = path_switch(sum, lap * 0x9e3779b97f4a7c15 >> 40);
		if (lap % 4 == 0)
			getppid();
	}
}

static uint8_t *generated;
static int protection;
static volatile int patches;

enum {
	CONSTANT_AT = 5
};

/* It is too long to be inlined into a route, so its caller's code waits for its return. */
static void patch_caller(void)
{
	for (volatile int i = 0; i < 30; i++)
		continue;
	if (!patches)
		return;
	EXPECT(protection & PROT_WRITE || mprotect(generated, PAGE, PROT_READ | PROT_WRITE) == 0);
	generated[CONSTANT_AT]++;
	EXPECT(protection & PROT_WRITE || mprotect(generated, PAGE, protection) == 0);
}

static void change_under_a_call(void)
{
	/* push rax; call rdi; pop rcx; mov eax, 0; ret */
	static const uint8_t code[] = { 0x50, 0xff, 0xd7, 0x59, 0xb8, 0, 0, 0, 0, 0xc3 };
	int (*run)(void (*callback)(void));

	generated = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	EXPECT(generated != MAP_FAILED &&
	       mprotect(memcpy(generated, code, sizeof(code)), PAGE, protection) == 0);
	memcpy(&run, &generated, sizeof(run));
	for (int version = 0; version < 3; version++) {
		for (int lap = 0; lap < LAPS; lap++) {
			EXPECT(run(patch_caller) == version);
			if (lap == LAPS * 2 / 3)
				await_routes();
		}
		patches = 1;
		EXPECT(run(patch_caller) == version + 1);
		patches = 0;
	}
}

static void protected_code(void)
{
	protection = PROT_READ | PROT_EXEC;
	change_under_a_call();
}

static void writable_code(void)
{
	protection = PROT_READ | PROT_WRITE | PROT_EXEC;
	change_under_a_call();
}

int main(int argc, char **argv)
{
	static const struct program_case cases[] = {
		{ "surprises", surprises },
		{ "storm", surprises_in_a_storm },
		{ "system-calls", path_system_calls },
		{ "protected-code", protected_code },
		{ "writable-code", writable_code },
	};

	run_case(cases, COUNT_OF(cases), argc > 1 ? argv[1] : NULL);
}
