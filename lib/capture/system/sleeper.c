/* SPDX-License-Identifier: MIT */
#include "capture/system/sleeper.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/words.h"
#include "capture/system/system_files.h"

/* The number of the system call and its arguments, and then the two registers; or "running". */
struct call_text {
	char text[256];
	ssize_t size;
};

static struct call_text read_call(int fd)
{
	struct call_text call;

	call.size = pread(fd, call.text, sizeof(call.text), 0);
	return call;
}

static bool take_registers(struct sleeper *sleeper, const struct call_text *call)
{
	struct word rest =
		word_trim((struct word){ .text = call->text, .size = (size_t)call->size - 1 });

	return word_to_number(word_split_last(&rest, ' '), &sleeper->ip) &&
	       word_to_number(word_split_last(&rest, ' '), &sleeper->stack_pointer) && sleeper->ip;
}

static void copy_stack(struct sleeper *sleeper, pid_t tid, size_t size)
{
	struct iovec ours = { .iov_base = buffer_extend(&sleeper->stack, size), .iov_len = size };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process. */
	struct iovec theirs = { .iov_base = (void *)(uintptr_t)sleeper->stack_pointer,
				.iov_len = size };
	ssize_t copied = ours.iov_base ? process_vm_readv(tid, &ours, 1, &theirs, 1, 0) : 0;

	sleeper->stack.size = copied > 0 ? (size_t)copied : 0;
}

static enum sleeper_outcome read_from(int fd, struct sleeper *sleeper, pid_t tid, size_t stack_size)
{
	struct call_text call = read_call(fd), again;

	if (call.size <= 0)
		return call.size && errno == EPERM ? SLEEPER_DENIED : SLEEPER_AWAKE;
	if (!take_registers(sleeper, &call))
		return SLEEPER_AWAKE;
	if (!stack_size)
		return SLEEPER_READ;
	copy_stack(sleeper, tid, stack_size);
	/* If it has moved on meanwhile, the copy may be half of each stack. */
	again = read_call(fd);
	return again.size == call.size && memcmp(again.text, call.text, (size_t)call.size) == 0
		       ? SLEEPER_READ
		       : SLEEPER_AWAKE;
}

enum sleeper_outcome sleeper_read(struct sleeper *sleeper, pid_t tid, size_t stack_size)
{
	int fd = open_system_file(O_RDONLY, "/proc/%d/syscall", tid);
	enum sleeper_outcome outcome;

	*sleeper = (struct sleeper){ 0 };
	if (fd < 0)
		return errno == EACCES ? SLEEPER_DENIED : SLEEPER_AWAKE;
	outcome = read_from(fd, sleeper, tid, stack_size);
	close(fd);
	return outcome;
}
