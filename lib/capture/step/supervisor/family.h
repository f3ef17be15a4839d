/* SPDX-License-Identifier: MIT */
/*
 * A family is one run of a program: the process that an exec began, and its forks. They share their
 * numbering of code, and one file of shares. One thread of the supervisor serves them.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_FAMILY_H
#define CAPTURE_STEP_SUPERVISOR_FAMILY_H

#include "capture/step/supervisor/orders.h"
#include "capture/step/supervisor/outbox.h"
#include "capture/step/supervisor/sums.h"
#include "capture/step/translator/code_records.h"

/* An executable mapping from which code has been translated. */
struct known_mapping {
	struct span span;
	uint64_t identity; /* a hash of all that /proc says of it */
	uint64_t source;   /* equal for parts of one file, at one address */
	uint32_t number;   /* for the recorder */
	bool is_anonymous, is_readable, may_change;
	bool is_of_uprobes; /* the kernel has put code of its own there */
};

/* A process of the family. */
struct member {
	struct named_thread leader;
	int32_t parent;
	uint64_t birth;
	int memory, maps;   /* its files in /proc; -1 for a fork that has made no request yet */
	u32_array mappings; /* its current ones, by their numbers in the family */
	u32_array seats;
	struct sums edges; /* by point and target */
	struct sums
		stops; /* by fragment and offset: interruptions by a signal that never resumed */
	bool has_escaped, has_succeeded;
};

/* The supervisor's side of a share. It maps none of the pairs and counters, but reads the file. */
struct seat {
	struct share *share;
	struct member *member;              /* NULL while it is free */
	struct named_thread thread;         /* the thread whose log entries are being read */
	ARRAY(struct step_branch) branches; /* that have been read, and not yet sent */
	uint64_t time;
};

/* Set `orders`, `outbox` and `mapping_count`, and zero the rest. */
struct family {
	const struct orders *orders;
	struct outbox outbox;
	atomic_uint *mapping_count; /* of all families */

	int file;
	struct control *control; /* NULL until it has a file */
	uint64_t region;
	ARRAY(struct member *) members;
	ARRAY(struct seat) seats;
	u32_array free_seats;

	struct code_records records;
	struct code_pages *pages;
	const struct member *pages_owner;
	ARRAY(struct known_mapping) mappings;
	struct key_table searched_sources, entries_within;
};

/* Takes over the file of shares, and makes the calling thread the one that answers requests. */
bool family_open(struct family *family, int file);

/* From now on its processes get no answers, and so go back to their own code. */
void family_stop_serving(struct family *family);

/* A fork has its parent's mappings. NULL when memory runs out. */
struct member *family_add_member(struct family *family, const struct member *parent);

/* Gives the number of an empty share, or KEY_NONE. */
uint32_t family_add_seat(struct family *family, struct member *member);

/* Frees a member, and its shares with all that is in them. */
void family_remove_member(struct family *family, struct member *member);

/* Reports at most one loss for each process. */
void family_report_loss(struct family *family, struct member *member, enum loss loss);

/* For a child that is known only by the process that started it. */
void family_report_lost_child(struct family *family, const struct member *parent, enum loss loss);

void family_free(struct family *family);

/* Opens its files in /proc, by way of one of its threads. */
bool member_open(struct member *member, int32_t pid, int32_t tid);

/* Whether its memory is gone, by an exit or an exec. */
bool member_has_ended(const struct member *member);

/* Whether the page at an address is a private copy, or belongs to no file. */
bool member_has_own_page(const struct member *member, uint64_t address);

/* The size of its address space, in bytes. */
uint64_t member_size(const struct member *member);

/*
 * Rereads a thread's name, and returns true if it has changed. An ended thread keeps
 * its last name.
 */
bool thread_update_name(struct named_thread *thread);

#endif
