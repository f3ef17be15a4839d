/* SPDX-License-Identifier: MIT */
#include "model/processes.h"

/* An ended process keeps its mappings for late samples, until this many more have ended. */
enum {
	REMEMBERED_EXITS = 1024
};

static uint32_t find(const struct key_table *ids, int32_t id)
{
	uint64_t key[1] = { (uint32_t)id };

	return key_table_find(ids, &key);
}

static uint32_t add(struct key_table *ids, int32_t id)
{
	uint64_t key[1] = { (uint32_t)id };

	return key_table_add(ids, &key);
}

static struct known_process *add_process(struct processes *table, int32_t pid)
{
	uint32_t number = add(&table->pids, pid);

	if (number == KEY_NONE || !array_extend(&table->processes, number + 1))
		return NULL;
	table->processes.items[number].pid = pid;
	return &table->processes.items[number];
}

static bool end_thread(struct processes *table, struct known_thread *thread)
{
	uint32_t number = thread->process, *oldest;

	thread->process = 0;
	if (!number || --table->processes.items[number - 1].live_threads)
		return true;
	if (!array_extend(&table->exited, REMEMBERED_EXITS))
		return false;
	oldest = &table->exited.items[table->exits++ % REMEMBERED_EXITS];
	if (*oldest && *oldest != number && !table->processes.items[*oldest - 1].live_threads)
		address_space_free(&table->processes.items[*oldest - 1].space);
	*oldest = number;
	return true;
}

/* Gives the record's thread, known to be alive in its process. */
static struct known_thread *live_thread(struct processes *table, const struct pebt_sideband *record)
{
	struct known_process *process = add_process(table, record->pid);
	uint32_t number = add(&table->tids, record->tid), owner;
	struct known_thread *thread;

	if (!process || number == KEY_NONE || !array_extend(&table->threads, number + 1))
		return NULL;
	thread = &table->threads.items[number];
	owner = (uint32_t)(process - table->processes.items) + 1;
	if (thread->process == owner)
		return thread;
	if (!end_thread(table, thread))
		return NULL;
	thread->process = owner;
	process->live_threads++;
	return thread;
}

static void rename_thread(struct known_thread *thread, const char *comm, uint64_t time)
{
	thread->earlier_comm = thread->comm;
	thread->comm = comm;
	thread->renamed = time;
}

static void follow_fork(struct processes *table, struct known_thread *thread,
			const struct pebt_sideband *record, uint64_t time)
{
	bool existing = record->flags & PEBT_SIDEBAND_EXISTING;

	/* A process from before the recording comes with its own name and mappings. */
	if (!existing || !thread->comm)
		rename_thread(thread, processes_comm(table, record->parent_tid, time), time);
	if (!existing && record->pid != record->parent_pid)
		address_space_restart(&table->processes.items[thread->process - 1].space,
				      processes_space(table, record->parent_pid), time);
}

bool processes_follow(struct processes *table, const struct pebt_sideband *record, uint64_t time)
{
	struct known_thread *thread;

	if (record->type != PEBT_NAME && record->type != PEBT_EXEC && record->type != PEBT_FORK &&
	    record->type != PEBT_EXIT)
		return true;
	thread = live_thread(table, record);
	if (!thread)
		return false;
	if (record->type == PEBT_EXIT)
		return end_thread(table, thread);
	if (record->type == PEBT_FORK) {
		follow_fork(table, thread, record, time);
		return true;
	}
	if (record->type == PEBT_EXEC)
		address_space_restart(&table->processes.items[thread->process - 1].space, NULL,
				      time);
	rename_thread(thread, string_table_intern(&table->names, record->name), time);
	return thread->comm;
}

bool processes_map(struct processes *table, int32_t pid, const struct pebt_mapping *mapping,
		   bool executable, uint64_t time)
{
	struct known_process *process;

	if (mapping->flags & PEBT_MAPPING_KERNEL)
		return address_space_map(&table->kernel, mapping, executable, time);
	process = add_process(table, pid);
	if (!process || !address_space_map(&process->space, mapping, executable, time))
		return false;
	table->has_attributed |= process->space.has_attributed;
	return true;
}

