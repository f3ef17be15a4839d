/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/sandbox.h"

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/hash.h"
#include "base/key_table.h"
#include "capture/system/running.h"

enum {
	/* Older headers lack these. */
	GET_SECCOMP_FILTER = 0x420c,
	GET_USER_DISPATCH = 0x4211,

	PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
	WRITABLE_CODE_CALL = 1,
};

enum need {
	NEED_RESULT,   /* the runtime cannot do without it */
	NEED_SURVIVAL, /* it may fail */
	NEED_OWN,      /* only the supervisor makes it */
};

struct call {
	const char *name;
	long number;
	enum need need;
	uint64_t arguments[6];
};

#define CALL(call, how, ...)                                                                       \
	{                                                                                          \
		.name = #call, .number = SYS_##call, .need = (how), .arguments = { __VA_ARGS__ }   \
	}

/*
 * All that the runtime and its injection call on their own account. Filters look at flags, so those
 * are the real ones; the other arguments make each call do nothing.
 */
static const struct call calls[] = {
	CALL(mmap, NEED_RESULT, 0, PAGE_BYTES, PROT_READ | PROT_WRITE, PRIVATE, UINT64_MAX),
	[WRITABLE_CODE_CALL] = CALL(mmap, NEED_RESULT, 0, PAGE_BYTES,
				    PROT_READ | PROT_WRITE | PROT_EXEC, PRIVATE, UINT64_MAX),
	CALL(mmap, NEED_RESULT, 0, 0, PROT_NONE, PRIVATE, UINT64_MAX),
	CALL(mmap, NEED_RESULT, 0, 0, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, UINT64_MAX),
	CALL(memfd_create, NEED_RESULT, 0, MFD_CLOEXEC),
	CALL(close, NEED_RESULT, UINT64_MAX),
	CALL(mremap, NEED_RESULT, 0),
	CALL(mremap, NEED_RESULT, 0, 0, 0, MREMAP_MAYMOVE),
	CALL(mremap, NEED_RESULT, 0, 0, 0, MREMAP_MAYMOVE | MREMAP_FIXED),
	CALL(munmap, NEED_RESULT, 0),
	CALL(madvise, NEED_SURVIVAL, 0, 0, MADV_DONTDUMP),
	CALL(madvise, NEED_SURVIVAL, 0, 0, MADV_HUGEPAGE),
	CALL(munlock, NEED_SURVIVAL, 0),
	CALL(futex, NEED_RESULT, 0, FUTEX_WAIT),
	CALL(futex, NEED_RESULT, 0, FUTEX_WAKE),
	CALL(futex, NEED_RESULT, 0, FUTEX_WAIT_PRIVATE),
	CALL(futex, NEED_RESULT, 0, FUTEX_WAKE_PRIVATE),
	CALL(nanosleep, NEED_RESULT, 0),
	CALL(clock_gettime, NEED_RESULT, CLOCK_MONOTONIC),
	CALL(clock_gettime, NEED_RESULT, CLOCK_THREAD_CPUTIME_ID),
	CALL(rt_sigprocmask, NEED_RESULT, SIG_BLOCK, 0, 0, sizeof(uint64_t)),
	CALL(rt_sigaction, NEED_RESULT, SIGSEGV, 0, 0, sizeof(uint64_t)),
	CALL(rt_tgsigqueueinfo, NEED_RESULT, 0),
	CALL(getpid, NEED_RESULT, 0),
	CALL(gettid, NEED_RESULT, 0),
	CALL(getppid, NEED_RESULT, 0),
	CALL(geteuid, NEED_RESULT, 0),
	CALL(getegid, NEED_RESULT, 0),
	CALL(newfstatat, NEED_RESULT, (uint64_t)AT_FDCWD),
	CALL(getxattr, NEED_SURVIVAL, 0),
	CALL(prlimit64, NEED_SURVIVAL, 0, RLIMIT_CORE),
	CALL(prctl, NEED_SURVIVAL, PR_SET_PTRACER),
	CALL(arch_prctl, NEED_RESULT, ARCH_SET_GS),
	CALL(ptrace, NEED_OWN, PTRACE_SEIZE),
	CALL(set_robust_list, NEED_OWN, 0),
	CALL(madvise, NEED_OWN, 0, 0, MADV_REMOVE),
};

const char *sandbox_call_name(int call)
{
	return (size_t)call < COUNT_OF(calls) ? calls[call].name : "";
}

static bool is_allowed(const struct call *call)
{
	const uint64_t *a = call->arguments;

	return syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]) >= 0 ||
	       call->need != NEED_RESULT || (errno != EPERM && errno != EACCES && errno != ENOSYS);
}

