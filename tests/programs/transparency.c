/* SPDX-License-Identifier: MIT */
/*
 * transparency NAME: does something that a careless translator would get wrong, and fails if it
 * did.
 */
#include <asm/prctl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>

#include "cases.h"

enum {
	THREADS = 2000,
	STORM_SIGNALS = 3000,
};

static atomic_long marks, handled;

static __attribute__((noinline)) void mark(void)
{
	marks++;
}

static void on(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
	EXPECT(sigaction(signal,
			 &(struct sigaction){ .sa_sigaction = handler,
					      .sa_flags = SA_SIGINFO | flags },
			 NULL) == 0);
}

static greg_t *registers_of(void *context)
{
	return ((ucontext_t *)context)->uc_mcontext.gregs;
}

static void set_alarms(long microseconds)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, microseconds }, { 0, microseconds } },
		  NULL);
}

static void *mark_and_wait(void *barrier)
{
	mark();
	pthread_barrier_wait(barrier);
	return NULL;
}

static void many_threads(void)
{
	static pthread_t threads[THREADS];
	pthread_barrier_t barrier;

	for (int round = 0; round < 2; round++) {
		pthread_barrier_init(&barrier, NULL, THREADS);
		for (int i = 0; i < THREADS; i++)
			EXPECT(pthread_create(&threads[i], NULL, mark_and_wait, &barrier) == 0);
		for (int i = 0; i < THREADS; i++)
			EXPECT(pthread_join(threads[i], NULL) == 0);
	}
}

/* Carries flags, registers and the red zone over every kind of branch. Gives 0 if all survive. */
long weave(void);
extern const char weave_end[];

__asm__(".text\n"
	".type weave, @function\n"
	"weave:	mov $100, %r8d\n"
	"1:	mov $1, %eax\n"
	"	mov $2, %ecx\n"
	"	mov $0x7fffffff, %esi\n"
	"	mov 9f(%rip), %edx\n"
	"	movq $4, -64(%rsp)\n"
	"	add $1, %esi\n"
	"	stc\n"
	"	jmp 2f\n"
	"2:	call 8f\n"
	"6:	mov -8(%rsp), %r9\n"
	"	lea 8f(%rip), %rdi\n"
	"	call *%rdi\n"
	"	lea 3f(%rip), %rdi\n"
	"	jmp *%rdi\n"
	"3:	jo 4f\n"
	"	ret\n"
	"4:	jnc 8f\n"
	"	jns 8f\n"
	"	jz 8f\n"
	"5:	loop 5b\n"
	"	add %rdx, %rax\n"
	"	add %rcx, %rax\n"
	"	sub -64(%rsp), %rax\n"
	"	jnz 8f\n"
	"	lea 6b(%rip), %rax\n"
	"	sub %r9, %rax\n"
	"	jnz 8f\n"
	"	dec %r8d\n"
	"	jnz 1b\n"
	"8:	ret\n"
	"weave_end:\n"
	".size weave, . - weave\n"
	"9:	.long 3\n");

static char signal_stack[1 << 16];

static void check_context(int signal, siginfo_t *info, void *context)
{
	Dl_info place;

	EXPECT(signal == info->si_signo);
	EXPECT((size_t)((char *)&place - signal_stack) < sizeof(signal_stack));
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives a number. */
	EXPECT(dladdr((void *)registers_of(context)[REG_RIP], &place));
	handled++;
}

/* It prints how often it called weave(). */
static void signal_storm(void)
{
	long calls = 0;

	EXPECT(sigaltstack(&(stack_t){ signal_stack, 0, sizeof(signal_stack) }, NULL) == 0);
	on(SIGALRM, check_context, SA_ONSTACK);
	set_alarms(200);
	for (; handled < STORM_SIGNALS; calls++)
		EXPECT(weave() == 0);
	set_alarms(0);
	printf("%ld\n", calls);
}

extern const char fault_place[];
static sigjmp_buf way_out;

