/* SPDX-License-Identifier: MIT */
#include "capture/step/threads.h"

#include "base/error.h"
#include "capture/system_files.h"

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

static void report_at(struct thread_list *list, const struct traced_thread *thread, uint32_t type,
		      const char *name, uint64_t time)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, type);

	record->has = PEBT_HAS_TIME | PEBT_HAS_THREAD;
	record->time = time;
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->name = name;
	if (!name) {
		record->parent_pid = thread->parent_pid;
		record->parent_tid = thread->parent_tid;
	}
	if (!list->failure.code)
		ingest_sideband(list->ingest, &draft, &list->failure);
}

void threads_report(struct thread_list *list, struct traced_thread *thread, uint32_t type,
		    const char *name)
{
	if (type == PEBT_EXEC)
		process_maps_free(&thread->maps);
	report_at(list, thread, type, name, clock_now(CLOCK_MONOTONIC));
}

static void update_maps(struct thread_list *list, struct traced_thread *thread)
{
	struct traced_thread *leader = threads_find(list, thread->pid);

	if (!list->failure.code)
		process_maps_update(leader ? &leader->maps : &thread->maps, thread->pid,
				    thread->tid, thread->time, list->ingest, &list->failure);
}

void threads_prepare_sample(struct thread_list *list, struct traced_thread *thread,
			    const char *name)
{
	const char *known = processes_comm(&list->ingest->processes, thread->tid, thread->time);

	if (!known || strcmp(known, name) != 0)
		report_at(list, thread, PEBT_NAME, name, thread->time);
	update_maps(list, thread);
}

void threads_report_sample(struct thread_list *list, struct traced_thread *thread,
			   size_t branch_count)
{
	const struct address_space *space = processes_space(&list->ingest->processes, thread->pid);
	struct pebt_sample *sample = sample_draft_start(list->draft);
	bool all_mapped = space;

	sample->has = PEBT_HAS_TIME | PEBT_HAS_THREAD | PEBT_HAS_IP | PEBT_HAS_PERIOD;
	sample->time = thread->time;
	sample->pid = thread->pid;
	sample->tid = thread->tid;
	sample->privilege = PEBT_PRIVILEGE_USER;
	sample->ip = thread->ip;
	sample->period = thread->period;
	sample->branch_count = (uint32_t)branch_count;
	for (size_t i = 0; i < branch_count; i++) {
		list->draft->branches[i] = thread->follower.branches[branch_count - 1 - i];
		all_mapped = all_mapped &&
			     address_space_find(space, list->draft->branches[i].to, thread->time);
	}
	/* The thread may have mapped some code while it was followed. */
	if (!all_mapped)
		update_maps(list, thread);
	if (!list->failure.code)
		ingest_sample(list->ingest, list->draft, &list->failure);
}

void threads_free(struct thread_list *list)
{
	while (list->threads.count)
		threads_remove(list, list->threads.items[0]);
	array_free(&list->threads);
	free(list->draft);
}
