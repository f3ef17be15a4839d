/* SPDX-License-Identifier: MIT */
/* straining mappings|rewrites|threads COUNT: does much of what costs the engine more than its work.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	MOVE_TO_EAX = 0xb8,
	RETURN = 0xc3,
};

static pthread_barrier_t all_started;

static uint8_t *map(size_t size, int protection)
{
	return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *wait_for_all(void *unused)
{
	pthread_barrier_wait(&all_started);
	return unused;
}

/* A JIT compiler that gives each function its own pages of code and data. */
static void make_mappings(uint32_t count)
{
	while (count--) {
		uint8_t *code = map((size_t)2 * PAGE, PROT_READ | PROT_WRITE);

		*code = RETURN;
		mprotect(code, PAGE, PROT_READ | PROT_EXEC);
		((void (*)(void))code)();
	}
}

static void rewrite(uint32_t count)
{
	uint8_t *code = map(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);

	*code = MOVE_TO_EAX;
	code[1 + sizeof(count)] = RETURN;
	while (count--) {
		memcpy(code + 1, &count, sizeof(count));
		((void (*)(void))code)();
	}
}

static int start_threads(uint32_t count)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 16);
	pthread_barrier_init(&all_started, NULL, count + 1);
	while (count--)
		if (pthread_create(&thread, &attributes, wait_for_all, NULL))
			return EXIT_FAILURE;
	wait_for_all(NULL);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	uint32_t count = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;

	if (!count)
		return EXIT_FAILURE;
	if (strcmp(argv[1], "threads") == 0)
		return start_threads(count);
	(strcmp(argv[1], "mappings") == 0 ? make_mappings : rewrite)(count);
	return EXIT_SUCCESS;
}
