/* SPDX-License-Identifier: MIT */
/*
 * What the supervisor tells the recorder. Both are the same program, so structs are sent as they
 * are.
 */
#ifndef CAPTURE_STEP_CHANNEL_MESSAGES_H
#define CAPTURE_STEP_CHANNEL_MESSAGES_H

#include <stdint.h>

#include "capture/step/costs/work.h"
#include "model/samples.h"

/* Each comment gives the message's `value`, if it has one, and then its body. */
enum message_kind {
	/*
	 * An enum loss; an errno, or the number of a forbidden call. It is sent once after
	 * attaching, and once at the end.
	 */
	MESSAGE_OUTCOME,
	MESSAGE_LOSS,       /* an enum loss */
	MESSAGE_LOST_CHILD, /* the same; the message's thread is the parent */
	MESSAGE_FAILURE,    /* a process was killed, or exited with a status other than 0 */
	MESSAGE_SIDEBAND,   /* the number of a mapping; a struct pebt_sideband, and its text */
	/*
	 * The region around it; its name. With no name, all that belongs to it is dropped. What
	 * belongs to a region may come first, since a harness names a benchmark when that is over.
	 */
	MESSAGE_REGION,
	MESSAGE_ENTRIES,      /* how often the region was entered */
	MESSAGE_INLINED,      /* the name of a function of --within, of which an inlined copy ran */
	MESSAGE_STACK,        /* its period; `frame_count` callers, and branches, oldest first */
	MESSAGE_BRANCHES,     /* branches, each of which is a sample */
	MESSAGE_RANGES,       /* counted ranges */
	MESSAGE_INSTRUCTIONS, /* an enum cost; addresses in one mapping, each counted by that */
	MESSAGE_CONTEXTS,     /* counted contexts, each before its callees */
	MESSAGE_ACCESS,       /* a sampled access */
	MESSAGE_WORK,         /* a 64-bit count for each kind of work */
};

/* Names of regions that no trace has. */
#define REGION_LEFT_OUT "\1left out"
#define REGION_OF_NO_BENCHMARK "\1no benchmark" /* it is kept only if the run has none */

enum {
	THREAD_NAME_SIZE = 16,
	MISS_SAMPLE_PERIOD = 1000,
};

struct named_thread {
	int32_t pid, tid;
	char name[THREAD_NAME_SIZE];
};

struct message {
	enum message_kind kind;
	uint32_t size; /* of the body that follows */
	struct named_thread thread;
	uint32_t region; /* 0 for none */
	uint32_t frame_count;
	uint64_t time, value;
	uint64_t mapping;
};

/* Both are 0 for the kernel. */
struct code_address {
	uint64_t address;
	uint64_t mapping;
};

struct step_branch {
	struct code_address from, to;
	uint64_t flags; /* as in struct pebt_branch */
};

struct counted_range {
	struct step_branch start, end;
	uint64_t count;
};

/* One that missed the first modelled cache. */
struct sampled_access {
	struct code_address at, data;
	uint32_t region;
	uint16_t work; /* the enum work that served it */
	uint16_t is_store;
};

enum context_kind {
	CONTEXT_FUNCTION,
	CONTEXT_CUT,    /* a function whose callers are not known */
	CONTEXT_FOLD,   /* it stands for the calls that a recursion repeats */
	CONTEXT_MERGED, /* it stands for light callees, with all that they call */
};

struct counted_context {
	struct code_address entry, site; /* the site is a return address, in the caller */
	struct costs costs;
	uint64_t calls;
	uint32_t depth, region;
	uint64_t kind; /* enum context_kind */
};

#endif
