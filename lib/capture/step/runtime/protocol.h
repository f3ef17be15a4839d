/* SPDX-License-Identifier: MIT */
/*
 * The memory that the runtime shares with the supervisor: one file for a program and its forks. It
 * holds a control page, and then one share for each thread. A trail outlives a process that is
 * killed.
 */
#ifndef CAPTURE_STEP_RUNTIME_PROTOCOL_H
#define CAPTURE_STEP_RUNTIME_PROTOCOL_H

#include <linux/futex.h>
#include <stdatomic.h>

#include "capture/step/runtime/parcel.h"

struct control {
	/* The id of the thread that answers. The kernel clears it if that dies. */
	atomic_uint server;
	atomic_uint caller; /* the number of a share that has a request, plus 1; or 0 */
	atomic_uint is_asleep;
	/* A share that could not be mapped, plus 1. Its thread has no mailbox to say so. */
	atomic_uint failed_share;
	/* The supervisor reads it back, to check that a process is of this family. */
	_Atomic uint64_t nonce;
};

/* In place of a share's number: the supervisor is only to follow the trails. */
#define TRAILS_CALLER (UINT32_MAX - 1)
#define NO_SHARE UINT32_MAX

enum request_kind {
	REQUEST_TRANSLATE,
	REQUEST_ROUTES,
	REQUEST_THREAD_SHARE, /* for a new thread; `share` is one to use again, or NO_SHARE */
	REQUEST_FORK_SHARE,
	REQUEST_DROP_SHARE, /* of a fork that has failed */
	REQUEST_HELLO,      /* from a new process */
	REQUEST_IDS,        /* from a new thread in another pid namespace */
	REQUEST_DRAIN,      /* the ring is full; `size` is the one that it has from now on */
	REQUEST_NAMES,      /* the thread is about to end, or with `ends_all` its whole process */
	REQUEST_CLIENT,
	REQUEST_HOOK,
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

struct translation_request {
	uint64_t pc;
	uint32_t mapping;            /* 0 if it is not known */
	bool needs_routines;         /* since the cache is empty */
	struct fragment_facts known; /* an earlier translation */
};

enum translation_outcome {
	TRANSLATION_MADE,
	TRANSLATION_UNCHANGED, /* the known one is still right */
	TRANSLATION_NO_CODE,   /* nothing executable is at that address */
};

enum {
	TRANSLATION_SIZE = MAX_PARCEL_SIZE + PAGE_BYTES
};

/*
 * Its parcels are any routines, the fragment that was asked for, and some that are likely to be
 * needed soon. Or else they are routes.
 */
struct translation {
	enum translation_outcome outcome;
	struct code_mapping mapping;
	uint32_t size;
	_Alignas(struct parcel) uint8_t parcels[TRANSLATION_SIZE];
};

/* NULL stands for before the first, and for after the last. */
static inline struct parcel *translation_next(struct translation *translation,
					      struct parcel *parcel)
{
	uint8_t *next = parcel ? (uint8_t *)parcel + parcel_size(parcel) : translation->parcels;

	return next < translation->parcels + translation->size ? (struct parcel *)(void *)next
							       : NULL;
}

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
	bool is_foreign, is_lodger, ends_all;
	bool keeps_stack;           /* the new thread runs on its parent's, as after vfork */
	uint64_t client_request[2]; /* its code, and its first argument */
	uint32_t hook;
	uint64_t registers[REGISTER_COUNT]; /* at that hook */
	uint64_t thread;
	uint64_t size;
	uint64_t nonce; /* the supervisor reads it back, to check the process's identity */
	struct translation_request request;
	struct translation translation;
};

