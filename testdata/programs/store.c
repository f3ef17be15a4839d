/* SPDX-License-Identifier: MIT */
/* A server in miniature. One thread serves requests, and another now and then sorts the store. */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
	KEYS = 30000
};

static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned keys[KEYS];

static __attribute__((noinline)) void handle_request(unsigned request)
{
	pthread_mutex_lock(&store_lock);
	for (unsigned i = 0; i < KEYS; i++)
		keys[i] = (keys[i] + request + i) * 2654435761U;
	pthread_mutex_unlock(&store_lock);
}

static __attribute__((noinline)) void sort_keys(void)
{
	for (int i = 1; i < KEYS; i++) {
		unsigned key = keys[i];
		int place = i;

		for (; place && keys[place - 1] > key; place--)
			keys[place] = keys[place - 1];
		keys[place] = key;
	}
}

static void *tidy(void *unused)
{
	prctl(PR_SET_NAME, "tidier");
	for (sleep(1);; sleep(60)) {
		pthread_mutex_lock(&store_lock);
		sort_keys();
		pthread_mutex_unlock(&store_lock);
	}
	return unused;
}

int main(void)
{
	pthread_t tidier;

	if (pthread_create(&tidier, NULL, tidy, NULL))
		return 1;
	for (unsigned request = 0; request < 100000; request++) {
		usleep(200);
		handle_request(request);
	}
	return 0;
}
