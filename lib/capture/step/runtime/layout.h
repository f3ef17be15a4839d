/* SPDX-License-Identifier: MIT */
/*
 * The private memory of a recorded process. docs/engine.md has the whole picture.
 *
 * Each process has one region: the runtime's image, its tables, and the code cache. A fork copies
 * it with the rest of the process. Each thread has an area: a stack, a struct thread, to which its
 * GS register points, and a share, which is memory that the supervisor sees too.
 */
#ifndef CAPTURE_STEP_RUNTIME_LAYOUT_H
#define CAPTURE_STEP_RUNTIME_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "capture/step/runtime/offsets.h"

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
	REGISTER_COUNT = 16
};

enum engine_mode {
	ENGINE_SAMPLE,
	ENGINE_COUNT,
	ENGINE_ORDER,
};

/*
 * A lineage says which of several translations of an address is meant. From FIRST_POINT up, it is
 * the point at which a fragment was cut, and means the fragment that continues that range.
 */
enum {
	LINEAGE_RECORDED = 0,
	LINEAGE_UNRECORDED = 1, /* outside the function of --within */
	FIRST_POINT = 2,
};

enum exit_kind {
	EXIT_DIRECT,   /* a taken branch to `target` */
	EXIT_INDIRECT, /* a taken branch to the address in RDX; the program's RDX is spilled */
	EXIT_LANDING,  /* a counted return to `target`; registers are spilled */
	EXIT_CONTINUE, /* no branch: the range goes on at `target` */
	EXIT_RESTART,  /* no branch: the kernel has aborted a restartable sequence */
	EXIT_GATE,     /* its fragment is out of date */
	EXIT_CHANGED,  /* its fragment has found its own code changed; registers are spilled */
	EXIT_SYSCALL,
	EXIT_CPUID,
	EXIT_WITHIN, /* the function of --within is entered */
	EXIT_REFUSE, /* the instruction at `target` cannot be run from the cache */
};

/* A way from a fragment into the runtime. Until a branch is linked, it leads to `code`. */
struct exit {
	uint8_t code[20];
	uint8_t kind;
	uint8_t cell; /* its index in the thread's `cells` */
	uint8_t loss; /* the enum loss, for EXIT_REFUSE */
	uint8_t is_linked;
	/* The supervisor's number for the branch; for EXIT_CONTINUE, the lineage to continue in. */
	uint32_t point;
	/* Its counter, once linked; for a system call, the place from which to retry the call. */
	uint32_t counter;
	/* The place of its jump's distance, or of the instruction that it precedes. */
	uint32_t link;
	uint32_t fragment;
	uint64_t target;
};

enum mark_kind {
	MARK_COPIED,  /* the program's own instructions, byte for byte */
	MARK_BEFORE,  /* the translation of one instruction, which has had no effect yet */
	MARK_ARRIVED, /* as MARK_BEFORE, for a system call whose arrival is counted */
	MARK_TAKEN,   /* a branch has been taken, and is not counted yet */
	MARK_COUNTED,
};

/*
 * A mark says how to recover the program's own state at any instruction of the cache, from its
 * place up to the next mark.
 */
struct mark {
	uint32_t place;   /* like all places, an offset in the region */
	uint32_t restart; /* the place at which to resume with the recovered state */
	uint32_t owner;   /* a fragment; from MARK_TAKEN on, an exit */
	uint16_t offset;  /* of the program's instruction, from the fragment's first */
	uint16_t spills;  /* a bit for each register whose value is in struct thread */
	uint8_t kind;
	bool has_flags_in_ax : 1;
	bool has_pushed : 1; /* the stack has an extra word, which is not the program's */
	/*
	 * The word below the program's RSP is overwritten; it should be the target, which is in
	 * RDX.
	 */
	bool has_spoilt_slot : 1;
};

enum {
	CELL_COUNT = 16,
	KEPT_INTERRUPTIONS = 16,
	SIGNAL_COUNT = 64,
	MAX_CPUID_LEAVES = 32,
	LANDING_COUNT = 1 << 11,
	SYSCALL_SIZE = 2,
};

/* Where a signal interrupted a thread. */
struct interruption {
	uint64_t frame, pc, within_rsp;
	uint32_t fragment, restart; /* 0 if it was between fragments */
	bool is_unrecorded, has_begun_range;
};

/* The program's own signal handlers. The kernel knows only the runtime's. */
struct handlers {
	uint64_t addresses[SIGNAL_COUNT + 1];
	bool want_info[SIGNAL_COUNT + 1];
};

