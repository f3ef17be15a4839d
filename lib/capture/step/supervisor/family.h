/* SPDX-License-Identifier: MIT */
/*
 * A family is one run of a program: the process that an exec began, and its forks. They share their
 * numbering of code, and one file of shares. One thread of the supervisor serves them.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_FAMILY_H
#define CAPTURE_STEP_SUPERVISOR_FAMILY_H

#include <semaphore.h>
#include <unistd.h>

#include "capture/step/follower/follower.h"
#include "capture/step/supervisor/function_maps.h"
#include "capture/step/translator/repertoire.h"
#include "capture/step/translator/route_plan.h"

/* An executable mapping from which code has been translated. */
struct known_mapping {
	struct span span;
	uint64_t identity; /* a hash of all that /proc says of it */
	uint64_t source;   /* equal for parts of one file, at one address */
	uint64_t stamp;    /* of its file's version; 0 if that could not be opened */
	uint64_t version;  /* a hash of the file and its stamp */
	uint64_t code;     /* for the repertoire; 0 if its code is not shared */
	struct repertoire_item *last_shared; /* that it has added to the repertoire */
	uint32_t number;                     /* for the recorder */
	uint64_t offset;                     /* of its start, in its file */
	struct function_map *functions;      /* NULL if none are known */
	bool is_anonymous, is_readable, may_change;
	bool is_movable, is_near; /* as in struct code_reader */
	bool is_of_uprobes;       /* the kernel has put code of its own there */
};

struct current_mapping {
	struct span span;
	uint32_t number; /* its index among the family's, plus 1 */
};

/* What a new process takes over from the thread that starts it. */
struct inheritance {
	struct base base;
	bool is_from_harness;
	const char *test; /* the name of the test of ctest's that it is a part of; or NULL */
	bool begins_test;
};

/* What a process has done to mark its benchmarks. */
struct measurement {
	uint32_t region; /* that it will name next; 0 while it counts for its parent */
	bool is_in_harness, makes_requests, has_switched, has_measured;
	const char *test; /* as in struct inheritance */
	bool begins_test;
};

enum {
	BENCHMARK_NAME_SIZE = 1 << 10,
	MOST_NESTED_BENCHMARKS = 16,
};

struct go_parent {
	uint64_t address; /* of its testing.B */
	size_t name_length;
};

/* What its hooks have shown of the present benchmark. */
struct harness {
	char name[BENCHMARK_NAME_SIZE];
	bool has_run, is_skipped;
	bool chooses_iterations; /* since the user has not */
	uint64_t iterations;
	uint32_t thread_count, running_count;
	struct go_parent parents[MOST_NESTED_BENCHMARKS];
	uint32_t depth;
	const struct seat *go_monitor;
};

/* A process of the family. */
struct member {
	struct named_thread leader;
	int32_t parent;
	uint64_t birth;
	int memory, maps; /* its files in /proc, or -1 */
	bool is_known;    /* or else it is a fork that has made no request yet */
	bool may_rest, has_gone;
	ARRAY(struct current_mapping) mappings; /* by address */
	uint64_t view;                          /* of its code, as in struct code_reader */
	struct bit_set passages;                /* those of the repertoire that it has been given */
	struct bit_set route_heads; /* the fragments at which it has been given routes */
	uint64_t search_debt;       /* the bytes that it has cost to look for a jitdump, less the
				       allowances */
	uint32_t stretch_count;
	u32_array seats;
	struct suspended_shadows shadows;
	struct measurement measurement;
	struct harness harness;
	bool has_escaped, has_succeeded;
};

/* The making of routes for one thread. */
struct routing {
	struct profile profile;
	uint64_t last_progress; /* of its follower, at the last look */
	uint64_t patience;      /* the intervals to let pass, since the last looks found little */
	struct buffer parcels;  /* that wait for the thread */
	size_t sent;
};

static inline void routing_free(struct routing *routing)
{
	array_free(&routing->profile.fragments);
	buffer_free(&routing->parcels);
	*routing = (struct routing){ 0 };
}

/* The supervisor's side of a share. */
struct seat {
	struct share *share;
	struct member *member;      /* NULL while it is free */
	struct named_thread thread; /* its tid is 0 until the server has met it */
	uint32_t polled_head;
	struct routing routing;

	pthread_mutex_t
		lock; /* guards the members below, though only the server sets the first two */
	struct follower *follower;
	uint32_t ring_size;
	uint32_t tail;
};

/* Set the first six members, and call family_begin(). */
struct family {
	const struct orders *orders;
	struct outbox outbox;
	atomic_uint *mapping_count; /* of all families */
	struct function_maps *function_maps;
	struct repertoire *repertoire;
	sem_t *file_permits;
	struct inheritance inheritance; /* of its first process */

	uint64_t file_size;
	struct control *control; /* NULL until it has a file */
	uint64_t annex;
	ARRAY(struct member *) members;
	u32_array free_seats;
	struct following following;

	pthread_mutex_t seats_lock; /* helpers read these two lists */
	ARRAY(struct seat *) seats, busy_seats;
	atomic_uint seat_count;
	size_t next_busy_seat;
	ARRAY(pthread_t) helpers;
	atomic_bool stops_helpers;

	struct code_records records;
	struct code_pages *pages;
	uint64_t view_count;
	ARRAY(struct known_mapping) mappings;
};

void family_begin(struct family *family);

/*
 * Maps and closes the file of shares, and makes the calling thread the one that answers requests.
 */
bool family_open(struct family *family, int file);

/* From now on its processes get no answers, and so go back to their own code. */
void family_stop_serving(struct family *family);

/* A fork has its parent's mappings and code. NULL when memory runs out. */
struct member *family_add_member(struct family *family, const struct member *parent);

/* Gives the number of an empty share, or KEY_NONE. */
uint32_t family_add_seat(struct family *family, struct member *member);

/* Frees a member, and its shares with all that is in them. Its threads must be finished. */
void family_remove_member(struct family *family, struct member *member);

/* Reports at most one loss for each process. */
void family_report_loss(struct family *family, struct member *member, enum loss loss);

/* For a child that is known only by the process that started it. */
void family_report_lost_child(struct family *family, const struct member *parent, enum loss loss);

void family_free(struct family *family);

static inline void member_close(struct member *member)
{
	close(member->memory);
	close(member->maps);
	member->memory = member->maps = -1;
}

#endif
