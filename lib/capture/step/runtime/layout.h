/* SPDX-License-Identifier: MIT */
/*
 * The private memory of a recorded process. docs/engine.md has the whole picture.
 *
 * Each process has one annex: the runtime's image, its tables, and the code cache. A fork copies
 * it with the rest of the process. Each thread has an area: a stack, a struct thread, to which its
 * GS register points, and a share, which is memory that the supervisor sees too. The areas lie
 * below the annex. Of both, only the spans that are in use are mapped.
 */
#ifndef CAPTURE_STEP_RUNTIME_LAYOUT_H
#define CAPTURE_STEP_RUNTIME_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "capture/step/runtime/offsets.h"
#include "model/span.h"

/* In the order of their encodings in instructions. */
enum x86_register {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	R8,
	R9,
	R10,
	R11,
	R14 = 14,
	REGISTER_COUNT = 16
};

enum engine_mode {
	ENGINE_SAMPLE,
	ENGINE_COUNT,
	ENGINE_ORDER,
};

enum exit_kind {
	EXIT_DIRECT,   /* on to `target`, by a taken branch or past the fragment's end */
	EXIT_INDIRECT, /* a taken branch to the address in RDX; the frame is spilled */
	EXIT_FULL,     /* the trail has reached its limit */
	EXIT_SWITCH,   /* RSP has moved far, perhaps to another stack */
	EXIT_RESTART,  /* no branch: the kernel has aborted a restartable sequence */
	EXIT_GATE,     /* its fragment is out of date. It is the first exit of that */
	EXIT_CHANGED,  /* its fragment has found its own code changed */
	EXIT_SYSCALL,
	EXIT_CPUID,
	EXIT_CLIENT_REQUEST,
	EXIT_HOOK,   /* the supervisor is to see the registers */
	EXIT_REFUSE, /* the instruction at `target` cannot be run from the cache */
};

/* An exit's code stores its number, and jumps. */
enum {
	EXIT_NUMBER_AT = 8,
	EXIT_DISTANCE_AT = 13,
	EXIT_CODE_SIZE = 17,
};

/* In place of the offset of a landing's exit, which follows whichever code has returned. */
enum {
	WHOLE_LEG = UINT16_MAX
};

/* A way from a fragment into the runtime. Until a branch is linked, it leads to `code`. */
struct exit {
	uint8_t code[EXIT_CODE_SIZE];
	uint8_t kind;
	uint8_t reason; /* the enum loss of an EXIT_REFUSE, or the enum hook of an EXIT_HOOK */

	uint32_t offset; /* in the fragment, of the end of the instruction that it follows */
	union {
		uint32_t link;      /* for EXIT_DIRECT: the place of its jump's distance */
		int32_t rsp_change; /* for EXIT_INDIRECT: what the branch adds to RSP */
		uint32_t back; /* the place at which to go on; or at which to retry a system call */
	};
	uint32_t fragment;
	uint64_t target; /* for EXIT_INDIRECT and EXIT_SYSCALL, the instruction's own address */
};

enum mark_kind {
	MARK_COPIED,   /* the program's own instructions, byte for byte */
	MARK_BEFORE,   /* the translation of one instruction, which has had no effect yet */
	MARK_ENTERING, /* the fragment is not on the trail yet */
	MARK_TAKEN,    /* a direct branch has been taken */
	MARK_SEEKING,  /* the indirect one of the thread's `exit` has been, to the address in RDX */
	MARK_RETURNING, /* the same, to the thread's `target` */
	MARK_RESUMING,  /* as MARK_ENTERING, for the fragment at the thread's `resume` */
};

/*
 * A mark says how to recover the program's own state at any instruction of the cache, from its
 * place up to the next mark.
 */
struct mark {
	uint16_t place;   /* in its parcel, as is the next */
	uint16_t restart; /* where to resume with the recovered state */
	uint16_t offset;  /* of the program's instruction, from the fragment's first */
	uint16_t spills;  /* a bit for each register whose value is in struct thread */
	uint8_t owner;    /* a fragment of the parcel; for MARK_TAKEN, an exit */
	uint8_t kind : 4;
	bool has_flags_in_ax : 1;
	bool has_pushed : 1;      /* the stack has an extra word, which is not the program's */
	bool has_spoilt_slot : 1; /* the word below the program's RSP should be the target */
};

