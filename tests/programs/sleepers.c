/* SPDX-License-Identifier: MIT */
/* Each of its threads blocks for good, under a frame of another shape. */
#include <alloca.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static volatile long sink = 1000;

static KEPT void locks(void)
{
	sink += pthread_mutex_lock(&held);
}

static KEPT void naps(void)
{
	for (int i = 0; i < sink; i++)
		nanosleep(&(struct timespec){ .tv_sec = 1000 }, NULL);
}

static KEPT void reads(void)
{
	char room[3000];

	sink += read(STDIN_FILENO, room, sizeof(room));
}

static KEPT void aligns(void)
{
	_Alignas(256) char room[100];

	sink += read(STDIN_FILENO, room, sizeof(room));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static KEPT void litters(int depth)
{
	if (depth)
		litters(depth - 1);
	sink += depth < 0;
}

/* Its room holds the dead frames of litters(). */
static KEPT void allocates(void)
{
	sink += read(STDIN_FILENO, alloca(sink), 1);
}

static KEPT void allocates_unseen(void)
{
	sink += read(STDIN_FILENO, alloca(sink), 2);
}

static KEPT void calls_directly(void)
{
	litters(20);
	allocates();
	sink++;
}

static KEPT void calls_aligned(void)
{
	aligns();
	sink++;
}

static KEPT void *run(void *way)
{
	(*(void (**)(void))way)();
	sink++;
	return NULL;
}

int main(void)
{
	static void (*ways[])(void) = { locks,         naps,           reads,
					calls_aligned, calls_directly, allocates_unseen };
	pthread_t thread;

	pthread_mutex_lock(&held);
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		pthread_create(&thread, NULL, run, &ways[i]);
	puts("ready");
	fflush(stdout);
	return pthread_join(thread, NULL);
}
