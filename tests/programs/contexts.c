/* SPDX-License-Identifier: MIT */
/*
 * contexts NAME: has work() called in some way that is hard to follow. Each call of it runs the
 * same instructions, so a test can tell how many were made under each chain of callers.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include "cases.h"

/* The empty asm keeps a call from becoming a jump. */
#define FUNCTION __attribute__((noinline)) void
#define STAY __asm__ volatile("")

enum {
	STACK_SIZE = 1 << 16,
	TURNS = 200,
};

void work(void), tail(void);

/* 1,002 instructions. */
__asm__(".text\n"
	".globl work, also_work, tail\n"
	".type work, @function\n"
	".type also_work, @function\n"
	"work: also_work:\n"
	"	mov $500, %eax\n"
	"1:	dec %eax\n"
	"	jnz 1b\n"
	"	ret\n"
	".size work, . - work\n"
	".size also_work, . - work\n"
	".type tail, @function\n"
	"tail:	jmp work\n"
	".size tail, . - tail\n");

/* NOLINTBEGIN(misc-use-internal-linkage, misc-no-recursion): compilers rename static functions. */
FUNCTION left(void), right(void), even(int depth), odd(int depth), third(int depth),
	leave(int depth), handle(int signal), coroutine(void), resume(void), bench(void),
	inner(void), outer(void);

void left(void)
{
	work();
	STAY;
}

void right(void)
{
	work();
	work();
	STAY;
}

static void tail_calls(void)
{
	tail();
	left();
	STAY;
}

void even(int depth)
{
	if (depth)
		odd(depth - 1);
	else
		work();
	STAY;
}

void odd(int depth)
{
	third(depth);
	STAY;
}

void third(int depth)
{
	even(depth);
	STAY;
}

static void recursion(void)
{
	even(10000);
	left();
	STAY;
}

static sigjmp_buf way_out;

void leave(int depth)
{
	if (!depth)
		siglongjmp(way_out, 1);
	leave(depth - 1);
	STAY;
}

static void long_jumps(void)
{
	for (volatile int depth = 0; depth <= 1000; depth += 500) {
		if (!sigsetjmp(way_out, 1))
			leave(depth);
		left();
	}
}

void handle(int signal)
{
	work();
	if (signal == SIGUSR2)
		leave(3);
	STAY;
}

static void signals(void)
{
	static char stack[STACK_SIZE];
	const struct sigaction action = { .sa_handler = handle, .sa_flags = SA_ONSTACK };

	EXPECT(sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL) == 0);
	EXPECT(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR2, &action, NULL) == 0);
	raise(SIGUSR1);
	left();
	if (!sigsetjmp(way_out, 1))
		raise(SIGUSR2);
	left();
	STAY;
}

static ucontext_t resumer, resumed;

/* It is suspended in two places by turns, so an old picture of its stack would be a wrong one. */
FUNCTION yield_left(void), yield_right(void);

void yield_left(void)
{
	swapcontext(&resumed, &resumer);
	left();
	STAY;
}

void yield_right(void)
{
	swapcontext(&resumed, &resumer);
	right();
	STAY;
}

void coroutine(void)
{
	for (;;) {
		yield_left();
		yield_right();
	}
}

void resume(void)
{
	swapcontext(&resumer, &resumed);
	work();
	STAY;
}

static void make_coroutine(char *stack)
{
	getcontext(&resumed);
	resumed.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	makecontext(&resumed, coroutine, 0);
}

void bench(void)
{
	for (int i = 0; i <= TURNS; i++)
		resume();
}

/* The coroutine's stack lies within this one, above the frames that resume it. */
static void coroutines(void)
{
	char stack[STACK_SIZE];

	make_coroutine(stack);
	bench();
	left();
	STAY;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_moved = PTHREAD_COND_INITIALIZER;
static int turn;

static void *take_turns(void *parity)
{
	pthread_mutex_lock(&lock);
	while (turn <= TURNS) {
		if (turn % 2 == !parity) {
			resume();
			turn++;
			pthread_cond_signal(&has_moved);
		} else {
			pthread_cond_wait(&has_moved, &lock);
		}
	}
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void migration(void)
{
	static char stack[STACK_SIZE];
	pthread_t other;

	make_coroutine(stack);
	EXPECT(pthread_create(&other, NULL, take_turns, stack) == 0);
	take_turns(NULL);
	EXPECT(pthread_join(other, NULL) == 0);
}

static void *work_as(void *name)
{
	prctl(PR_SET_NAME, name);
	for (size_t i = 0; i < strlen(name); i++)
		work();
	return NULL;
}

static void in_thread(const char *name)
{
	pthread_t thread;
	char copy[16] = "";

	snprintf(copy, sizeof(copy), "%s", name);
	EXPECT(pthread_create(&thread, NULL, work_as, copy) == 0 &&
	       pthread_join(thread, NULL) == 0);
}

static void threads(void)
{
	in_thread("one");
	in_thread("three");
}

void inner(void)
{
	work();
	STAY;
}

/*
 * Within it are 8 calls of work(): 1 in inner(), 3 in a thread, 1 in a fork, and 3 in a new
 * program.
 */
void outer(void)
{
	pid_t child;

	inner();
	in_thread("one");
	child = fork();
	if (!child) {
		work();
		execl("/proc/self/exe", "contexts", "left-and-right", NULL);
	}
	EXPECT(wait_for(child, 0) == 0);
}
/* NOLINTEND(misc-use-internal-linkage, misc-no-recursion) */

static void left_and_right(void)
{
	left();
	right();
	STAY;
}

static void nested(void)
{
	left();
	outer();
	inner();
	inner();
	in_thread("three");
}

int main(int argc, char **argv)
{
	static const struct program_case cases[] = {
		{ "left-and-right", left_and_right },
		{ "tail-calls", tail_calls },
		{ "recursion", recursion },
		{ "long-jumps", long_jumps },
		{ "signals", signals },
		{ "coroutines", coroutines },
		{ "migration", migration },
		{ "threads", threads },
		{ "nested", nested },
	};

	run_case(cases, COUNT_OF(cases), argc == 2 ? argv[1] : NULL);
}
