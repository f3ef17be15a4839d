/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/attach.h"

#include <errno.h>
#include <linux/rseq.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/step/supervisor/injector.h"
#include "capture/system/running.h"

enum {
	/* The kernel's own results, for a call that it means to restart. */
	ERESTARTSYS = 512,
	ERESTARTNOHAND = 514,
	ERESTART_RESTARTBLOCK = 516,

	GET_RSEQ_CONFIGURATION = 0x420f, /* older headers lack it */

	TRIES = 100,
	PAUSE_US = 10000,
};

typedef ARRAY(struct tracee) tracee_list;

struct attachment {
	struct member *member;
	tracee_list threads;
	uint64_t earlier_region;
};

static bool read_memory(const struct attachment *attachment, uint64_t address, void *bytes,
			size_t size)
{
	return pread(attachment->member->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static enum loss stop_thread(tracee_list *threads, pid_t tid)
{
	struct tracee tracee = { .tid = tid };

	array_each (known, threads)
		if (known->tid == tid)
			return LOSS_NONE;
	if (!array_reserve(threads, threads->count + 1))
		return LOSS_MEMORY;
	if (!tracee_seize(tid)) {
		int cause = errno;
		bool is_running = thread_is_running(tid);

		errno = cause;
		return is_running ? LOSS_UNREACHABLE : LOSS_NONE;
	}
	if (tracee_run(PTRACE_INTERRUPT, &tracee.tid) != STOP_ENDED && tracee_read(&tracee))
		threads->items[threads->count++] = tracee;
	return LOSS_NONE;
}

/* Repeats until no new thread appears, since threads that still run may start others. */
static enum loss stop_threads(tracee_list *threads, pid_t pid)
{
	running_list running = { 0 };
	enum loss loss = LOSS_NONE;

	for (size_t stopped = SIZE_MAX; !loss && stopped != threads->count;) {
		stopped = threads->count;
		running.count = 0;
		loss = running_list_own_threads(pid, &running) ? LOSS_NONE : LOSS_MEMORY;
		for (size_t i = 0; !loss && i < running.count; i++)
			loss = stop_thread(threads, running.items[i].tid);
	}
	array_free(&running);
	return loss;
}

/*
 * Finds the runtime that an earlier recording gave a thread. `settings` is unchanged if there is
 * none.
 */
static enum loss find_earlier_region(struct attachment *attachment, uint64_t gs,
				     struct settings *settings)
{
	struct thread thread;
	struct process process;
	uint64_t place;

	if (!gs)
		return LOSS_NONE;
	if (!read_memory(attachment, gs, &thread, sizeof(thread)) || (uintptr_t)thread.self != gs)
		return LOSS_GS;
	place = (uintptr_t)thread.handlers - PROCESS_HANDLERS;
	if (!read_memory(attachment, place, &process, sizeof(process)) ||
	    memcmp(process.settings.name, RUNTIME_NAME, sizeof(RUNTIME_NAME)) != 0)
		return LOSS_RECORDED;
	attachment->earlier_region = place - PROCESS_PLACE;
	*settings = process.settings;
	return LOSS_NONE;
}

/*
 * Moves a thread back to the program's code if it has slept since an earlier recording, and so is
 * still in that cache, just after a SYSCALL.
 */
static bool evict(const struct attachment *attachment, struct user_regs_struct *r)
{
	static const uint8_t syscall_and_move[] = { 0x0f, 0x05, 0x48, 0xb9 };
	uint8_t code[sizeof(syscall_and_move) + sizeof(uint64_t)];

	if (!attachment->earlier_region || r->rip - attachment->earlier_region >= REGION_SIZE)
		return true;
	if ((int64_t)r->orig_rax < 0 ||
	    !read_memory(attachment, r->rip - SYSCALL_SIZE, code, sizeof(code)) ||
	    memcmp(code, syscall_and_move, sizeof(syscall_and_move)) != 0)
		return false;
	r->rip = r->rcx = load_le(code + sizeof(syscall_and_move), sizeof(uint64_t));
	return true;
}

/*
 * Restarts an interrupted system call, as the kernel would. No signal came, so EINTR is
 * undone too.
 */
static void restart_system_call(struct user_regs_struct *r)
{
	int64_t error = -(int64_t)r->rax;

	if ((int64_t)r->orig_rax >= 0 && (error == EINTR || error == ERESTART_RESTARTBLOCK ||
					  (error >= ERESTARTSYS && error <= ERESTARTNOHAND))) {
		r->rax = error == ERESTART_RESTARTBLOCK ? SYS_restart_syscall : r->orig_rax;
		r->rip -= SYSCALL_SIZE;
	}
	r->orig_rax = UINT64_MAX;
}

/* Aborts an interrupted restartable sequence, as the kernel would. */
static void abort_sequence(const struct attachment *attachment, struct tracee *tracee)
{
	uint64_t configuration[3] = { 0 }, descriptor;
	struct rseq_cs sequence;

	tracee_request(GET_RSEQ_CONFIGURATION, tracee->tid, sizeof(configuration),
		       (uintptr_t)configuration);
	if (read_memory(attachment, configuration[0] + offsetof(struct rseq, rseq_cs), &descriptor,
			sizeof(descriptor)) &&
	    read_memory(attachment, descriptor, &sequence, sizeof(sequence)) &&
	    tracee->registers.rip - sequence.start_ip < sequence.post_commit_offset)
		tracee->registers.rip = sequence.abort_ip;
}

static bool is_served(const struct attachment *attachment, const struct settings *settings)
{
	uint32_t server;

	return settings->control &&
	       read_memory(attachment, (uintptr_t)settings->control, &server, sizeof(server)) &&
	       server & FUTEX_TID_MASK && process_is_running(settings->supervisor);
}

/* Sets `is_ours` if the process already has our runtime, as a fork of an attached process does. */
static enum loss prepare_threads(struct attachment *attachment, bool *is_ours)
{
	struct settings earlier = { 0 };
	enum loss loss = LOSS_NONE;

	for (size_t i = 0; !loss && i < attachment->threads.count; i++)
		loss = find_earlier_region(
			attachment, attachment->threads.items[i].registers.gs_base, &earlier);
	*is_ours = earlier.supervisor == getpid();
	if (loss || *is_ours)
		return loss;
	if (is_served(attachment, &earlier))
		return LOSS_RECORDED;
	array_each (tracee, &attachment->threads) {
		if (!evict(attachment, &tracee->registers))
			return LOSS_RECORDED;
		restart_system_call(&tracee->registers);
		abort_sequence(attachment, tracee);
	}
	return LOSS_NONE;
}

static void announce(struct family *family, const struct member *member)
{
	struct sideband_draft draft;

	sideband_draft_start(&draft, PEBT_NAME)->name = member->leader.name;
	outbox_put_sideband(&family->outbox,
			    (struct message){ .thread = member->leader, .time = member->birth },
			    &draft);
}

static enum loss try_to_attach(struct family *family, pid_t pid)
{
	struct attachment attachment = { .member = family_add_member(family, NULL) };
	enum loss loss = attachment.member ? stop_threads(&attachment.threads, pid) : LOSS_MEMORY;
	bool is_needless = !attachment.threads.count;
	int cause;

	if (!loss && !is_needless)
		loss = member_open(attachment.member, pid, attachment.threads.items->tid)
			       ? prepare_threads(&attachment, &is_needless)
			       : LOSS_UNREACHABLE;
	if (!loss && !is_needless)
		loss = inject(family, attachment.member, attachment.threads.items,
			      attachment.threads.count, attachment.earlier_region);
	cause = errno;
	array_each (tracee, &attachment.threads)
		tracee_release(tracee);
	if (!loss && !is_needless)
		announce(family, attachment.member);
	else if (attachment.member)
		family_remove_member(family, attachment.member);
	array_free(&attachment.threads);
	errno = cause;
	return loss;
}

/*
 * Retries for a while, since a thread may be just leaving an earlier recording, or entering this
 * one.
 */
enum loss attach(struct family *family, pid_t pid)
{
	enum loss loss = try_to_attach(family, pid);

	for (int tries = 1; loss == LOSS_RECORDED && tries < TRIES; tries++) {
		usleep(PAUSE_US);
		loss = try_to_attach(family, pid);
	}
	return loss;
}
