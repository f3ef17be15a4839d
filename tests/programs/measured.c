/* SPDX-License-Identifier: MIT */
/* measured ROUNDS LENGTH [call|fail|abort]: measures a string in libc, spins, and ends as it is
 * told. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static char text[1 << 14];

static __attribute__((noinline)) void spin(long rounds)
{
	for (long i = 0; i < rounds; i++)
		__asm__ volatile("");
}

static __attribute__((noinline)) void measure(void)
{
	for (int i = 0; i < 300; i++)
		__asm__ volatile("" : : "r"(strlen(text)) : "memory");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	memset(text, 'a', strtoul(argv[2], NULL, 10) % sizeof(text));
	measure();
	spin(strtol(argv[1], NULL, 10));
	if (argc == 3)
		return 0;
	if (strcmp(argv[3], "abort") == 0)
		abort();
	return getpid() && strcmp(argv[3], "fail") == 0;
}
