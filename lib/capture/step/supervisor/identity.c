/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/identity.h"

#include <fcntl.h>
#include <unistd.h>

#include "capture/system/running.h"
#include "capture/system/system_files.h"

/* Children in two namespaces may have one id, but only one of them has this mailbox. */
static bool has_mailbox(pid_t tid, struct mailbox *mailbox)
{
	int memory = open_system_file(O_RDONLY, "/proc/%d/mem", tid);
	uint64_t nonce = clock_now(CLOCK_MONOTONIC), seen = 0;
	bool has_read;

	mailbox->nonce = nonce;
	has_read = pread(memory, &seen, sizeof(seen),
			 (off_t)(mailbox->thread + THREAD_SIZE +
				 offsetof(struct share, mailbox.nonce))) > 0;
	close(memory);
	return has_read && seen == nonce;
}

static bool try_thread(pid_t tid, struct mailbox *mailbox)
{
	struct thread_status status = thread_status(tid);

	if (!status.is_foreign || status.own_tid != mailbox->tid || !has_mailbox(tid, mailbox))
		return false;
	mailbox->pid = status.pid;
	mailbox->tid = tid;
	return true;
}

static bool try_children(const struct running_thread *parent, struct mailbox *mailbox)
{
	struct buffer storage = { 0 };
	const char *text =
		read_system_file(&storage, "/proc/%d/task/%d/children", parent->pid, parent->tid);
	struct word rest = word_of(text);
	bool is_found = false;

	for (uint64_t child; !is_found && text && word_to_number(word_next(&rest), &child);)
		is_found = try_thread((pid_t)child, mailbox);
	buffer_free(&storage);
	return is_found;
}

/* The newest come last, and are the likeliest. */
static bool try_relatives(pid_t pid, struct mailbox *mailbox)
{
	bool is_process = mailbox->pid == mailbox->tid, is_found = false;
	running_list threads = { 0 };

	running_list_own_threads(pid, &threads);
	for (size_t i = threads.count; !is_found && i-- > 0;)
		is_found = is_process ? try_children(&threads.items[i], mailbox)
				      : try_thread(threads.items[i].tid, mailbox);
	array_free(&threads);
	return is_found;
}

bool identify(pid_t relative, struct mailbox *mailbox)
{
	return !mailbox->is_foreign || try_relatives(relative, mailbox);
}
