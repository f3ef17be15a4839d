/* SPDX-License-Identifier: MIT */
/* Work that a count of instructions does not show. With -DSLOW=1, the first four cases do more. */
#include <fcntl.h>
#include <immintrin.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "cases.h"

#define KEPT __attribute__((noinline))
#ifndef SLOW
#define SLOW 0
#endif

enum {
	SIDE = 1024,
	LINE = 64,
	TURNS = 100000,
};

static int matrix[SIDE * SIDE] __attribute__((aligned(PAGE)));
static char bytes[1 << 20] __attribute__((aligned(PAGE)));
static volatile long sink, slow = SLOW;

static uint32_t scrambled(uint64_t i)
{
	i *= 0x9e3779b97f4a7c15;
	return (uint32_t)((i ^ i >> 32) * 0xd6e8feb86659fd93 >> 32);
}

static KEPT void swapped_loops(void)
{
	long outer = slow ? 1 : SIDE, inner = slow ? SIDE : 1, sum = 0;

	for (long turn = 0; turn < 3; turn++)
		for (long i = 0; i < SIDE; i++)
			for (long j = 0; j < SIDE; j++)
				sum += ((volatile int *)matrix)[i * outer + j * inner]; /* misses */
	sink = sum;
}

static KEPT void hard_branch(void)
{
	uint32_t bit = slow ? 1U << 31 : 0;

	for (uint64_t i = 0; i < 5 * (uint64_t)TURNS; i++)
		if ((scrambled(i) & bit) || (!bit && i % 2)) /* is mispredicted */
			sink = 1;
}

static KEPT void long_strings(void)
{
	for (int i = 0; i < TURNS; i++) {
		size_t count = slow ? 7680 : 256;
		char *to = bytes;

		__asm__ volatile(/* is long */ "rep stosb"
				 : "+D"(to), "+c"(count)
				 : "a"(i)
				 : "memory");
	}
}

static KEPT void large_reads(void)
{
	int zeros = open("/dev/zero", O_RDONLY);

	for (int i = 0; i < 100; i++)
		sink = read(zeros, bytes, slow ? sizeof(bytes) : 64); /* moves much */
}

static KEPT void few_calls(int zeros)
{
	for (int i = 0; i < 3; i++)
		syscall(SYS_read, zeros, bytes, 1000);
}

static KEPT void system_calls(void)
{
	int zeros = open("/dev/zero", O_RDONLY);

	few_calls(zeros);
	for (int i = 0; i < 7; i++) {
		syscall(SYS_read, zeros, bytes, 10);
		syscall(SYS_read, -1, bytes, 10);
		syscall(SYS_lseek, zeros, 5000, SEEK_SET);
	}
	syscall(900);
}

static KEPT void zero(void)
{
	sink = 0;
}

static KEPT void one(void)
{
	sink = 1;
}

static void (*volatile const targets[])(void) = { zero, one };

static KEPT void patterned(void)
{
	for (unsigned i = 0; i < TURNS; i++) {
		if (0x2b7 >> i % 11 & 1)
			sink = 1;
		targets[i % 3 % 2]();
	}
}

static KEPT void random_targets(void)
{
	for (unsigned i = 0; i < TURNS; i++)
		targets[scrambled(i) >> 31]();
}

static void branches(void)
{
	patterned();
	random_targets();
}

/* Each of the rest touches lines that nothing has touched, and so has a known number of misses. */

static KEPT void string_of_1000_lines(void)
{
	char *from = bytes, *to = bytes + sizeof(bytes) / 2;

	for (int i = 0; i < 50; i++) {
		size_t count = 10 * LINE / 8;

		__asm__ volatile("rep movsq" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
	}
}

static KEPT void scan_of_100_lines(void)
{
	char *text = (char *)matrix;
	size_t count = SIZE_MAX;

	__asm__ volatile("movb $1, %c3(%0); repne scasb"
			 : "+D"(text), "+c"(count)
			 : "a"(1), "i"(99 * LINE)
			 : "memory", "cc");
}

/* The translator keeps its own pointer in R11. */
static KEPT void operands_of_6_lines(void)
{
	__asm__ volatile("mov %0, %%r11; mov $64, %%eax\n"
			 "mov (%%r11), %%ecx\n"
			 "mov 0x10000(%0), %%ecx\n"
			 "mov (%%r11, %%rax), %%ecx\n"
			 "mov $16, %%r11d; mov (%0, %%r11, 8), %%ecx\n"
			 "mov -64(%0), %%ecx\n"
			 "movups 1020(%0), %%xmm0\n"
			 "mov 1024(%0), %%ecx\n"
			 :
			 : "d"(matrix + SIDE * SIDE / 2)
			 : "rax", "rcx", "r11", "xmm0");
}

static void strings(void)
{
	string_of_1000_lines();
	scan_of_100_lines();
	operands_of_6_lines();
}

__attribute__((target("avx2"))) static KEPT void gather_of_500_lines(void)
{
	const __m256i indices = _mm256_setr_epi32(-16, 16, 32, 48, 64, 80, 96, 112),
		      mask = _mm256_setr_epi32(-1, 0, -1, 1, -1, 0, -1, -1);
	__m256i sum = _mm256_setzero_si256();

	__asm__ volatile("" : : "x"(indices), "x"(mask) : "memory");
	for (size_t i = 1; i <= 100; i++)
		sum = _mm256_mask_i32gather_epi32(sum, matrix + i * SIDE, indices, mask, 4);
	__asm__ volatile("" : : "x"(sum));
}

__attribute__((target("avx512f"))) static KEPT void scatter_of_1300_lines(void)
{
	register __m512i indices __asm__("zmm27") = _mm512_set_epi32(
		240, 224, 208, 192, 176, 160, 144, 128, 112, 96, 80, 64, 48, 32, 16, 0);

	for (size_t i = 0; i < 100; i++)
		__asm__ volatile("kmovw %2, %%k3; vpscatterdd %1, (%0, %1, 4) %{%%k3%}\n"
				 "vmovdqu64 %1, 2048(%0)"
				 :
				 : "r"(matrix + i * SIDE), "v"(indices), "r"(0xf3f3)
				 : "k3", "memory");
}

static void avx2(void)
{
	if (!__builtin_cpu_supports("avx2"))
		exit(MACHINE_LACKS_IT);
	gather_of_500_lines();
}

static void avx512(void)
{
	if (!__builtin_cpu_supports("avx512f"))
		exit(MACHINE_LACKS_IT);
	scatter_of_1300_lines();
}

static void handle(int signal)
{
	size_t count = 64;
	char *to = (char *)matrix;

	__asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(signal) : "memory");
	syscall(SYS_getppid);
}

static void interrupted(void)
{
	const struct itimerval often = { { 0, 200 }, { 0, 200 } };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = handle, .sa_flags = SA_RESTART },
		  NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	long_strings();
	for (int i = 0, zeros = open("/dev/zero", O_RDONLY); i < TURNS / 4; i++)
		few_calls(zeros);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

int main(int argc, char **argv)
{
	static const struct program_case cases[] = {
		{ "swapped_loops", swapped_loops },
		{ "hard_branch", hard_branch },
		{ "long_strings", long_strings },
		{ "large_reads", large_reads },
		{ "system_calls", system_calls },
		{ "branches", branches },
		{ "targets_alone", random_targets },
		{ "strings", strings },
		{ "avx2", avx2 },
		{ "avx512", avx512 },
		{ "interrupted", interrupted },
	};

	run_case(cases, COUNT_OF(cases), argv[argc > 1]);
	return 0;
}
