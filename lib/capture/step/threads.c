/* SPDX-License-Identifier: MIT */
#include "capture/step/threads.h"

#include <stdio.h>

#include "base/error.h"
#include "capture/system_files.h"

enum {
	MAX_WAITING_BYTES = 32 << 20
};

static int report_mapping(void *list, struct sideband_draft *map, struct pebt_error *err)
{
	(void)err;
	message_put_sideband(&((struct thread_list *)list)->messages, map);
	return 0;
}

struct traced_thread *threads_find(const struct thread_list *list, pid_t tid)
{
	for (size_t i = 0; i < list->threads.count; i++)
		if (list->threads.items[i]->tid == tid)
			return list->threads.items[i];
	return NULL;
}

struct traced_thread *threads_add(struct thread_list *list, pid_t tid)
{
	struct traced_thread *thread = calloc(1, sizeof(*thread));

	if (!thread || !array_append(&list->threads, thread)) {
		free(thread);
		error_format(&list->failure, PEBT_ENOMEM, "out of memory");
		return NULL;
	}
	thread->tid = thread->pid = tid;
	thread->maps = (struct process_maps){ report_mapping, list };
	return thread;
}

void threads_remove(struct thread_list *list, struct traced_thread *thread)
{
	size_t index = 0;

	while (list->threads.items[index] != thread)
		index++;
	list->threads.items[index] = list->threads.items[--list->threads.count];
	process_maps_free(&thread->maps);
	free(thread);
}

static void report_at(struct thread_list *list, struct traced_thread *thread, uint32_t type,
		      const char *name, uint64_t time)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, type);

	record->has = PEBT_HAS_TIME | PEBT_HAS_THREAD;
	record->time = time;
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->name = name;
	if (name) {
		snprintf(thread->name, sizeof(thread->name), "%s", name);
	} else {
		record->parent_pid = thread->parent_pid;
		record->parent_tid = thread->parent_tid;
	}
	message_put_sideband(&list->messages, &draft);
}

void threads_report(struct thread_list *list, struct traced_thread *thread, uint32_t type,
		    const char *name)
{
	if (type == PEBT_EXEC)
		process_maps_free(&thread->maps);
	report_at(list, thread, type, name, clock_now(CLOCK_MONOTONIC));
}

static struct process_maps *maps_of(const struct thread_list *list, struct traced_thread *thread)
{
	struct traced_thread *leader = threads_find(list, thread->pid);

	return leader ? &leader->maps : &thread->maps;
}

static void update_maps(struct thread_list *list, struct traced_thread *thread)
{
	process_maps_update(maps_of(list, thread), thread->pid, thread->tid, thread->time,
			    &list->failure);
}

void threads_prepare_sample(struct thread_list *list, struct traced_thread *thread,
			    const char *name)
{
	if (strcmp(thread->name, name) != 0)
		report_at(list, thread, PEBT_NAME, name, thread->time);
	update_maps(list, thread);
}

void threads_report_sample(struct thread_list *list, struct traced_thread *thread,
			   size_t branch_count)
{
	const struct stepped_sample sample = { thread->time, thread->ip,  thread->period,
					       thread->pid,  thread->tid, branch_count };
	const struct pebt_branch *branches = thread->follower.branches;
	const struct process_maps *maps = maps_of(list, thread);
	bool all_mapped = true;

	if (!list->settings.is_exact && threads_are_backed_up(list)) {
		list->lost++;
		return;
	}
	threads_report_losses(list);
	for (size_t i = 0; i < branch_count && all_mapped; i++)
		all_mapped = !branches[i].to || process_maps_hold(maps, branches[i].to);
	/* The thread may have mapped some code while it was followed. */
	if (!all_mapped)
		update_maps(list, thread);
	message_put_sample(&list->messages, &sample, branches);
}

void threads_report_losses(struct thread_list *list)
{
	struct sideband_draft draft;

	sideband_draft_start(&draft, PEBT_LOST)->count = list->lost;
	if (list->lost)
		message_put_sideband(&list->messages, &draft);
	list->lost = 0;
}

bool threads_are_backed_up(const struct thread_list *list)
{
	return list->messages.size > MAX_WAITING_BYTES;
}
