/* SPDX-License-Identifier: MIT */
/* Threads that sleep in known ways. Each prints its name, the ns it asked for, and the ns it took.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>

struct sleeps {
	const char *name;
	void (*sleep)(long ns);
	long count, ns;
};

static volatile int wakings;

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static __attribute__((noinline)) void sleep_long(long ns)
{
	nanosleep(&(struct timespec){ .tv_nsec = ns }, NULL);
	wakings += 1;
}

static __attribute__((noinline)) void sleep_often(long ns)
{
	nanosleep(&(struct timespec){ .tv_nsec = ns }, NULL);
	wakings += 2;
}

static void *run(void *context)
{
	const struct sleeps *sleeps = context;
	long start = now();

	prctl(PR_SET_NAME, sleeps->name);
	for (long i = 0; i < sleeps->count; i++)
		sleeps->sleep(sleeps->ns);
	printf("%s %ld %ld\n", sleeps->name, sleeps->count * sleeps->ns, now() - start);
	return NULL;
}

int main(void)
{
	static struct sleeps all[] = { { "once", sleep_long, 1, 700000000 },
				       { "thrice", sleep_long, 3, 150000000 },
				       { "often", sleep_often, 400, 2000000 } };
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, run, &all[i]);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