static void skip_fault(int signal, siginfo_t *info, void *context)
{
	EXPECT(!info->si_addr && registers_of(context)[REG_RIP] == (greg_t)fault_place);
	registers_of(context)[REG_RIP] += 2;
	registers_of(context)[REG_RAX] = signal;
}

static void jump_out(int signal, siginfo_t *info, void *context)
{
	EXPECT(info->si_addr == NULL && registers_of(context)[REG_RIP] == 0);
	siglongjmp(way_out, signal);
}

static __attribute__((noinline)) long load_from_nowhere(void)
{
	long result = 0;

	__asm__ volatile("fault_place: mov (%%rax), %%eax" : "+a"(result));
	return result;
}

static void faults(void)
{
	void (*volatile nowhere)(void) = NULL;
	struct sigaction action;

	for (volatile int i = 0; i < 100; i++) {
		on(SIGSEGV, skip_fault, 0);
		EXPECT(load_from_nowhere() == SIGSEGV);
		on(SIGSEGV, jump_out, 0);
		if (!sigsetjmp(way_out, 1))
			nowhere(); /* NOLINT(clang-analyzer-core.CallAndMessage): it is meant to
				      fault. */
		mark();
	}
	EXPECT(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_sigaction == jump_out);
}

static void write_and_call(int protection_to_write, int protection_to_run)
{
	uint8_t *page = mmap(NULL, PAGE, protection_to_write, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int (*function)(void);

	memcpy(&function, &page, sizeof(page));
	for (uint8_t i = 0; i < 100; i++) {
		if (protection_to_write != protection_to_run)
			mprotect(page, PAGE, protection_to_write);
		memcpy(page, (const uint8_t[]){ 0xb8, i, 0, 0, 0, 0xc3 }, 6); /* mov eax, i; ret */
		if (protection_to_write != protection_to_run)
			mprotect(page, PAGE, protection_to_run);
		EXPECT(function() == i && function() == i);
	}
	munmap(page, PAGE);
}

static void generated_code(void)
{
	write_and_call(PROT_READ | PROT_WRITE, PROT_READ | PROT_EXEC);
	write_and_call(PROT_READ | PROT_WRITE | PROT_EXEC, PROT_READ | PROT_WRITE | PROT_EXEC);
}

/* ./1.so and ./2.so take turns at one address. Each has a function that gives its number. */
static void libraries(void)
{
	for (int i = 0; i < 10; i++) {
		void *library = dlopen(i % 2 ? "./2.so" : "./1.so", RTLD_NOW),
		     *symbol = dlsym(library, "number");
		int (*number)(void);

		memcpy(&number, &symbol, sizeof(symbol));
		EXPECT(number() == 1 + i % 2);
		dlclose(library);
	}
}

/* Adds 1 with a load and a store, unless it is interrupted between them. */
static int add_in_sequence(atomic_long *counter, struct rseq *area)
{
	long kept = (long)area;
	int is_done;

	__asm__ volatile(".pushsection .data\n"
			 ".balign 32\n"
			 "9:	.long 0, 0\n"
			 "	.quad 1f, 2f - 1f, 3f\n"
			 ".popsection\n"
#ifdef __PIE__
			 "	lea 9b(%%rip), %%rax\n"
#else
			 "	mov $9b, %%eax\n"
#endif
			 "	mov %%rax, %2\n"
			 "1:	mov %1, %%rax\n"
			 "	pause\n"
			 "	inc %%rax\n"
			 "	mov %%rax, %1\n"
			 "2:	mov $1, %%eax\n"
			 "	jmp 4f\n"
			 "	.long %c4\n"
			 "3:	xor %%eax, %%eax\n"
			 "4:\n"
			 : "=&a"(is_done), "+m"(*counter), "+m"(area->rseq_cs), "+S"(kept)
			 : "i"(RSEQ_SIG));
	EXPECT(kept == (long)area);
	return is_done;
}

static void mark_in_handler(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	mark();
	handled++;
}

static void restartable_sequences(void)
{
	struct rseq *area = (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
	long added = 0;

	on(SIGALRM, mark_in_handler, 0);
	set_alarms(200);
	while (__rseq_size && handled < STORM_SIGNALS)
		added += add_in_sequence(&marks, area);
	set_alarms(0);
	EXPECT(marks == added + handled);
}

static void take_in_order(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)context;
	EXPECT(info->si_value.sival_int == handled++);
}

/* Each change of a mapping takes the thread into the runtime, where a signal has to wait. */
static void queued_signals(void)
{
	pid_t parent = getpid(), child;

	on(SIGRTMIN, take_in_order, SA_RESTART);
	child = fork();
	if (!child) {
		for (int sent = 0; sent < STORM_SIGNALS;)
			sent += sigqueue(parent, SIGRTMIN, (union sigval){ sent }) == 0;
		_exit(0);
	}
	while (handled < STORM_SIGNALS)
		munmap(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE);
	EXPECT(wait_for(child, 0) == 0);
}

static atomic_int victim;

static void *kill_victims(void *argument)
{
	for (int child; (child = atomic_exchange(&victim, 0)) >= 0; sched_yield())
		if (child)
			kill(child, SIGKILL);
	return argument;
}

static int await_kill(void *argument)
{
	for (victim = getpid();;)
		munmap(argument, 0);
	return 0;
}

static void killed_vfork_children(void)
{
	static char stack[1 << 16];
	pthread_t killer;

	EXPECT(pthread_create(&killer, NULL, kill_victims, NULL) == 0);
	for (int i = 0; i < 50; i++)
		EXPECT(wait_for(clone(await_kill, stack + sizeof(stack),
				      CLONE_VM | CLONE_VFORK | SIGCHLD, NULL),
				0) == SIGKILL);
	victim = -1;
	EXPECT(pthread_join(killer, NULL) == 0);
}

/* Calls mark() from 5,000 places, so that the table of its returns grows, and is then killed. */
static void many_callers(void)
{
	pid_t child = fork();

	if (!child) {
		__asm__ volatile(".rept 5000\n call %P0\n .endr"
				 :
				 : "i"(mark)
				 : "rax", "memory", "cc");
		raise(SIGKILL);
	}
	EXPECT(wait_for(child, 0) == SIGKILL);
}

static void forks(void)
{
	for (int i = 0; i < 200; i++) {
		pid_t child = fork();

		mark();
		if (!child)
			raise(SIGKILL);
		EXPECT(WTERMSIG(wait_for(child, 0)) == SIGKILL);
	}
}

static void own_gs(void)
{
	static long word = 42;
	long seen;

	EXPECT(syscall(SYS_arch_prctl, ARCH_SET_GS, &word) == 0);
	__asm__ volatile("mov %%gs:0, %0" : "=r"(seen));
	EXPECT(seen == word);
}

static __attribute__((noinline)) void
measured(int depth) /* NOLINT(misc-no-recursion): that is the test. */
{
	mark();
	if (depth)
		measured(depth - 1);
	mark();
}

/* Of its calls of mark(), 30 are within measured(). */
static void set_up_and_measure(void)
{
	for (int i = 0; i < 5; i++) {
		mark();
		measured(2);
	}
}

int main(int argc, char **argv)
{
	static const struct program_case cases[] = {
		{ "many-threads", many_threads },
		{ "signal-storm", signal_storm },
		{ "faults", faults },
		{ "generated-code", generated_code },
		{ "libraries", libraries },
		{ "restartable-sequences", restartable_sequences },
		{ "queued-signals", queued_signals },
		{ "killed-vfork-children", killed_vfork_children },
		{ "many-callers", many_callers },
		{ "forks", forks },
		{ "own-gs", own_gs },
		{ "set-up-and-measure", set_up_and_measure },
	};

	run_case(cases, COUNT_OF(cases), argc == 2 ? argv[1] : NULL);
}