struct sampler {
	uint32_t armed[CELL_COUNT];  /* what each countdown started from */
	uint32_t paused[CELL_COUNT]; /* the countdowns, while a stack is taken */
	uint32_t left;               /* the branches still to log for that stack */
	uint64_t weight, period, random;
	uint64_t samples, branches, cpu_time; /* since the period was last adjusted */
};

struct thread {
	uint64_t registers[REGISTER_COUNT]; /* the program's; translated code spills to these too */
	uint64_t flags;
	uint64_t resume; /* where the thread continues after the runtime */
	uint64_t target; /* of an indirect branch */
	struct thread *self;
	uint64_t held; /* signals that the runtime has blocked, until it is left */
	uint64_t releasing;
	uint64_t signal_stack, signal_stack_size;
	uint32_t arithmetic_flags; /* as LAHF and SETO leave them in AX */
	uint32_t exit;

	/* A branch that leaves RSP above this has left the --within function. */
	uint64_t within_rsp;

	/*
	 * A register that is spilled in a restartable sequence, which the kernel may abort at that
	 * moment. `sequence_register` is RAX if there is none.
	 */
	uint64_t sequence_spill;
	uint32_t sequence_register;

	uint32_t pair_mask;
	/* Countdowns to the next sample. A single one would be a bottleneck. */
	uint32_t cells[CELL_COUNT];
	/* By the low byte of a system call's number: whether the runtime must see the call. */
	uint8_t syscall_filter[256];

	uint32_t share;
	uint32_t pair_count, pair_generation;
	bool has_share, is_unrecorded, has_left;
	bool has_put_off;    /* a signal was deferred, and may still be pending */
	bool is_vfork_child; /* so its parent reclaims the area */
	uint32_t is_in_use;
	struct thread *next;
	struct handlers *handlers, own_handlers;
	struct sampler sampler;
	/*
	 * The mark at which the signal being delivered struck; its place is 0 if
	 * outside the cache.
	 */
	struct mark interrupted;
	uint64_t interrupted_target;
	struct interruption interruptions[KEPT_INTERRUPTIONS];
	uint32_t interruption_count, spins;

	/* By lineage and the low bits of a return address: the landing of the latest such call. */
	uint64_t landings[FIRST_POINT][LANDING_COUNT];
};

struct cpuid_leaf {
	uint32_t leaf, subleaf;
	bool has_subleaves;
	uint32_t registers[4]; /* EAX, ECX, EDX and EBX */
};

/* Tells this layout from that of any other release. Change it with the layout. */
#define RUNTIME_NAME "pebt-runtime-1"

/* What the supervisor writes into a new region. */
struct settings {
	char name[sizeof(RUNTIME_NAME)];
	enum engine_mode mode;
	uint32_t depth;
	uint64_t period;    /* in taken branches; 0 to aim for the frequency */
	uint64_t frequency; /* in samples a second of a thread's CPU time */
	bool has_within;
	int32_t supervisor;
	uint32_t thread_count;
	struct control *control;
	uint64_t earlier_region; /* left by an earlier recording of this process; or 0 */
	uint32_t cpuid_leaf_count;
	struct cpuid_leaf cpuid_leaves[MAX_CPUID_LEAVES];
};

struct process {
	uint32_t is_leaving; /* its threads are going back to the program's own code */
	struct handlers handlers;
	struct settings settings;
	uint32_t lock;
	bool has_begun;
	uint32_t threads_in_cache;
	struct thread *threads;
	uint32_t pair_generation; /* rises when different code appears at a translated address */
};

enum {
	THREAD_STACK_SIZE = 1 << 18, /* many signals may be pending at once, each with its frame */
	THREAD_SIZE = 9 << 12,

	/* The parts of a region. */
	PROCESS_PLACE = IMAGE_SIZE,
	TABLES_PLACE = PROCESS_PLACE + (1 << 12),
	EXITS_PLACE = 0x10000000,
	CODE_PLACE = 0x18000000,
	MAX_EXITS = (CODE_PLACE - EXITS_PLACE) / sizeof(struct exit),
};

static inline uint32_t exit_place(uint32_t number)
{
	return EXITS_PLACE + number * (uint32_t)sizeof(struct exit);
}

_Static_assert(sizeof(struct thread) <= THREAD_SIZE, "it must fit");
_Static_assert(sizeof(struct process) <= TABLES_PLACE - PROCESS_PLACE, "it must fit");

#endif