const struct address_space *processes_space(const struct processes *table, int32_t pid)
{
	uint32_t number = find(&table->pids, pid);

	return number == KEY_NONE ? NULL : &table->processes.items[number].space;
}

const char *processes_comm(const struct processes *table, int32_t tid, uint64_t time)
{
	uint32_t number = find(&table->tids, tid);
	const struct known_thread *thread;

	if (number == KEY_NONE)
		return NULL;
	thread = &table->threads.items[number];
	return time < thread->renamed ? thread->earlier_comm : thread->comm;
}

bool processes_is_alive(const struct processes *table, int32_t pid)
{
	uint32_t number = find(&table->pids, pid);

	return number != KEY_NONE && table->processes.items[number].live_threads;
}

bool processes_copy(struct processes *empty, const struct processes *table)
{
	bool ok = address_space_copy(&empty->kernel, &table->kernel) &&
		  key_table_copy(&empty->pids, &table->pids) &&
		  key_table_copy(&empty->tids, &table->tids) &&
		  array_append_all(&empty->threads, &table->threads) &&
		  array_append_all(&empty->exited, &table->exited) &&
		  array_extend(&empty->processes, table->processes.count);

	for (size_t i = 0; ok && i < table->processes.count; i++) {
		struct known_process *copy = &empty->processes.items[i];

		copy->pid = table->processes.items[i].pid;
		copy->live_threads = table->processes.items[i].live_threads;
		ok = address_space_copy(&copy->space, &table->processes.items[i].space);
	}
	empty->exits = table->exits;
	empty->has_attributed = table->has_attributed;
	return ok;
}

/* Sets `numbers` to each process's new number plus 1, or to 0. It takes over their spaces. */
static bool keep_processes(struct processes *kept, struct processes *table, u32_array *numbers)
{
	bool ok = array_reset(numbers, table->processes.count + 1);

	for (size_t i = 0; ok && i < table->processes.count; i++) {
		struct known_process *process = &table->processes.items[i], *copy;

		if (!process->live_threads && !process->space.images->pieces.root)
			continue;
		ok = (copy = add_process(kept, process->pid));
		if (ok) {
			*copy = *process;
			process->space = (struct address_space){ 0 };
			numbers->items[i + 1] = (uint32_t)kept->processes.count;
		}
	}
	return ok;
}

static bool keep_threads(struct processes *kept, const struct processes *table,
			 const u32_array *numbers)
{
	const uint64_t *tids = key_table_keys(&table->tids);
	bool ok = true;

	for (size_t i = 0; ok && i < table->threads.count; i++) {
		struct known_thread thread = table->threads.items[i];

		if (!thread.process && i + REMEMBERED_EXITS < table->threads.count)
			continue;
		thread.process = numbers->items[thread.process];
		thread.comm = thread.comm ? string_table_intern(&kept->names, thread.comm) : NULL;
		thread.earlier_comm =
			thread.earlier_comm ? string_table_intern(&kept->names, thread.earlier_comm)
					    : NULL;
		ok = add(&kept->tids, (int32_t)tids[i]) != KEY_NONE &&
		     array_append(&kept->threads, thread);
	}
	return ok;
}

bool processes_forget_ended(struct processes *table)
{
	struct processes kept = { .exits = table->exits, .has_attributed = table->has_attributed };
	u32_array numbers = { 0 };
	bool ok;

	if (table->threads.count < 2 * (table->kept_threads + REMEMBERED_EXITS))
		return true;
	ok = keep_processes(&kept, table, &numbers) && keep_threads(&kept, table, &numbers);
	array_each (number, &table->exited)
		ok = ok && array_append(&kept.exited, numbers.items[*number]);
	kept.kernel = table->kernel;
	kept.kept_threads = kept.threads.count;
	table->kernel = (struct address_space){ 0 };
	processes_free(table);
	*table = kept;
	array_free(&numbers);
	return ok;
}

void processes_free(struct processes *table)
{
	address_space_free(&table->kernel);
	for (size_t i = 0; i < table->processes.count; i++)
		address_space_free(&table->processes.items[i].space);
	key_table_free(&table->pids);
	key_table_free(&table->tids);
	array_free(&table->processes);
	array_free(&table->threads);
	string_table_free(&table->names);
	array_free(&table->exited);
}
