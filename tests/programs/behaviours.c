/* SPDX-License-Identifier: MIT */
/* behaviours NAME: does something that a careless tracer would disturb, and fails if it was. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>

#include "cases.h"

static volatile sig_atomic_t signals_handled;

static long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void spin(long ms)
{
	for (long end = cpu_ms() + ms; cpu_ms() < end;)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static void count_signal(int signal)
{
	(void)signal;
	signals_handled++;
}

static void *spin_in_thread(void *argument)
{
	spin(500);
	return argument;
}

static void threads(void)
{
	pthread_t others[3];

	for (int i = 0; i < 3; i++)
		EXPECT(pthread_create(&others[i], NULL, spin_in_thread, NULL) == 0);
	for (int i = 0; i < 3; i++)
		EXPECT(pthread_join(others[i], NULL) == 0);
}

static void *exec_in_thread(void *argument)
{
	execl("/proc/self/exe", "behaviours", "threads", (char *)NULL);
	return argument;
}

static void exec_from_thread(void)
{
	pthread_t other;

	EXPECT(pthread_create(&other, NULL, exec_in_thread, NULL) == 0);
	spin(10000);
	give_up("the exec happens");
}

static void long_writes(void)
{
	static char block[1 << 22];
	int ends[2];
	pid_t reader;

	EXPECT(pipe(ends) == 0);
	reader = fork();
	if (!reader) {
		size_t total = 0;

		close(ends[1]);
		for (ssize_t got; (got = read(ends[0], block, sizeof(block))) > 0;
		     total += (size_t)got)
			EXPECT(block[0] == (char)(total % sizeof(block) % 251));
		_exit(total % sizeof(block) != 0);
	}
	for (size_t i = 0; i < sizeof(block); i++)
		block[i] = (char)(i % 251);
	while (cpu_ms() < 300)
		EXPECT(write(ends[1], block, sizeof(block)) == (ssize_t)sizeof(block));
	close(ends[1]);
	EXPECT(wait_for(reader, 0) == 0);
}

/* The kernel never restarts this call, and each child's end sends an ignored signal. */
static void waits(void)
{
	int poller = epoll_create1(0);
	struct epoll_event event;

	for (int i = 0; i < 100; i++) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		EXPECT(epoll_wait(poller, &event, 1, 2) == 0);
		EXPECT(wait_for(child, 0) == 0);
		spin(1);
	}
}

/* Another child's end sends an ignored signal, while the caller waits for this one. */
static pid_t fork_late(void)
{
	pid_t child;

	if (!fork()) {
		usleep(50000);
		_exit(0);
	}
	child = fork();
	if (!child)
		usleep(150000);
	return child;
}

static void whole_transfers(void)
{
	static char block[1 << 22];
	const ssize_t size = sizeof(block);
	int ends[2], file = memfd_create("zeros", 0);

	spin(20);
	EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && write(ends[1], block, 4) == 4);
	if (!fork_late())
		_exit(write(ends[1], block, 4) != 4);
	EXPECT(recv(ends[0], block, 8, MSG_WAITALL) == 8);
	EXPECT(ftruncate(file, size) == 0);
	if (!fork_late())
		_exit(close(ends[0]) || recv(ends[1], block, sizeof(block), MSG_WAITALL) != size);
	EXPECT(sendfile(ends[0], file, NULL, sizeof(block)) == size);
}

/* It calls a jump 100 times, which a tenth of the time goes 1 byte further. */
static void patched_code(void)
{
	static const unsigned char jump_and_returns[] = { 0xeb, 0, 0xcc, 0xc3, 0xc3 };
	unsigned char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void (*volatile call)(void) = (void (*)(void))code;

	EXPECT(code != MAP_FAILED);
	memcpy(code, jump_and_returns, sizeof(jump_and_returns));
	for (int i = 0; i < 100; i++) {
		code[1] = 1 + (i % 10 == 0);
		call();
	}
}

static void timer_signals(void)
{
	const struct itimerval often = { { 0, 500 }, { 0, 500 } };
	const struct sigaction action = { .sa_handler = count_signal };

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	spin(200);
	EXPECT(pause() == -1 && errno == EINTR);
	EXPECT(signals_handled > 0);
}

