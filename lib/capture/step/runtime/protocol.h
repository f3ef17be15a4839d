/* SPDX-License-Identifier: MIT */
/*
 * The memory that the runtime shares with the supervisor: one file for a program and its forks. It
 * holds a control page, and then one share for each thread. Counts outlive a process that is
 * killed.
 */
#ifndef CAPTURE_STEP_RUNTIME_PROTOCOL_H
#define CAPTURE_STEP_RUNTIME_PROTOCOL_H

#include <linux/futex.h>
#include <stdatomic.h>

#include "capture/step/runtime/layout.h"

struct control {
	/* The id of the thread that answers. The kernel clears it if that dies. */
	atomic_uint server;
	atomic_uint caller; /* the number of a share that has a request, plus 1; or 0 */
	atomic_uint is_asleep;
	/* A share that could not be mapped, plus 1. Its thread has no mailbox to say so. */
	atomic_uint failed_share;
};

enum request_kind {
	REQUEST_TRANSLATE,
	REQUEST_THREAD_SHARE,
	REQUEST_FORK_SHARE,
	REQUEST_DROP_SHARE, /* of a fork that has failed */
	REQUEST_HELLO,      /* from a new process */
	REQUEST_IDS,        /* from a new thread in another pid namespace */
	REQUEST_DRAIN,      /* the log is full */
	REQUEST_HARVEST,    /* the table of pairs is to be emptied */
	REQUEST_EXEC,
	REQUEST_SIZE,  /* of the process's address space */
	REQUEST_CRASH, /* the process is about to dump core */
	REQUEST_LOSS,
};

/* Why a process is not recorded, from the start or from some moment on. */
enum loss {
	LOSS_NONE,
	LOSS_INSTRUCTION,
	LOSS_UNKNOWN_INSTRUCTION,
	LOSS_UNREADABLE_CODE,
	LOSS_BREAKPOINT,
	LOSS_GS,
	LOSS_RESTARTABLE_SEQUENCE,
	LOSS_DEBUGGING,
	LOSS_SANDBOX,
	LOSS_FORBIDDEN_CALL,
	LOSS_UNKNOWN_FILTER,
	LOSS_WRITABLE_CODE,
	LOSS_PRIVILEGED,
	LOSS_32_BIT,
	LOSS_UNREACHABLE,
	LOSS_MEMORY,
	LOSS_NEEDS_MEMORY,
	LOSS_FILES,
	LOSS_KILLED_LODGER,
	LOSS_RECORDED,
	LOSS_OUTLIVED,
	LOSS_COUNT
};

/* An executable mapping. */
struct code_mapping {
	uint64_t start, end;
	uint32_t number;
};

/* A piece of translated code, which is entered only at its top. */
struct fragment_facts {
	uint32_t id;     /* the supervisor's number for it; 0 for none */
	uint32_t source; /* equal for code of one file, at one address */
	uint32_t entry;  /* a place */
	uint16_t size;   /* of the program's code */
	bool needs_flags, checks_itself;
};

enum entrance {
	ENTRANCE_NONE,
	ENTRANCE_DIRECT,   /* code that counts one branch, and goes on to the fragment */
	ENTRANCE_INDIRECT, /* code that restores what the search for a target spilled */
};

struct translation_request {
	uint64_t pc;
	uint32_t lineage;
	uint32_t mapping; /* 0 if it is not known */
	/* The numbers that the new code, exits and fragment get. */
	uint32_t place, first_exit, fragment;

	struct fragment_facts known; /* an earlier translation */
	bool is_known_good;          /* so only an entrance is wanted */

	enum entrance entrance;
	uint32_t exit, point, cell; /* for ENTRANCE_DIRECT */
};

enum translation_outcome {
	TRANSLATION_MADE,
	TRANSLATION_UNCHANGED, /* the known one is still right */
	TRANSLATION_NO_CODE,   /* nothing executable is at that address */
};

enum {
	MAX_TRANSLATION_SIZE = 1 << 14,
	MAX_TRANSLATION_MARKS = 1 << 10,
	MAX_TRANSLATION_EXITS = 1 << 8,
};

struct translation {
	enum translation_outcome outcome;
	struct fragment_facts fragment;
	struct code_mapping mapping;
	uint32_t entrance, counter;
	uint32_t counter_count;                /* of all the code that the family has */
	uint32_t size, mark_count, exit_count; /* its first exit is its gate */
	uint8_t code[MAX_TRANSLATION_SIZE];
	struct mark marks[MAX_TRANSLATION_MARKS];
	struct exit exits[MAX_TRANSLATION_EXITS];
};

