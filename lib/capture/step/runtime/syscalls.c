/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/syscalls.h"

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/prctl.h>
#include <linux/rseq.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/ptrace.h>
#include <sys/stat.h>

#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/mappings.h"
#include "capture/step/runtime/requests.h"
#include "capture/step/runtime/seeds.h"
#include "capture/step/runtime/signals.h"
#include "capture/step/runtime/threads.h"
#include "capture/step/runtime/trail.h"

extern IN_IMAGE const char syscall_allowed[];
IN_IMAGE long call_unless_signalled(void);

enum {
	/* Older headers lack these. */
	ENABLE_SHADOW_STACK = 0x5001,
	SET_USER_DISPATCH = 59,
};

void syscalls_fill_filter(uint8_t *filter)
{
	static const uint16_t numbers[] = {
		__NR_mmap,         __NR_mprotect,     __NR_pkey_mprotect, __NR_munmap,
		__NR_mremap,       __NR_madvise,      __NR_brk,           __NR_remap_file_pages,
		__NR_shmat,        __NR_shmdt,        __NR_mlockall,      __NR_rseq,
		__NR_rt_sigaction, __NR_rt_sigreturn, __NR_clone,         __NR_clone3,
		__NR_fork,         __NR_vfork,        __NR_execve,        __NR_execveat,
		__NR_exit,         __NR_exit_group,   __NR_ptrace,        __NR_prctl,
		__NR_arch_prctl,   __NR_seccomp
	};

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		filter[(uint8_t)numbers[i]] = true;
	if (settings()->fixes_seeds)
		filter[__NR_read] = filter[__NR_pread64] = filter[(uint8_t)__NR_getrandom] = true;
}

static void give_result(struct thread *thread, long result)
{
	thread->registers[RAX] = (uint64_t)result;
	thread->registers[RCX] = thread->syscall_next;
	thread->registers[R11] = thread->flags;
	thread->resume = thread->syscall_return;
}

/* The call is made again once the signal that was put off has been delivered. */
static void retry(struct thread *thread, const struct exit *exit)
{
	thread->resume = address_of(at_place(exit->back));
}

/* Blocks signals for a call that does not return. False if one must be delivered first. */
static bool hold_signals_to_end(struct thread *thread, const struct exit *exit)
{
	signals_hold_all(thread);
	retry(thread, exit);
	return !thread->put_off;
}

static void change_mappings(struct thread *thread, const struct exit *exit)
{
	long result;

	if (!mappings_change(thread, &result)) {
		thread->resume = exit->target;
		return;
	}
	give_result(thread, result);
	/* The call may have changed the very code that follows it. */
	if (!fragment_is_good(fragment_at(exit->fragment))) {
		trail_put(thread, TRAIL_END, 0, 0);
		flow_begin_range(thread, thread->syscall_next);
	}
}

static void register_sequences(struct thread *thread)
{
	const uint64_t *r = thread->registers;
	long result = programs_system_call(thread);

	if (result == 0)
		thread->sequence_field =
			r[RDX] & RSEQ_FLAG_UNREGISTER
				? &thread->no_sequence
				: pointer_to(r[RDI] + offsetof(struct rseq, rseq_cs));
	give_result(thread, result);
}

static void start_child(struct thread *thread, const struct exit *exit, uint64_t flags)
{
	long result;

	if (!(flags & CLONE_VM ? thread_clone(thread, flags, &result)
			       : thread_fork(thread, &result))) {
		thread->resume = exit->target;
		return;
	}
	give_result(thread, result);
	if (result == 0)
		flow_begin_range(thread, thread->syscall_next);
}

/* A name can be read only while its thread lives. */
static void end_trail(struct thread *thread, bool ends_all)
{
	trail_put(thread, TRAIL_END, 0, 0);
	trail_flush(thread);
	mailbox_of(thread)->ends_all = ends_all && !thread->is_lodger;
	ask(thread, REQUEST_NAMES);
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
	end_trail(thread, true);
	if (!ask_to_be_traced(thread, REQUEST_EXEC))
		return;
	note_ending(thread, true);
	process_unlock();
	/* The new program inherits the mask, whatever becomes of the supervisor. */
	signals_release(thread);
	result = call_unless_signalled();
	/* The supervisor lets go when an exec has failed. */
	if (result == -EINTR)
		system_call(execve, 0);
	process_lock(thread);
	note_ending(thread, false);
	if (result == -EINTR && thread->put_off) {
		flow_begin_range(thread, exit->target);
	} else {
		give_result(thread, result);
		flow_begin_range(thread, thread->syscall_next);
	}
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
	case __NR_mprotect:
	case __NR_pkey_mprotect:
	case __NR_munmap:
	case __NR_mremap:
	case __NR_madvise:
	case __NR_brk:
	case __NR_remap_file_pages:
	case __NR_shmat:
	case __NR_shmdt:
	case __NR_mlockall:
		change_mappings(thread, exit);
		break;
	case __NR_rseq:
		register_sequences(thread);
		break;
	case __NR_getrandom:
	case __NR_read:
	case __NR_pread64:
		if (seeds_are_wanted(thread))
			give_result(thread, seeds_give(thread));
		break;
	case __NR_rt_sigaction:
		give_result(thread, handlers_change(thread));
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
		end_trail(thread, true);
		note_ending(thread, (uint8_t)r[RDI] == 0);
		break;
	default:
		if (harm_of(r)) {
			cache_abandon(thread, harm_of(r));
			thread->resume = exit->target;
		}
	}
}

static void prepare_exit(struct thread *thread)
{
	end_trail(thread, false);
	if (!thread->is_lodger && !thread->is_vfork_child && !--this_process()->thread_count)
		note_ending(thread, (uint8_t)thread->registers[RDI] == 0);
}

enum syscall_outcome syscall_handle(struct thread *thread, const struct exit *exit)
{
	/* The kernel uses only the low half of the call's number. */
	uint64_t number = thread->registers[RAX] = (uint32_t)thread->registers[RAX];

	thread->resume = this_process()->is_leaving ? exit->target : address_of(syscall_allowed);
	if (this_process()->is_leaving)
		return SYSCALL_GOES_ON;
	if (number != __NR_rt_sigreturn && number != __NR_exit) {
		handle_other(thread, exit);
		return SYSCALL_GOES_ON;
	}
	if (!hold_signals_to_end(thread, exit))
		return SYSCALL_GOES_ON;
	if (number == __NR_exit) {
		prepare_exit(thread);
		return SYSCALL_ENDS_THREAD;
	}
	signal_prepare_return(thread);
	return SYSCALL_RETURNS_FROM_SIGNAL;
}