/* `reached` is shared with the supervisor, since a filter may kill this process at any call. */
static _Noreturn void make_calls(const struct sock_fprog *filter, volatile size_t *reached)
{
	prctl(PR_SET_DUMPABLE, 0);
	if (filter && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
		       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) < 0))
		_exit(EXIT_FAILURE);
	for (*reached = 0; *reached < COUNT_OF(calls); ++*reached)
		if ((calls[*reached].need != NEED_OWN || !filter) && !is_allowed(&calls[*reached]))
			break;
	_exit(EXIT_SUCCESS);
}

/* `filter` comes on top of the supervisor's own, and may be NULL. */
static enum loss try_calls(const struct sock_fprog *filter, int *call)
{
	size_t *reached = mmap(NULL, sizeof(*reached), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0),
	       last;
	pid_t child;

	if (reached == MAP_FAILED)
		return LOSS_MEMORY;
	*reached = SIZE_MAX;
	child = fork();
	if (child == 0)
		make_calls(filter, reached);
	if (child > 0)
		waitpid(child, NULL, 0);
	last = *reached;
	munmap(reached, sizeof(*reached));
	*call = (int)last;
	return child < 0                    ? LOSS_MEMORY
	       : last == SIZE_MAX           ? LOSS_UNKNOWN_FILTER
	       : last == WRITABLE_CODE_CALL ? LOSS_WRITABLE_CODE
	       : last < COUNT_OF(calls)     ? LOSS_FORBIDDEN_CALL
					    : LOSS_NONE;
}

enum loss sandbox_check_own(bool is_attaching, int *call)
{
	enum {
		GET_MDWE = 66,
		REFUSES_WRITABLE_CODE = 1,
	};
	enum loss loss = thread_status(getpid()).seccomp_mode ? try_calls(NULL, call) : LOSS_NONE;

	if (!loss && !is_attaching && prctl(GET_MDWE, 0, 0, 0, 0) == REFUSES_WRITABLE_CODE)
		return LOSS_WRITABLE_CODE;
	return loss;
}

/*
 * Filters are inherited. So a thread has just the supervisor's if both have as many as the process
 * that they both descend from, or as the first one of their container.
 */
static bool has_own_filters(pid_t tid, const struct thread_status *status)
{
	pid_t ancestor = tid;

	while (ancestor > 1 && !process_descends_from(getpid(), ancestor))
		ancestor = thread_status(ancestor).parent;
	return status->seccomp_filters && !status->is_foreign &&
	       status->seccomp_filters == thread_status(getpid()).seccomp_filters &&
	       status->seccomp_filters == thread_status(ancestor ? ancestor : 1).seccomp_filters;
}

/* Most threads have the same filters, so `tried` keeps the hashes of those that have passed. */
static enum loss check_filters(pid_t tid, struct key_table *tried, int *call)
{
	struct sock_filter code[BPF_MAXINSNS];
	enum loss loss = LOSS_NONE;

	for (uint64_t index = 0; !loss; index++) {
		long length = syscall(SYS_ptrace, GET_SECCOMP_FILTER, tid, index, code);
		uint64_t key[1];

		if (length < 0)
			return errno == ENOENT ? LOSS_NONE : LOSS_UNKNOWN_FILTER;
		key[0] = hash_bytes(0, code, (size_t)length * sizeof(*code));
		if (key_table_find(tried, &key) != KEY_NONE)
			continue;
		key_table_add(tried, &key);
		loss = try_calls(
			&(struct sock_fprog){ .len = (unsigned short)length, .filter = code },
			call);
	}
	return loss;
}

static bool dispatches_own_calls(pid_t tid)
{
	uint64_t configuration[4] = { 0 };

	tracee_request(GET_USER_DISPATCH, tid, sizeof(configuration), (uintptr_t)configuration);
	return configuration[0];
}

enum loss sandbox_check_threads(const tracee_list *threads, int *call)
{
	struct key_table tried = { 0 };
	enum loss loss = LOSS_NONE;

	for (size_t i = 0; !loss && i < threads->count; i++) {
		pid_t tid = threads->items[i].tid;
		struct thread_status status = thread_status(tid);

		if (status.seccomp_mode == SECCOMP_MODE_STRICT || status.has_shadow_stack ||
		    dispatches_own_calls(tid))
			loss = LOSS_SANDBOX;
		else if (status.seccomp_mode)
			loss = check_filters(tid, &tried, call);
		if (loss == LOSS_UNKNOWN_FILTER && has_own_filters(tid, &status))
			loss = LOSS_NONE;
	}
	key_table_free(&tried);
	return loss;
}