enum mailbox_state {
	MAILBOX_ANSWERED,
	MAILBOX_ASKED,
	MAILBOX_AWAITED, /* the thread sleeps */
};

struct mailbox {
	atomic_uint state;
	enum request_kind kind;
	enum loss loss; /* why the request failed; for REQUEST_LOSS, the loss to report */
	uint32_t share;
	int32_t pid, tid; /* the supervisor turns them into the ones that it sees */
	bool is_foreign, is_lodger;
	uint64_t thread;
	uint64_t size;
	uint64_t nonce; /* the supervisor reads it back, to check the process's identity */
	struct translation_request request;
	struct translation translation;
};

/*
 * Each word of a thread's log has one of these kinds in its top bits, and one or two
 * numbers below.
 */
enum log_kind {
	LOG_THREAD,      /* pid and tid */
	LOG_BRANCH,      /* a point, and the fragment that it led to. Either is 0 for the kernel */
	LOG_TIME,        /* of the sample that follows */
	LOG_SAMPLE,      /* its period. The branches since the last sample are its stack */
	LOG_INTERRUPTED, /* a fragment, and the offset at which a signal took the thread from it */
	LOG_RESUMED,     /* as LOG_INTERRUPTED, when the thread has come back there */
};

enum {
	LOG_KIND_SHIFT = 61,
	LOG_WORDS = 1 << 15,

	LEAST_PAIRS = 1 << 8,
	MOST_PAIRS = 1 << 19,
	SPARE_PAIRS = 1 << 8, /* a search runs on past the end of the table, and does not wrap */
	MAX_COUNTERS = 1 << 21,
};

/*
 * Set in the tag of a branch that left the --within function, so that the inline search
 * misses it.
 */
#define LAST_PAIR (UINT32_C(1) << 31)

/* The target of a pair that keeps its count, but must not be found. No code can be there. */
#define RETIRED_TARGET UINT64_C(0x9e3779b97f4a7c15)

/* One target of one indirect branch. */
struct pair {
	uint64_t target;
	uint32_t tag; /* the branch's point; 0 in a free slot */
	uint32_t fragment;
	uint64_t code;
	uint64_t count;
};

struct share {
	atomic_uint log_head, log_tail;
	bool has_succeeded; /* this thread ended its process by an exec, or with status 0 */
	struct mailbox mailbox;
	uint64_t log[LOG_WORDS];
	_Alignas(PAGE_BYTES) struct pair pairs[MOST_PAIRS + SPARE_PAIRS];
	uint64_t counters[MAX_COUNTERS];
};

#define THREAD_AREA_SIZE (THREAD_STACK_SIZE + THREAD_SIZE + sizeof(struct share))

/* The address of a thread's struct, by the number of its area. */
static inline uint64_t thread_address(uint64_t region, uint32_t area)
{
	return region - (area + 1) * THREAD_AREA_SIZE + THREAD_STACK_SIZE;
}

static inline uint64_t share_offset(uint32_t number)
{
	return PAGE_BYTES + number * sizeof(struct share);
}

/* Translated code computes this too, with the tag's part as a constant. */
#define PAIR_MULTIPLIER UINT32_C(0x9e3779b1)
#define PAIR_SHIFT 8

static inline uint32_t pair_salt(uint32_t tag)
{
	return tag * UINT32_C(0x85ebca6b);
}

/*
 * The tag of a branch's pairs. Where branches are not counted, they all share one tag, and so their
 * targets.
 */
static inline uint32_t pair_tag(enum engine_mode mode, bool is_unrecorded, uint32_t point)
{
	return is_unrecorded ? LINEAGE_UNRECORDED : mode == ENGINE_COUNT ? point : FIRST_POINT;
}

static inline bool control_is_served(struct control *control)
{
	return atomic_load(&control->server) & FUTEX_TID_MASK;
}

/*
 * Spins while `word` has `value`, and returns true if it changed. Sleeping and waking cost more
 * than most answers take, so both sides spin first. That is wasted while the other side has no CPU,
 * so `budget` counts failures, and each shortens the next spin.
 */
static inline bool spin_while(atomic_uint *word, unsigned value, uint32_t *budget)
{
	enum {
		MOST_SPINS = 1 << 12,
		SKIPS = 32, /* failures in a row, after which it tries in earnest again */
	};
	uint32_t spins = *budget < 6 ? (uint32_t)MOST_SPINS >> *budget : 0;

	for (uint32_t i = 0; i < spins; i++) {
		if (atomic_load_explicit(word, memory_order_acquire) != value) {
			*budget = 0;
			return true;
		}
		__builtin_ia32_pause();
	}
	*budget = (*budget + 1) % (6 + 8 * SKIPS);
	return false;
}

#endif
