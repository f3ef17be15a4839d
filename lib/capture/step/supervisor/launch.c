/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/launch.h"

#include <elf.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/step/supervisor/injector.h"
#include "capture/system/running.h"

enum {
	MOST_START_BYTES = 1 << 18
};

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

/*
 * Counts the words of argc, argv, the environment and the auxiliary vector; 0 if they are
 * incomplete.
 */
static size_t count_start_words(const uint64_t *words, size_t count)
{
	size_t end = count ? words[0] + 2 : 0;

	while (end < count && words[end])
		end++;
	for (end++; end + 1 < count; end += 2)
		if (words[end] == AT_NULL)
			return end + 2;
	return 0;
}

/*
 * The C library's string functions do more work near the end of a page. So the stack is made to
 * start on a page, whatever the size of the environment and of the program's path. The original
 * stays whole, in case the supervisor is killed before the thread has its new RSP.
 */
static void align_stack(const struct member *member, struct user_regs_struct *r)
{
	uint64_t *words = malloc(MOST_START_BYTES);
	ssize_t got = words ? pread(member->memory, words, MOST_START_BYTES, (off_t)r->rsp) : 0;
	size_t size = count_start_words(words, got > 0 ? (size_t)got / sizeof(*words) : 0) *
		      sizeof(*words);
	uint64_t aligned = (r->rsp - size) / PAGE_SIZE * PAGE_SIZE;

	if (size && pwrite(member->memory, words, size, (off_t)aligned) == (ssize_t)size)
		r->rsp = aligned;
	free(words);
}

static enum loss take_over(struct family *family, struct member *member, struct tracee *tracee)
{
	if (!member_open(member, tracee->tid, tracee->tid))
		return LOSS_UNREACHABLE;
	if (tracee->registers.cs != CODE_SEGMENT_64)
		return LOSS_32_BIT;
	if (family->orders->settings.mode != ENGINE_SAMPLE)
		align_stack(member, &tracee->registers);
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
	tracee_release(tracee);
}