static void own_traps(void)
{
	const struct sigaction action = { .sa_handler = count_signal };
	struct sigaction now;
	sigset_t trap, mask;

	sigemptyset(&trap);
	sigaddset(&trap, SIGTRAP);
	sigaction(SIGTRAP, &action, NULL);
	for (int i = 1; i <= 100; i++) {
		sigprocmask(SIG_BLOCK, &trap, NULL);
		spin(1);
		raise(SIGTRAP);
		spin(1);
		EXPECT(signals_handled == i - 1);
		sigprocmask(SIG_UNBLOCK, &trap, &mask);
		EXPECT(sigismember(&mask, SIGTRAP) && signals_handled == i);
	}
	signal(SIGTRAP, SIG_IGN);
	spin(50);
	EXPECT(sigaction(SIGTRAP, NULL, &now) == 0 && now.sa_handler == SIG_IGN);
}

static void job_control(void)
{
	pid_t child = fork();

	if (!child) {
		spin(60000);
		_exit(0);
	}
	for (int i = 0; i < 30; i++) {
		spin(3);
		kill(child, SIGSTOP);
		EXPECT(WIFSTOPPED(wait_for(child, WUNTRACED)));
		kill(child, SIGCONT);
		EXPECT(WIFCONTINUED(wait_for(child, WCONTINUED)));
	}
	kill(child, SIGKILL);
	EXPECT(WTERMSIG(wait_for(child, 0)) == SIGKILL);
}

static void outliving_child(void)
{
	if (fork()) {
		spin(50);
		return;
	}
	while (access("stop", F_OK) != 0)
		spin(1);
	puts("the child went on");
}

static void spawn_true(void)
{
	static char name[] = "true";
	pid_t child;

	EXPECT(posix_spawnp(&child, name, NULL, NULL, (char *const[]){ name, NULL }, environ) == 0);
	EXPECT(wait_for(child, 0) == 0);
}

/* The C library does this with vfork, and with every signal blocked. */
static void spawns(void)
{
	for (int i = 0; i < 50; i++) {
		spawn_true();
		spin(2);
	}
}

static void *spin_until_told(void *argument)
{
	while (access("stop", F_OK) != 0)
		spin(1);
	return argument;
}

static void busy_until_told(void)
{
	pthread_t other;

	alarm(60);
	EXPECT(pthread_create(&other, NULL, spin_until_told, NULL) == 0);
	spin_until_told(NULL);
	EXPECT(pthread_join(other, NULL) == 0);
}

static __attribute__((noinline)) void mark(void)
{
	__asm__ volatile("");
}

static void mark_in_handler(int signal)
{
	mark();
	count_signal(signal);
}

static void *mark_in_thread(void *argument)
{
	mark();
	return argument;
}

/* It calls mark() 54 times, while a timer's signals come at any moment. */
static void one_of_each(void)
{
	const struct itimerval often = { { 0, 20000 }, { 0, 20000 } };
	pthread_t other;
	pid_t child;

	signal(SIGALRM, count_signal);
	setitimer(ITIMER_REAL, &often, NULL);
	for (volatile int i = 0; i < 5000; i++)
		if (i % 100 == 0)
			mark();
	signal(SIGUSR1, mark_in_handler);
	raise(SIGUSR1);
	EXPECT(pthread_create(&other, NULL, mark_in_thread, NULL) == 0);
	EXPECT(pthread_join(other, NULL) == 0);
	child = fork();
	mark();
	if (!child)
		_exit(0);
	EXPECT(wait_for(child, 0) == 0);
	spawn_true();
}

int main(int argc, char **argv)
{
	static const struct program_case cases[] = {
		{ "threads", threads },
		{ "exec-from-thread", exec_from_thread },
		{ "long-writes", long_writes },
		{ "waits", waits },
		{ "whole-transfers", whole_transfers },
		{ "patched-code", patched_code },
		{ "timer-signals", timer_signals },
		{ "own-traps", own_traps },
		{ "job-control", job_control },
		{ "outliving-child", outliving_child },
		{ "spawns", spawns },
		{ "busy-until-told", busy_until_told },
		{ "one-of-each", one_of_each },
	};

	run_case(cases, COUNT_OF(cases), argc == 2 ? argv[1] : NULL);
}