/* A mark, with the places and the numbers of the whole cache. A place is an offset in the annex. */
struct placed_mark {
	struct mark mark;
	uint32_t place, restart, owner;
};

/* A landing stores the halves of its return address. These are the offsets of those constants. */
enum {
	LANDING_LOW_HALF = 4,
	LANDING_HIGH_HALF = 12,
};

enum {
	KEPT_INTERRUPTIONS = 16,
	SIGNAL_COUNT = 64,
	FIRST_QUEUED_SIGNAL = 32,
	MAX_CPUID_LEAVES = 32,
	LANDING_COUNT = 1 << 11,
	SYSCALL_SIZE = 2,
	CACHE_LINE = 64,
};

/* Where a signal interrupted a thread. */
struct interruption {
	uint64_t frame, pc;
	uint32_t fragment, restart; /* 0 if it was between fragments */
	uint32_t detail;            /* what the next entry of the trail had already */
};

/* As the kernel takes it, which is not the C library's struct sigaction. */
struct action {
	uint64_t handler, flags, restorer, mask;
};

/* The program's own signal handlers. The kernel knows only the runtime's. */
struct handlers {
	uint64_t addresses[SIGNAL_COUNT + 1];
	uint64_t flags[SIGNAL_COUNT + 1];
	struct action defaults[FIRST_QUEUED_SIGNAL]; /* those that the runtime stands in for */
	uint64_t kept; /* the signals that still come to the runtime after the process has left */
};

/* The mappings that the runtime makes for itself. */
enum thread_span {
	SPAN_PRIVATE, /* the stack, and the struct thread */
	SPAN_SHARE,   /* from its start to the end of the ring in use */
	THREAD_SPANS
};

enum process_span {
	SPAN_IMAGE, /* with the struct process */
	SPAN_CONTROL,
	SPAN_TABLES,
	SPAN_BUCKETS,
	SPAN_TARGETS,
	SPAN_MARKS,
	SPAN_EXITS,
	SPAN_CODE,
	PROCESS_SPANS
};

/* Where a thread is. Another thread changes it from parked to gone, in one step. */
union presence {
	struct {
		bool is_parked; /* in a system call of the program's */
		bool is_gone;   /* back in the program's own code, for good */
	};
	uint16_t both;
};

/* It counts entries of the trail. */
struct sampler {
	uint32_t until_due, to_keep;
	uint32_t after_due; /* the rest of the period that has the next sample */
	uint64_t weight, period, random;
	uint64_t samples, entries, cpu_time; /* since the period was last adjusted */
};

struct thread {
	uint64_t registers[REGISTER_COUNT]; /* the program's; translated code spills to these too */
	uint64_t flags;
	uint64_t resume;           /* where the thread continues after the runtime */
	uint64_t resumed_r11;      /* and with what in R11: the program's value, or `trail` */
	struct trail_entry *trail; /* the next entry, while R11 does not point to it */
	uint64_t target;           /* of an indirect branch */
	struct thread *self;
	uint64_t held; /* signals that the runtime has blocked, until it is left */
	uint64_t releasing;
	uint64_t signal_stack, signal_stack_size;
	uint32_t arithmetic_flags; /* as LAHF and SETO leave them in AX */
	uint32_t exit;

	/* What follows the present system call: in the program, and in the cache. */
	uint64_t syscall_next, syscall_return;
	/* Where the kernel looks for its restartable sequence; or `no_sequence`. */
	uint64_t *sequence_field;
	struct put_off *put_off; /* the signal to deliver next, or NULL */
	union presence presence;
	bool is_going; /* it is gone once it has made the runtime's last system call */
	/* By the low byte of a system call's number: whether the runtime must see the call. */
	uint8_t syscall_filter[256];

	struct trail_entry *trail_limit;
	uint64_t old_rsp; /* before an instruction that may change the stack */

	/*
	 * A register that is spilled in a restartable sequence, which the kernel may abort at that
	 * moment. `sequence_register` is RAX if there is none.
	 */
	uint64_t sequence_spill;
	uint32_t sequence_register;

