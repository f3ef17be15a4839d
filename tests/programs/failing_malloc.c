/* SPDX-License-Identifier: MIT */
/* Preloaded, it makes allocation number FAIL_AT fail. If there are fewer, it says so in a file. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): glibc gives its own allocator these names.
 */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static long left = -1;

static __attribute__((constructor)) void begin(void)
{
	const char *number = getenv("FAIL_AT");

	left = number ? strtol(number, NULL, 10) : -1;
}

static __attribute__((destructor)) void end(void)
{
	if (left >= 0)
		creat("none-failed", 0600);
}

static bool fails(void)
{
	if (left-- != 0)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : __libc_realloc(ptr, size);
}
