/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/attach.h"

#include <errno.h>
#include <linux/rseq.h>
#include <unistd.h>

#include "capture/step/supervisor/injector.h"
#include "capture/step/supervisor/member_files.h"
#include "capture/step/supervisor/sandbox.h"
#include "capture/system/running.h"

enum {
	TRIES = 100,
	PAUSE_US = 10000,
};

struct attachment {
	struct member *member;
	tracee_list threads;
	uint64_t earlier_annex;
	int cause;
};

static bool read_memory(const struct attachment *attachment, uint64_t address, void *bytes,
			size_t size)
{
	return pread(attachment->member->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

/*
 * Finds the runtime that an earlier recording gave a thread. `settings` is unchanged if there is
 * none.
 */
static enum loss find_earlier_annex(struct attachment *attachment, uint64_t gs,
				    struct settings *settings)
{
	struct thread thread;
	struct process process;
	uint64_t place;

	if (!gs)
		return LOSS_NONE;
	if (!read_memory(attachment, gs, &thread, offsetof(struct thread, landings)) ||
	    (uintptr_t)thread.self != gs)
		return LOSS_GS;
	place = (uintptr_t)thread.handlers - PROCESS_HANDLERS;
	if (!read_memory(attachment, place, &process, sizeof(process)) ||
	    memcmp(process.settings.name, RUNTIME_NAME, sizeof(RUNTIME_NAME)) != 0)
		return LOSS_RECORDED;
	attachment->earlier_annex = place - PROCESS_PLACE;
	*settings = process.settings;
	return LOSS_NONE;
}

/* A thread may have slept since an earlier recording. False if it is busy in that runtime. */
static bool evict(const struct attachment *attachment, struct tracee *tracee)
{
	uint64_t annex = attachment->earlier_annex;

	return !annex || tracee->registers.rip - annex >= ANNEX_SIZE ||
	       tracee_leave_runtime(tracee, attachment->member->memory, annex);
}

/* Aborts an interrupted restartable sequence, as the kernel would. */
static void abort_sequence(const struct attachment *attachment, struct tracee *tracee)
{
	uint64_t descriptor;
	struct rseq_cs sequence;

	if (read_memory(attachment, tracee_sequence_field(tracee), &descriptor,
			sizeof(descriptor)) &&
	    read_memory(attachment, descriptor, &sequence, sizeof(sequence)) &&
	    tracee->registers.rip - sequence.start_ip < sequence.post_commit_offset)
		tracee->registers.rip = sequence.abort_ip;
}

static bool is_served(const struct attachment *attachment, const struct settings *settings)
{
	uint32_t server;

	return attachment->earlier_annex &&
	       read_memory(attachment, attachment->earlier_annex + CONTROL_PLACE, &server,
			   sizeof(server)) &&
	       server & FUTEX_TID_MASK && process_is_running(settings->supervisor);
}

/* Sets `is_ours` if the process already has our runtime, as a fork of an attached process does. */
static enum loss prepare_threads(struct attachment *attachment, bool *is_ours)
{
	struct settings earlier = { 0 };
	enum loss loss = LOSS_NONE;

	for (size_t i = 0; !loss && i < attachment->threads.count; i++)
		loss = find_earlier_annex(attachment,
					  attachment->threads.items[i].registers.gs_base, &earlier);
	*is_ours = earlier.supervisor == getpid();
	if (loss || *is_ours)
		return loss;
	if (is_served(attachment, &earlier))
		return LOSS_RECORDED;
	array_each (tracee, &attachment->threads) {
		if (!evict(attachment, tracee))
			return LOSS_RECORDED;
		tracee_restart_system_call(tracee);
		abort_sequence(attachment, tracee);
	}
	return sandbox_check_threads(&attachment->threads, &attachment->cause);
}

static void announce(struct family *family, const struct member *member)
{
	struct sideband_draft draft;

	sideband_draft_start(&draft, PEBT_NAME)->name = member->leader.name;
	outbox_put_sideband(&family->outbox,
			    (struct message){ .thread = member->leader, .time = member->birth },
			    &draft);
}

static enum loss try_to_attach(struct family *family, pid_t pid, int *cause)
{
	struct attachment attachment = { .member = family_add_member(family, NULL) };
	enum loss loss =
		attachment.member ? tracees_stop(&attachment.threads, pid, 0) : LOSS_MEMORY;
	bool is_needless = !attachment.threads.count;

	if (!loss && !is_needless)
		loss = member_open(attachment.member, pid, attachment.threads.items->tid)
			       ? prepare_threads(&attachment, &is_needless)
			       : LOSS_UNREACHABLE;
	if (!loss && !is_needless)
		loss = inject(family, attachment.member, &attachment.threads,
			      attachment.earlier_annex);
	*cause = loss == LOSS_FORBIDDEN_CALL ? attachment.cause : errno;
	tracees_release(&attachment.threads);
	if (!loss && !is_needless)
		announce(family, attachment.member);
	else if (attachment.member)
		family_remove_member(family, attachment.member);
	array_free(&attachment.threads);
	return loss;
}

/*
 * Retries for a while, since a thread may be just leaving an earlier recording, or entering this
 * one.
 */
enum loss attach(struct family *family, pid_t pid, int *cause)
{
	enum loss loss = try_to_attach(family, pid, cause);

	for (int tries = 1; loss == LOSS_RECORDED && tries < TRIES; tries++) {
		usleep(PAUSE_US);
		loss = try_to_attach(family, pid, cause);
	}
	return loss;
}
