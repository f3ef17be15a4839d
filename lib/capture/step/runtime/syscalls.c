/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/syscalls.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/ptrace.h>
#include <sys/stat.h>

#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/log.h"
#include "capture/step/runtime/pairs.h"
#include "capture/step/runtime/requests.h"
#include "capture/step/runtime/signals.h"
#include "capture/step/runtime/threads.h"

enum {

	/* Older headers lack these. */
	ENABLE_SHADOW_STACK = 0x5001,
	SET_USER_DISPATCH = 59,
};

void syscalls_fill_filter(uint8_t *filter)
{
	static const uint16_t numbers[] = { __NR_mmap,         __NR_mprotect, __NR_pkey_mprotect,
					    __NR_munmap,       __NR_mremap,   __NR_rt_sigaction,
					    __NR_rt_sigreturn, __NR_clone,    __NR_clone3,
					    __NR_fork,         __NR_vfork,    __NR_execve,
					    __NR_execveat,     __NR_exit,     __NR_exit_group,
					    __NR_ptrace,       __NR_prctl,    __NR_arch_prctl,
					    __NR_seccomp };

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		filter[(uint8_t)numbers[i]] = true;
}

static void give_result(struct thread *thread, const struct exit *exit, long result)
{
	thread->registers[RAX] = (uint64_t)result;
	thread->registers[RCX] = exit->target + SYSCALL_SIZE;
	thread->registers[R11] = thread->flags;
	thread->resume = address_of(at_place(exit->link + SYSCALL_SIZE));
}

static void refuse(struct thread *thread, const struct exit *exit, enum loss loss)
{
	cache_abandon(thread, loss);
	thread->resume = exit->target;
}

/*
 * Blocks signals for a call that ends the thread. A deferred signal must be delivered first, so if
 * there is one, this arranges a retry and returns false.
 */
static bool hold_signals_to_end(struct thread *thread, const struct exit *exit, uint64_t *mask)
{
	*mask = signals_hold_all(thread);
	if (!thread->has_put_off)
		return true;
	thread->has_put_off = false;
	thread->resume = address_of(at_place(exit->counter));
	return false;
}

/*
 * The lock keeps other threads from translating the old code again before the call has
 * been made.
 */
static void change_mappings(struct thread *thread, const struct exit *exit)
{
	const uint64_t *r = thread->registers;
	bool had_code = cache_invalidate(r[RDI], r[RSI]);

	if (r[RAX] == __NR_mremap && r[R10] & MREMAP_FIXED)
		had_code |= cache_invalidate(r[R8], r[RDX]);
	if (had_code && r[RAX] != __NR_mprotect && r[RAX] != __NR_pkey_mprotect)
		pairs_retire_stale(thread);
	give_result(thread, exit, programs_system_call(thread));
}

static void start_child(struct thread *thread, const struct exit *exit, uint64_t flags)
{
	uint64_t next = exit->target + SYSCALL_SIZE, childs_resume;
	long result;

	if (!(flags & CLONE_VM ? thread_clone(thread, flags, next, &result)
			       : thread_fork(thread, next, &result))) {
		thread->resume = exit->target;
		return;
	}
	childs_resume = thread->resume;
	give_result(thread, exit, result);
	if (result == 0)
		thread->resume = childs_resume;
}

/* Linux gives no privileges to a program that is traced while it starts. */
static bool gains_privileges(const struct stat *file, uint64_t path)
{
	static const char capabilities[] = "security.capability";
	long user = system_call(geteuid, 0);

	return (file->st_mode & S_ISUID && file->st_uid != user) ||
	       (file->st_mode & S_ISGID && file->st_gid != system_call(getegid, 0)) ||
	       (user && system_call(getxattr, path, address_of(capabilities)) > 0);
}

/*
 * The supervisor traces the thread for as long as the call takes, and puts a runtime into the new
 * program.
 */
