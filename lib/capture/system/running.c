/* SPDX-License-Identifier: MIT */
#include "capture/system/running.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/system/process_maps.h"
#include "capture/system/system_files.h"

/* A pid that is used again while the chain is followed could make a circle of it. */
enum {
	MAX_GENERATIONS = 4096
};

static long status_number(const char *text, const char *label)
{
	const char *line = text ? strstr(text, label) : NULL;

	return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

/* The line has the thread's id in each namespace, from the outermost on. */
static void read_ids(const char *text, struct thread_status *status)
{
	const char *line = text ? strstr(text, "\nNSpid:") : NULL;
	char *rest = line ? strchr(line, '\t') : NULL;

	while (rest && *rest == '\t') {
		status->is_foreign = status->own_tid;
		status->own_tid = (pid_t)strtol(rest + 1, &rest, 10);
	}
}

struct thread_status thread_status(pid_t tid)
{
	struct buffer storage = { 0 };
	const char *text = read_system_file(&storage, "/proc/%d/status", tid);
	struct thread_status status = {
		.pid = (pid_t)status_number(text, "\nTgid:"),
		.parent = (pid_t)status_number(text, "\nPPid:"),
		.threads = status_number(text, "\nThreads:"),
		.seccomp_mode = status_number(text, "\nSeccomp:"),
		.seccomp_filters = status_number(text, "\nSeccomp_filters:"),
		.is_zombie = text && strstr(text, "\nState:\tZ"),
		.is_runnable = text && strstr(text, "\nState:\tR"),
		.has_shadow_stack = text && strstr(text, "\nx86_Thread_features:\tshstk"),
	};

	read_ids(text, &status);
	buffer_free(&storage);
	return status;
}

bool process_is_running(pid_t pid)
{
	struct thread_status status = thread_status(pid);

	return status.pid && (!status.is_zombie || status.threads > 1);
}

bool thread_is_running(pid_t tid)
{
	struct thread_status status = thread_status(tid);

	return status.pid && !status.is_zombie;
}

bool thread_is_asleep(pid_t tid)
{
	struct thread_status status = thread_status(tid);

	return status.pid && !status.is_zombie && !status.is_runnable;
}

/* Gives a field of /proc/TID/stat by the number that proc(5) has for it. */
static bool read_stat_field(pid_t tid, int number, uint64_t *value)
{
	const int name_field = 2;
	struct buffer storage = { 0 };
	const char *text = read_system_file(&storage, "/proc/%d/stat", tid);
	struct word rest = word_of(text ? strrchr(text, ')') : NULL);
	bool ok;

	for (int field = name_field; rest.text && field < number; field++)
		word_next(&rest);
	ok = rest.text && word_to_number(word_next(&rest), value);
	buffer_free(&storage);
	return ok;
}

bool thread_is_kernels(pid_t tid)
{
	enum {
		FLAGS_FIELD = 9,
		PF_IO_WORKER = 0x10,
		PF_USER_WORKER = 0x4000,
	};
	uint64_t flags;

	return read_stat_field(tid, FLAGS_FIELD, &flags) && flags & (PF_IO_WORKER | PF_USER_WORKER);
}

bool process_link(pid_t pid, const char *name, char *path)
{
	char link[64];
	ssize_t size;

	snprintf(link, sizeof(link), "/proc/%d/%s", pid, name);
	size = readlink(link, path, PATH_MAX - 1);
	path[size > 0 ? size : 0] = '\0';
	return size > 0;
}

uint64_t process_start_time(pid_t pid)
{
	const int start_field = 22;
	uint64_t ticks;

	return read_stat_field(pid, start_field, &ticks)
		       ? clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME) +
				 ticks * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK))
		       : 0;
}

bool process_descends_from(pid_t pid, pid_t root)
{
	for (int i = 0; pid && pid != root && i < MAX_GENERATIONS; i++)
		pid = thread_status(pid).parent;
	return pid == root;
}

/* Gives 0 at the end. */
static pid_t next_id(DIR *directory)
{
	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (*entry->d_name >= '1' && *entry->d_name <= '9')
			return (pid_t)strtol(entry->d_name, NULL, 10);
	return 0;
}

