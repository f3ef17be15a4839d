/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/launch.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/step/supervisor/injector.h"
#include "capture/step/supervisor/member_files.h"
#include "capture/step/supervisor/program_start.h"
#include "capture/step/supervisor/test_names.h"
#include "capture/system/running.h"

/* The stop that tells of an exec comes before the call has returned. */
static bool leave_exec(struct tracee *tracee)
{
	enum tracee_stop stop;

	do
		stop = tracee_run(PTRACE_SYSCALL, &tracee->tid);
	while (stop != STOP_ENDED && stop != STOP_SYSCALL);
	return stop == STOP_SYSCALL && tracee_read(tracee);
}

bool launch_await_command(struct tracee *tracee)
{
	enum tracee_stop stop = tracee_await(PTRACE_CONT, &tracee->tid);

	while (stop != STOP_ENDED && stop != STOP_EXEC)
		stop = tracee_run(stop == STOP_JOB_CONTROL ? PTRACE_LISTEN : PTRACE_CONT,
				  &tracee->tid);
	return stop == STOP_EXEC && leave_exec(tracee);
}

static bool has_failed_exec(struct tracee *tracee)
{
	const struct user_regs_struct *r = &tracee->registers;

	/* On entry to a system call, RAX is -ENOSYS. */
	return tracee_read(tracee) && (r->orig_rax == SYS_execve || r->orig_rax == SYS_execveat) &&
	       r->rax != (uint64_t)-ENOSYS;
}

bool launch_await_exec(struct tracee *tracee)
{
	enum tracee_stop stop;

	do
		stop = tracee_run(PTRACE_SYSCALL, &tracee->tid);
	while (stop != STOP_ENDED && stop != STOP_EXEC &&
	       !(stop == STOP_SYSCALL && has_failed_exec(tracee)));
	if (stop == STOP_SYSCALL)
		tracee_request(PTRACE_DETACH, tracee->tid, 0, 0);
	return stop == STOP_EXEC && leave_exec(tracee);
}

static enum loss take_over(struct family *family, struct member *member, struct tracee *tracee)
{
	if (!member_open(member, tracee->tid, tracee->tid))
		return LOSS_UNREACHABLE;
	if (tracee->registers.cs != CODE_SEGMENT_64)
		return LOSS_32_BIT;
	test_names_find(family, member);
	if (family->orders->settings.mode != ENGINE_SAMPLE)
		tracee->registers.rsp =
			program_start_steady(family->orders, member, tracee->registers.rsp);
	return inject(family, member, &(tracee_list){ .items = tracee, .count = 1 }, 0);
}

void launch_program(struct family *family, struct tracee *tracee)
{
	struct member *member = family_add_member(family, NULL);
	struct sideband_draft draft;
	enum loss loss;

	tracee->registers.orig_rax = UINT64_MAX;
	if (!member) {
		tracee_release(tracee);
		family_report_loss(family, &(struct member){ .leader.pid = tracee->tid },
				   LOSS_MEMORY);
		return;
	}
	family_take_permit(family);
	loss = take_over(family, member, tracee);
	sideband_draft_start(&draft, PEBT_EXEC)->name = member->leader.name;
	outbox_put_sideband(&family->outbox,
			    (struct message){ .thread = member->leader, .time = member->birth },
			    &draft);
	/* A thread that was killed meanwhile has run nothing, so nothing was lost. */
	if (loss && tracee_read(&(struct tracee){ .tid = tracee->tid }))
		family_report_loss(family, member, loss);
	if (loss)
		family_remove_member(family, member);
	else
		member_rest(member);
	family_return_permit(family);
	tracee_release(tracee);
}