static void run_program(struct thread *thread, const struct exit *exit)
{
	const uint64_t *r = thread->registers;
	bool is_at = r[RAX] == __NR_execveat;
	uint64_t path = is_at ? r[RSI] : r[RDI];
	struct stat file = { 0 };
	long result;

	if (system_call(newfstatat, is_at ? r[RDI] : (uint64_t)AT_FDCWD, path, address_of(&file),
			is_at ? r[R8] & AT_EMPTY_PATH : 0) < 0)
		return;
	if (gains_privileges(&file, path)) {
		report_loss(thread, LOSS_PRIVILEGED);
		return;
	}
	if (!hold_signals_to_end(thread, exit, &mailbox_of(thread)->signal_mask))
		return;
	log_break(thread, exit->point, 0);
	if (!ask_as_thread(thread, REQUEST_EXEC))
		return;
	process_unlock();
	result = programs_system_call(thread);
	process_lock();
	give_result(thread, exit, result);
	log_break(thread, 0, fragment_at(exit->fragment)->facts.id);
}

/* The loss that a system call would cause, or LOSS_NONE if the runtime can live with it. */
static enum loss harm_of(const uint64_t *r)
{
	uint32_t operation = (uint32_t)r[RDI];

	switch (r[RAX]) {
	case __NR_ptrace:
		return r[RDI] == PTRACE_TRACEME ? LOSS_DEBUGGING : LOSS_NONE;
	case __NR_arch_prctl:
		return operation == ARCH_SET_GS || operation == ARCH_GET_GS ? LOSS_GS
		       : operation == ENABLE_SHADOW_STACK                   ? LOSS_SANDBOX
									    : LOSS_NONE;
	case __NR_prctl:
		return operation == PR_SET_SECCOMP || operation == SET_USER_DISPATCH ? LOSS_SANDBOX
										     : LOSS_NONE;
	case __NR_seccomp:
		return operation == SECCOMP_SET_MODE_STRICT ||
				       (operation == SECCOMP_SET_MODE_FILTER && r[RDX])
			       ? LOSS_SANDBOX
			       : LOSS_NONE;
	default:
		return LOSS_NONE;
	}
}

static void handle_other(struct thread *thread, const struct exit *exit)
{
	const uint64_t *r = thread->registers;

	switch (r[RAX]) {
	case __NR_mmap:
		if (r[R10] & MAP_FIXED)
			change_mappings(thread, exit);
		break;
	case __NR_mprotect:
	case __NR_pkey_mprotect:
	case __NR_munmap:
	case __NR_mremap:
		change_mappings(thread, exit);
		break;
	case __NR_rt_sigaction:
		give_result(thread, exit, handlers_change(thread));
		break;
	case __NR_clone:
		start_child(thread, exit, r[RDI]);
		break;
	case __NR_clone3:
		if (can_read(r[RDI], sizeof(uint64_t)))
			start_child(thread, exit, *(const uint64_t *)pointer_to(r[RDI]));
		break;
	case __NR_fork:
	case __NR_vfork:
		start_child(thread, exit, r[RAX] == __NR_vfork ? CLONE_VM | CLONE_VFORK : 0);
		break;
	case __NR_execve:
	case __NR_execveat:
		run_program(thread, exit);
		break;
	case __NR_exit_group:
		log_break(thread, exit->point, 0);
		break;
	default:
		if (harm_of(r))
			refuse(thread, exit, harm_of(r));
	}
}

enum syscall_outcome syscall_handle(struct thread *thread, const struct exit *exit)
{
	uint64_t mask;

	/* The kernel uses only the low half of the call's number. */
	thread->registers[RAX] = (uint32_t)thread->registers[RAX];
	thread->resume =
		this_process()->is_leaving ? exit->target : address_of(at_place(exit->link));
	if (this_process()->is_leaving)
		return SYSCALL_GOES_ON;
	if (thread->registers[RAX] == __NR_rt_sigreturn) {
		signals_hold_all(thread);
		signal_prepare_return(thread, exit);
		return SYSCALL_RETURNS_FROM_SIGNAL;
	}
	if (thread->registers[RAX] != __NR_exit) {
		handle_other(thread, exit);
	} else if (hold_signals_to_end(thread, exit, &mask)) {
		log_break(thread, exit->point, 0);
		return SYSCALL_ENDS_THREAD;
	}
	return SYSCALL_GOES_ON;
}
