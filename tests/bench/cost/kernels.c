/* SPDX-License-Identifier: MIT */
/* kernels NAME COUNT [BYTES]: loops of the kinds of work that real programs have too little of. */
#include <fcntl.h>
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP(value) __asm__ volatile("" : "+r"(value))

static size_t size;
static char *memory;

static void divide(uint64_t i)
{
	static uint64_t sum;

	sum += (i * 0x9e3779b97f4a7c15 >> 8) / (i | 1);
	KEEP(sum);
}

static void float_divide(uint64_t i)
{
	volatile double result = __builtin_sqrt((double)i) / (double)(i | 1);

	(void)result;
}

static void x87(uint64_t i)
{
	static volatile long double sum;

	sum = sum * 0.5L + (long double)i;
}

__attribute__((target("avx2"))) static void gather(uint64_t i)
{
	__m256i indices = _mm256_setr_epi32(0, 70, 19, 300, 41, 500, 63, (int)(i % 512));
	volatile __m256i result = _mm256_i32gather_epi32((const int *)(void *)memory, indices, 4);

	(void)result;
}

static void copy(uint64_t i)
{
	char *from = memory, *to = memory + size;
	size_t count = size - i % 2;

	__asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
}

static void compare(uint64_t i)
{
	char *first = memory, *second = memory + size;
	size_t count = size - i % 2;

	__asm__ volatile("repe cmpsb" : "+S"(first), "+D"(second), "+c"(count) : : "memory", "cc");
}

static void atomic(uint64_t i)
{
	__atomic_fetch_add((uint64_t *)(void *)memory, i, __ATOMIC_SEQ_CST);
}

static void serialise(uint64_t i)
{
	i += __rdtsc();
	_mm_pause();
	KEEP(i);
}

static uint64_t scramble(uint64_t i)
{
	i *= 0x9e3779b97f4a7c15;
	return (i ^ i >> 32) * 0xd6e8feb86659fd93 >> 32;
}

static void mispredict(uint64_t i)
{
	if (scramble(i) >> 31)
		KEEP(i);
}

static void load_at_random(uint64_t i)
{
	(void)*(volatile char *)&memory[scramble(i) & (size - 1)];
}

/* Each address waits for the load before it. */
static void chase(uint64_t i)
{
	static uint64_t last;

	last = (uint64_t)memory[scramble(i + last) & (size - 1)];
}

static void touch_pages(uint64_t i)
{
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t at = 0; at < size; at += 4096)
		pages[at] = (char)i;
}

static void light_call(uint64_t i)
{
	lseek(STDIN_FILENO, (off_t)i, SEEK_SET);
}

static void file_call(uint64_t i)
{
	struct stat file;

	(void)i;
	stat("/usr/include/stdio.h", &file);
}

static void mapping_call(uint64_t i)
{
	(void)i;
	munmap(mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
}

static void process_call(uint64_t i)
{
	if (fork() == 0)
		_exit(0);
	(void)i;
	wait(NULL);
}

static const struct {
	const char *name;
	void (*run)(uint64_t i);
} kernels[] = {
	{ "divide", divide },
	{ "float-divide", float_divide },
	{ "x87", x87 },
	{ "gather", gather },
	{ "copy", copy },
	{ "compare", compare },
	{ "atomic", atomic },
	{ "serialise", serialise },
	{ "mispredict", mispredict },
	{ "load-at-random", load_at_random },
	{ "chase", chase },
	{ "touch-pages", touch_pages },
	{ "light-call", light_call },
	{ "file-call", file_call },
	{ "mapping-call", mapping_call },
	{ "process-call", process_call },
};

int main(int argc, char **argv)
{
	size = argc > 3 ? strtoull(argv[3], NULL, 0) : 4096;
	for (size_t kernel = 0; argc > 2 && kernel < sizeof(kernels) / sizeof(*kernels); kernel++) {
		if (strcmp(argv[1], kernels[kernel].name) != 0 || !(memory = malloc(2 * size)))
			continue;
		memset(memory, 1,
		       kernels[kernel].run == copy || kernels[kernel].run == compare ? 2 * size
										     : size);
		for (uint64_t i = 0, count = strtoull(argv[2], NULL, 0); i < count; i++)
			kernels[kernel].run(i);
		return 0;
	}
	fputs("usage: kernels NAME COUNT [BYTES]\n", stderr);
	return 2;
}