	uint64_t no_sequence;
	struct span spans[THREAD_SPANS];
	int32_t pid, tid; /* as the supervisor sees them */
	uint32_t share;
	uint32_t ring_size, drain_count;
	bool is_foreign; /* it is in another pid namespace than the supervisor */
	bool is_lodger;  /* it is a process of its own in this memory, as the child of a vfork is */
	bool is_vfork_child; /* so its parent reclaims the area */
	uint32_t is_in_use;
	struct thread *next;
	struct handlers *handlers, own_handlers;
	struct sampler sampler;
	uint64_t seed; /* of its fixed random bytes */
	/*
	 * The mark at which the signal being delivered struck; its place is 0 if
	 * outside the cache.
	 */
	struct placed_mark interrupted;
	uint64_t interrupted_target;
	struct interruption interruptions[KEPT_INTERRUPTIONS];
	uint32_t interruption_count, spins;
	uint32_t last_entry; /* that it was sent to. That needs no search for its mark */

	uint8_t lane_indices[64], lane_mask[32]; /* of a gather, while its probe runs */

	/* By the low bits of a return address: the landing of the latest such call. */
	uint64_t landings[LANDING_COUNT];
};

struct cpuid_leaf {
	uint32_t leaf, subleaf;
	bool has_subleaves;
	uint32_t registers[4]; /* EAX, ECX, EDX and EBX */
};

/* Tells this layout from that of any other release. Change it with the layout. */
#define RUNTIME_NAME "pebt-runtime-5"

/* What the supervisor writes into a new annex. */
struct settings {
	char name[sizeof(RUNTIME_NAME)];
	enum engine_mode mode;
	uint32_t depth;
	uint64_t period;    /* in taken branches; 0 to aim for the frequency */
	uint64_t frequency; /* in samples a second of a thread's CPU time */
	bool follows_calls; /* so the supervisor needs the whole trail, with each change of stack */
	bool answers_client_requests, fixes_seeds;
	uint32_t cache_sets; /* those of the first modelled cache; 0 without --model */
	int32_t supervisor;
	uint64_t earlier_annex; /* left by an earlier recording of this process; or 0 */
	uint32_t cpuid_leaf_count;
	struct cpuid_leaf cpuid_leaves[MAX_CPUID_LEAVES];
};

/* Whether the supervisor needs each instruction's kind of work and its operands. */
static inline bool settings_need_work(const struct settings *settings)
{
	return settings->mode != ENGINE_SAMPLE || settings->cache_sets;
}

/* A slot of the hash table in which translated code looks up the target of an indirect branch. */
struct target_slot {
	uint64_t pc; /* 0 if the slot is free */
	uint64_t code;
};

struct process {
	uint32_t is_leaving; /* its threads are going back to the program's own code */
	uint32_t extent;     /* how much of the annex may have code of the runtime's */
	struct handlers handlers;
	/* Translated code reads these, so they lie far from the lock. */
	struct target_slot *targets;
	uint32_t target_mask; /* of a slot's offset in bytes */
	struct settings settings;
	uint32_t lock;
	bool has_begun;
	bool has_last_thread; /* one thread is waiting for the others to leave */
	struct thread *threads;
	uint32_t thread_count; /* of those that run, without lodgers */
	uint32_t area_count;
	struct span spans[PROCESS_SPANS];
	uint64_t unforked_start, unforked_end; /* all that a fork does not copy lies between */
	uint32_t target_count;
	uint32_t switch_count, last_switcher; /* changes of stack, and the share of the latest */
};

enum {
	PAGE_BYTES = 1 << 12,
	THREAD_STACK_SIZE = 1 << 18, /* many signals may be pending at once, each with its frame */
	THREAD_SIZE = 5 << 12,

	/* The other parts of an annex. */
	TABLES_PLACE = 0x200000,
	BUCKETS_PLACE = 0x5800000,
	TARGETS_PLACE = 0x6000000,
	MARKS_PLACE = 0xf000000,
	EXITS_PLACE = 0x1c000000,
	CODE_PLACE = 0x24000000, /* it starts with the routines that all fragments share */
	MAX_EXITS = (CODE_PLACE - EXITS_PLACE) / sizeof(struct exit),
};

static inline uint32_t exit_place(uint32_t number)
{
	return EXITS_PLACE + number * (uint32_t)sizeof(struct exit);
}

_Static_assert(sizeof(struct thread) <= THREAD_SIZE, "it must fit");
_Static_assert(offsetof(struct thread, landings) <= PAGE_BYTES, "only that page is kept");
_Static_assert(sizeof(struct process) <= CONTROL_PLACE - PROCESS_PLACE, "it must fit");

#endif
