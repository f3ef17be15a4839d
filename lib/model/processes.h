/* SPDX-License-Identifier: MIT */
/* Follows side-band records, to know each thread's name and mappings. Zeroed, it is empty. */
#ifndef MODEL_PROCESSES_H
#define MODEL_PROCESSES_H

#include "base/string_table.h"
#include "model/address_space.h"

struct known_process {
	struct address_space space;
	int32_t pid;
	uint32_t live_threads;
};

struct known_thread {
	const char *comm, *earlier_comm;
	uint64_t renamed; /* the time of the last rename */
	uint32_t process; /* its process's number plus 1, while the thread is alive */
};

struct processes {
	struct address_space kernel;
	struct key_table pids, tids;
	ARRAY(struct known_process) processes;
	ARRAY(struct known_thread) threads;
	struct string_table names;
	u32_array exited; /* a ring of the processes that ended last */
	size_t exits;
	size_t kept_threads; /* by the last processes_forget_ended() */
	bool has_attributed;
};

/* These give false when memory runs out. `time` stands in where the record has none. */
bool processes_map(struct processes *table, int32_t pid, const struct pebt_mapping *mapping,
		   bool executable, uint64_t time);

/* For names, execs, forks and exits. Other records change nothing. */
bool processes_follow(struct processes *table, const struct pebt_sideband *record, uint64_t time);

/* These return NULL for an unknown process or thread. */
const struct address_space *processes_space(const struct processes *table, int32_t pid);
const char *processes_comm(const struct processes *table, int32_t tid, uint64_t time);

bool processes_is_alive(const struct processes *table, int32_t pid);

/*
 * Another thread may use and change the copy, but the table must outlive it. False when memory runs
 * out.
 */
bool processes_copy(struct processes *empty, const struct processes *table);
/* Keeps the table of an endless recording as small as what runs. False when memory runs out. */
bool processes_forget_ended(struct processes *table);

void processes_free(struct processes *table);

#endif