bool running_list_own_threads(pid_t pid, running_list *threads)
{
	pid_t parent = thread_status(pid).parent;
	char path[64];
	DIR *directory;
	bool ok = true;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	directory = opendir(path);
	for (pid_t tid; ok && (tid = next_id(directory));)
		ok = array_append(threads,
				  ((struct running_thread){ .pid = pid,
							    .tid = tid,
							    .parent = tid == pid ? parent : pid }));
	if (directory)
		closedir(directory);
	return ok;
}

bool running_list_threads(struct pid_list roots, running_list *threads)
{
	ARRAY(pid_t) processes = { 0 };
	DIR *directory = opendir("/proc");
	bool ok = true;

	/* A root may be given by any of its threads. */
	for (size_t i = 0; ok && i < roots.count; i++)
		ok = array_append(&processes, thread_status(roots.items[i]).pid);
	for (pid_t pid; ok && (pid = next_id(directory));) {
		bool is_wanted = !roots.count;

		array_each (root, &processes)
			is_wanted = is_wanted || (*root && process_descends_from(pid, *root));
		ok = !is_wanted || running_list_own_threads(pid, threads);
	}
	if (directory)
		closedir(directory);
	array_free(&processes);
	return ok;
}

static int compare_tids(const void *a, const void *b)
{
	return ((const struct running_thread *)a)->tid - ((const struct running_thread *)b)->tid;
}

bool running_list_again(struct pid_list roots, running_list *threads, size_t *new_count)
{
	running_list now = { 0 };
	bool ok = running_list_threads(roots, &now);

	*new_count = 0;
	array_sort(threads, compare_tids);
	for (size_t i = 0; i < now.count; i++)
		*new_count +=
			!threads->count || !bsearch(&now.items[i], threads->items, threads->count,
						    sizeof(*now.items), compare_tids);
	array_free(threads);
	*threads = now;
	return ok;
}

/* A first thread that has ended shows no mappings, so `mapped` is set only if there are some. */
static int ingest_mappings(const struct running_thread *thread, enum wanted_mappings wanted,
			   pid_t *mapped, struct ingest *ingest, struct pebt_error *err)
{
	struct buffer storage = { 0 };
	char *text = read_system_file(&storage, "/proc/%d/maps", thread->tid);
	struct sideband_draft map;
	int ret = 0;

	while (ret == 0 && process_maps_next(&text, &map)) {
		*mapped = thread->pid;
		map.record.has = PEBT_HAS_TIME | PEBT_HAS_THREAD;
		map.record.pid = thread->pid;
		map.record.tid = thread->tid;
		if (wanted == MAPPINGS_ALL || map.record.protection & PROTECTION_EXECUTE)
			ret = ingest_sideband(ingest, &map, err);
	}
	buffer_free(&storage);
	return ret;
}

static int ingest_fact(const struct running_thread *thread, const char *name, struct ingest *ingest,
		       struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, name ? PEBT_NAME : PEBT_FORK);

	record->has = PEBT_HAS_THREAD;
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->name = name;
	if (!name) {
		record->flags = PEBT_SIDEBAND_EXISTING;
		record->parent_pid = record->parent_tid = thread->parent;
	}
	return ingest_sideband(ingest, &draft, err);
}

static int ingest_name(const struct running_thread *thread, struct ingest *ingest,
		       struct pebt_error *err)
{
	struct buffer storage = { 0 };
	char *text = read_system_file(&storage, "/proc/%d/task/%d/comm", thread->pid, thread->tid);
	const char *name = next_line(&text);
	int ret = name ? ingest_fact(thread, NULL, ingest, err) : 0;

	if (name && ret == 0)
		ret = ingest_fact(thread, name, ingest, err);
	buffer_free(&storage);
	return ret;
}

int running_ingest(struct pid_list roots, enum wanted_mappings mappings, struct ingest *ingest,
		   struct pebt_error *err)
{
	running_list threads = { 0 };
	int ret = running_list_threads(roots, &threads) ? 0 : error_no_memory(err);
	pid_t mapped = 0;

	for (size_t i = 0; i < threads.count && ret == 0; i++) {
		const struct running_thread *thread = &threads.items[i];

		if (!processes_comm(&ingest->processes, thread->tid, UINT64_MAX))
			ret = ingest_name(thread, ingest, err);
		if (ret == 0 && mappings != MAPPINGS_NONE && thread->pid != mapped)
			ret = ingest_mappings(thread, mappings, &mapped, ingest, err);
	}
	array_free(&threads);
	return ret;
}
