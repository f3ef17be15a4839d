/* SPDX-License-Identifier: MIT */
/* callers WAY: reaches a busy loop in one of several ways, and spins for 50 ms of CPU time. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noinline))

static volatile long sink;

/* The work after each call keeps it from becoming a jump. */
static KEPT void spin(void)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): the handler interrupts only raise(). */
	while (clock() < CLOCKS_PER_SEC / 20)
		for (int i = 0; i < 100000; i++)
			sink++;
}

static KEPT void middle(void)
{
	spin();
	sink++;
}

static KEPT void *in_thread(void *result)
{
	middle();
	sink++;
	return result;
}

static KEPT int compare(const void *a, const void *b)
{
	spin();
	return *(const char *)a - *(const char *)b;
}

static KEPT void handler(int number)
{
	spin();
	sink += number;
}

static KEPT void interrupted(void)
{
	raise(SIGUSR1);
	sink++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static KEPT void descend(int depth)
{
	volatile char room[1000];

	room[depth] = 1;
	if (depth)
		descend(depth - 1);
	else
		spin();
	sink += room[depth];
}

static KEPT _Noreturn void spin_and_exit(void)
{
	spin();
	exit(EXIT_SUCCESS);
}

/* Its last instruction is the call. */
static KEPT _Noreturn void never_returns(void)
{
	spin_and_exit();
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";
	char letters[] = "ba";
	pthread_t thread;

	signal(SIGUSR1, handler);
	if (strcmp(way, "thread") == 0)
		return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
	if (strcmp(way, "library") == 0)
		qsort(letters, 2, 1, compare);
	else if (strcmp(way, "signal") == 0)
		interrupted();
	else if (strcmp(way, "deep") == 0)
		descend(40);
	else if (strcmp(way, "exit") == 0)
		never_returns();
	else
		middle();
	return EXIT_SUCCESS;
}
