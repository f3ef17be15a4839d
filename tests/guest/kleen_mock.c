/* SPDX-License-Identifier: MIT */
/*
 * Preloaded, it makes a plain file of IPs act as Kleen's driver: each CPU gives the first two,
 * once.
 */
#include <stdarg.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

int ioctl(int fd, unsigned long request, ...);

int ioctl(int fd, unsigned long request, ...)
{
	static bool is_full[1024];
	va_list arguments;
	unsigned *argument;

	va_start(arguments, request);
	argument = va_arg(arguments, unsigned *);
	va_end(arguments);
	if (request < 0x7001 || request > 0x7006)
		return (int)syscall(SYS_ioctl, fd, request, argument);
	if (request == 0x7002)
		*argument = 65536;
	if (request == 0x7003)
		*argument = is_full[fd] ? 16 : 0;
	if (request == 0x7004 || request == 0x7006)
		is_full[fd] = request == 0x7004;
	return 0;
}
