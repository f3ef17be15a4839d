/* SPDX-License-Identifier: MIT */
/* Prints a word from each of the kernel's sources of random bytes, in a thread and a fork too. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

static void *print_random(void *unused)
{
	unsigned long word;

	if (getrandom(&word, sizeof(word), 0) == sizeof(word))
		dprintf(STDOUT_FILENO, "%lx\n", word);
	return unused;
}

static void print_file(const char *path)
{
	unsigned long word;

	if (read(open(path, O_RDONLY), &word, sizeof(word)) == sizeof(word))
		dprintf(STDOUT_FILENO, "%lx\n", word);
}

int main(void)
{
	void *volatile nowhere = (void *)1;
	pthread_t thread;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval() gives a number. */
	dprintf(STDOUT_FILENO, "%lx\n", *(unsigned long *)getauxval(AT_RANDOM));
	print_file("/dev/urandom");
	print_file("/dev/random");
	pthread_create(&thread, NULL, print_random, NULL);
	pthread_join(thread, NULL);
	if (fork() == 0)
		_exit(print_random(NULL) != NULL);
	wait(NULL);
	print_random(NULL);
	print_file("/dev/zero");
	return read(open("/dev/urandom", O_RDONLY), nowhere, 1) != -1 || errno != EFAULT;
}
