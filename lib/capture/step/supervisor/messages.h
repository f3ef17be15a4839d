/* SPDX-License-Identifier: MIT */
/*
 * What the supervisor tells the recorder. Both are the same program, so structs are sent as they
 * are.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_MESSAGES_H
#define CAPTURE_STEP_SUPERVISOR_MESSAGES_H

#include <stdint.h>

/* Each comment gives the message's `value`, if it has one, and then its body. */
enum message_kind {
	/*
	 * An enum loss; an errno, or the number of a forbidden call. It is sent once after
	 * attaching, and once at the end.
	 */
	MESSAGE_OUTCOME,
	MESSAGE_LOSS,         /* an enum loss */
	MESSAGE_LOST_CHILD,   /* the same; the message's thread is the parent */
	MESSAGE_FAILURE,      /* a process was killed, or exited with a status other than 0 */
	MESSAGE_SIDEBAND,     /* the number of a mapping; a struct pebt_sideband, and its text */
	MESSAGE_STACK,        /* its period; branches, oldest first */
	MESSAGE_BRANCHES,     /* branches, each of which is a sample */
	MESSAGE_RANGES,       /* counted ranges */
	MESSAGE_INSTRUCTIONS, /* counted instructions */
};

enum {
	THREAD_NAME_SIZE = 16
};

struct named_thread {
	int32_t pid, tid;
	char name[THREAD_NAME_SIZE];
};

struct message {
	enum message_kind kind;
	uint32_t size; /* of the body that follows */
	struct named_thread thread;
	uint64_t time, value;
};

/* Both are 0 for the kernel. */
struct code_address {
	uint64_t address;
	uint64_t mapping;
};

struct step_branch {
	struct code_address from, to;
	uint64_t type; /* enum branch_type */
};

struct counted_range {
	struct step_branch start, end;
	uint64_t count;
};

struct counted_instruction {
	struct code_address at;
	uint64_t count;
};

#endif