/* What an entry of a trail says. Each comment gives its value, and then its detail. */
enum trail_kind {
	/*
	 * The fragment that is entered; ESP if a call, a return or an indirect jump led there, and
	 * otherwise the way of the exit that did.
	 */
	TRAIL_FRAGMENT,
	TRAIL_SYSCALL, /* none; its number. The fragment has reached the call that it ends with */
	TRAIL_END,     /* that call does not return to the next instruction */
	TRAIL_BEGIN,   /* none; ESP. No branch leads to the next fragment */
	TRAIL_STOP,   /* the offset up to which a fragment has run; its id, or 0 for the last of the
			 leg */
	TRAIL_RESUME, /* a fragment; the offset at which it had stopped, and goes on */
	TRAIL_SIGNAL, /* none; the interrupted ESP. A handler begins next */
	TRAIL_SIGNAL_RETURN, /* none; the ESP that is restored */
	/* The share of the thread that changed its stack before; the number of this change. */
	TRAIL_TURN,
	TRAIL_OLD_STACK, /* none; ESP */
	TRAIL_NEW_STACK, /* bits of R14, where Go has the goroutine; ESP */
	TRAIL_TIME,      /* the high and low bits of the next sample's */
	TRAIL_SAMPLE,    /* 1 if entries were left out before it; its period. Its stack follows */

	/* Probes make these. */
	TRAIL_RESULT, /* none; EAX, after a system call */
	TRAIL_STRING, /* STRING_*; ECX, before or after a repeated string instruction */
	TRAIL_ACCESS, /* see accesses.h */
};

enum {
	STRING_ELEMENT_BITS = 3, /* the logarithm of an element's bytes */
	STRING_COMPARES = 1 << 2,
	STRING_HAS_ENDED = 1 << 3,
	STRING_INSTRUCTION_SHIFT = 4, /* of its number in the fragment */
};

/* The first that is 0 is the next. Translated code may write its detail well before the rest. */
struct trail_entry {
	uint32_t what; /* the kind, and below it the value */
	uint32_t detail;
};

enum {
	TRAIL_KIND_SHIFT = 28,
	TRAIL_VALUE_MASK = (1 << TRAIL_KIND_SHIFT) - 1,

	/* A fragment with no probe does not check the limit if it only goes forward in its page. */
	TRAIL_LIMIT = 1 << 12,
	TRAIL_ENTRIES = TRAIL_LIMIT + PAGE_BYTES + (1 << 8),

	/* In bytes. Only a busy thread gets the large ring. */
	SMALL_RING = 1 << 17,
	LARGE_RING = 1 << 21,
	IS_CLEARING = 1,
	IS_PEEKED = 2,
	HEAD_FLAGS = IS_CLEARING | IS_PEEKED,
};

/*
 * Translated code writes to `trail`, which stays in the thread's own cache. The runtime copies that
 * to the ring, and clears it. Unless stacks are sampled, what `trail` holds follows on from `head`.
 */
struct share {
	/*
	 * Bytes put into the ring. It has IS_CLEARING while `trail` still holds the last of them,
	 * and IS_PEEKED once the supervisor has taken entries from `trail`, so that none of those
	 * may be left out.
	 */
	atomic_uint head;
	int32_t pid, tid;       /* of its thread, once that has started */
	bool has_succeeded;     /* this thread ended its process by an exec, or with status 0 */
	atomic_bool has_routes; /* the supervisor has some for this thread to ask for */
	_Alignas(CACHE_LINE) atomic_uint tail; /* bytes that have been followed */
	_Alignas(CACHE_LINE) struct mailbox mailbox;
	_Alignas(CACHE_LINE) struct trail_entry trail[TRAIL_ENTRIES];
	_Alignas(PAGE_BYTES) uint8_t ring[LARGE_RING];
};

#define THREAD_AREA_SIZE (THREAD_STACK_SIZE + THREAD_SIZE + sizeof(struct share))

/* The address of a thread's struct, by the number of its area. */
static inline uint64_t thread_address(uint64_t annex, uint32_t area)
{
	return annex - (area + 1) * THREAD_AREA_SIZE + THREAD_STACK_SIZE;
}

static inline uint64_t share_offset(uint32_t number)
{
	return PAGE_BYTES + number * sizeof(struct share);
}

/* Translated code hashes a target with these too. */
#define TARGET_MULTIPLIER UINT32_C(0x9e3779b1)
#define TARGET_SHIFT 6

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
