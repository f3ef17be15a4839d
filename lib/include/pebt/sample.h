/* SPDX-License-Identifier: MIT */
/* The records of a trace: samples, and the side-band that describes their processes. */
#ifndef INCLUDE_PEBT_SAMPLE_H
#define INCLUDE_PEBT_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

/** Bits of pebt_mapping.flags. */
enum {
	PEBT_MAPPING_KERNEL = 1 << 0,
	PEBT_MAPPING_ANONYMOUS = 1 << 1,  /* no file behind it: offsets are run-time addresses */
	PEBT_MAPPING_ATTRIBUTED = 1 << 2, /* anonymous huge pages taken to hold the object's text */
};

/** Part of an object in memory. An address lies at `address - start + offset` in the object. */
struct pebt_mapping {
	uint64_t start, length, offset;
	uint32_t object; /* see pebt_reader_object() and pebt_writer_add_object() */
	uint32_t flags;
};

/** The layout of pebt_branch.flags, which is perf's. All 64 bits are kept. */
#define PEBT_BRANCH_MISPREDICTED UINT64_C(1)
#define PEBT_BRANCH_PREDICTED UINT64_C(2) /* with neither bit, prediction is unknown */
#define PEBT_BRANCH_IN_TRANSACTION UINT64_C(4)
#define PEBT_BRANCH_ABORT UINT64_C(8)
#define PEBT_BRANCH_CYCLES_SHIFT 4
#define PEBT_BRANCH_TYPE_SHIFT 20
#define PEBT_BRANCH_CYCLES(flags) ((unsigned)((flags) >> PEBT_BRANCH_CYCLES_SHIFT & 0xffff))
#define PEBT_BRANCH_TYPE(flags) ((unsigned)((flags) >> PEBT_BRANCH_TYPE_SHIFT & 0xf))

/** Addresses are run-time addresses. A NULL mapping means that none held the address. */
struct pebt_branch {
	uint64_t from, to, flags;
	const struct pebt_mapping *from_mapping, *to_mapping;
};

/** A call-chain entry. perf's context markers are kept, as addresses with no mapping. */
struct pebt_frame {
	uint64_t address;
	const struct pebt_mapping *mapping;
};

/** The address of a last entry, which says that the chain had more callers. Since 0.2. */
#define PEBT_CHAIN_CUT ((uint64_t)-4095)

/** The address of an entry that stands for any callers that a guess skipped. Since 0.2. */
#define PEBT_CHAIN_GUESS ((uint64_t)-4100)

/** The address of an entry that stands for the calls that a recursion repeats. Since 0.3. */
#define PEBT_CHAIN_FOLD ((uint64_t)-4102)

/**
 * The address of a first entry that stands for light callees, with all that they call. Since 0.3.
 */
#define PEBT_CHAIN_MERGED ((uint64_t)-4104)

/** A counter read together with a sample. */
struct pebt_counter {
	uint64_t event; /* index into the recording's events */
	uint64_t id;    /* which instance of the event: there is one for each CPU or thread */
	uint64_t value; /* the instance's running total */
	uint64_t lost;
};

/** Registers in perf's numbering. On x86, bits 32 to 63 of the mask are XMM0 to XMM15. */
struct pebt_registers {
	uint64_t abi; /* 1 for 32-bit code, 2 for 64-bit */
	uint64_t mask;
	const uint64_t *values; /* one for each bit of the mask, lowest first */
};

enum pebt_privilege {
	PEBT_PRIVILEGE_UNKNOWN = 0,
	PEBT_PRIVILEGE_KERNEL = 1,
	PEBT_PRIVILEGE_USER = 2,
	PEBT_PRIVILEGE_HYPERVISOR = 3,
	PEBT_PRIVILEGE_GUEST_KERNEL = 4,
	PEBT_PRIVILEGE_GUEST_USER = 5,
};

/** Bits of pebt_sample.has and pebt_sideband.has: which fields are known. The rest read as 0. */
enum {
	PEBT_HAS_TIME = 1 << 0,
	PEBT_HAS_CPU = 1 << 1,
	PEBT_HAS_THREAD = 1 << 2, /* pid and tid */
	PEBT_HAS_EVENT = 1 << 3,  /* side-band only: a sample always has one */
	PEBT_HAS_IP = 1 << 4,
	PEBT_HAS_PERIOD = 1 << 5,
	PEBT_HAS_HW_INDEX = 1 << 6,
	PEBT_HAS_DATA_ADDRESS = 1 << 7,
	PEBT_HAS_PHYSICAL_ADDRESS = 1 << 8,
	PEBT_HAS_DATA_SOURCE = 1 << 9,
	PEBT_HAS_RAW_DATA_SOURCE = 1 << 10,
	PEBT_HAS_LATENCY = 1 << 11,
	PEBT_HAS_INSTRUCTION_LATENCY = 1 << 12,
	PEBT_HAS_RETIRE_LATENCY = 1 << 13,
	PEBT_HAS_TRANSACTION = 1 << 14,
	PEBT_HAS_COUNTER_MASK = 1 << 15,
	PEBT_HAS_TSC = 1 << 16,
	PEBT_HAS_REPEAT = 1 << 17,
	PEBT_HAS_DATA_PAGE_SIZE = 1 << 18,
	PEBT_HAS_CODE_PAGE_SIZE = 1 << 19,
	PEBT_HAS_CGROUP = 1 << 20,
	PEBT_HAS_TIME_ENABLED = 1 << 21,
	PEBT_HAS_TIME_RUNNING = 1 << 22,
	PEBT_HAS_REGION = 1 << 23,
	PEBT_HAS_CALLS = 1 << 24,
};

/** The most branches, frames or counters in one sample. */
#define PEBT_MAX_LIST 8192

/** May grow at its end: zero it and set `size` to its sizeof before passing it in. */
struct pebt_sample {
	size_t size;
	uint32_t recording; /* see pebt_reader_recording() and pebt_writer_set_recording() */
	uint32_t event;     /* index into the recording's events */
	uint32_t has;       /* PEBT_HAS_* */
	uint32_t cpu;
	int32_t pid, tid;
	uint32_t privilege; /* enum pebt_privilege */
	uint32_t exact;     /* 1 if the IP is the very instruction that caused the event */
	const char *comm;   /* the thread's name at that moment, or NULL */

	uint64_t time; /* ns */
	uint64_t ip;
	const struct pebt_mapping *ip_mapping;
	uint64_t period;

	const struct pebt_branch *branches; /* newest first */
	const struct pebt_frame *frames;    /* innermost first */
	const struct pebt_counter *counters;
	uint32_t branch_count, frame_count, counter_count;
	struct pebt_registers registers;      /* at the event */
	struct pebt_registers user_registers; /* at the last entry to the kernel */

	uint64_t hw_index; /* the LBR's top of stack */
	uint64_t data_address;
	const struct pebt_mapping *data_mapping;
	uint64_t physical_address;
	uint64_t data_source;                                  /* perf_mem_data_src */
	uint64_t raw_data_source;                              /* as the PEBS record had it */
	uint64_t latency, instruction_latency, retire_latency; /* cycles */
	uint64_t transaction;                                  /* perf's TSX word */
	uint64_t counter_mask;                                 /* as the PEBS record had it */
	uint64_t tsc;
	uint64_t repeat; /* how many identical samples this one stands for */
	uint64_t data_page_size, code_page_size;
	uint64_t cgroup;
	uint64_t time_enabled, time_running; /* of the counters */

	/* Since 0.3. */
	uint64_t region; /* the index of one of the recording's regions, plus 1 */
	uint64_t calls;  /* how often its calling context was called; see PEBT_BY_CONTEXT */
};

/** The kinds of side-band, each with the fields that it uses. Skip kinds that you do not know. */
enum pebt_sideband_type {
	PEBT_MAP = 1,            /* start, length, offset, object, protection to generation */
	PEBT_NAME = 2,           /* name */
	PEBT_EXEC = 3,           /* name */
	PEBT_FORK = 4,           /* parent_pid, parent_tid */
	PEBT_EXIT = 5,           /* parent_pid, parent_tid */
	PEBT_LOST = 6,           /* count: records that did not fit in a buffer */
	PEBT_LOST_SAMPLES = 7,   /* count: samples that the hardware could not deliver */
	PEBT_THROTTLE = 8,       /* the kernel paused the event */
	PEBT_UNTHROTTLE = 9,     /* and resumed it */
	PEBT_TOTAL = 10,         /* count, time_enabled, time_running: a counter's total */
	PEBT_SWITCH_IN = 11,     /* parent_pid, parent_tid: the thread before, or -1 */
	PEBT_SWITCH_OUT = 12,    /* parent_pid, parent_tid: the thread after, or -1 */
	PEBT_KERNEL_SYMBOL = 13, /* start, length, name: code that the kernel generated */
	PEBT_GAP = 14, /* a selection left out samples of this thread's branch-by-branch event */
};

/** Bits of pebt_sideband.flags. */
enum {
	PEBT_SIDEBAND_KERNEL = 1 << 0,    /* a mapping in the kernel */
	PEBT_SIDEBAND_GUEST = 1 << 1,     /* about a virtual machine's guest */
	PEBT_SIDEBAND_EXISTING = 1 << 2,  /* a fork from before the recording began */
	PEBT_SIDEBAND_PREEMPTED = 1 << 3, /* switched out while it could still run */
	PEBT_SIDEBAND_REMOVED = 1 << 4,   /* the kernel symbol is gone */
};

/** May grow at its end: zero it and set `size` to its sizeof before passing it in. */
struct pebt_sideband {
	size_t size;
	uint32_t recording;
	uint32_t type; /* enum pebt_sideband_type */
	uint32_t has;  /* PEBT_HAS_TIME, _CPU, _THREAD and _EVENT */
	uint32_t flags;
	uint32_t event;
	uint32_t cpu;
	int32_t pid, tid;
	int32_t parent_pid, parent_tid;
	uint64_t time;
	const char *name;
	uint64_t start, length, offset;
	uint32_t object;
	uint32_t protection, map_flags; /* as mmap(2) takes them on Linux */
	uint32_t device_major, device_minor;
	uint64_t inode, generation;
	uint64_t count, time_enabled, time_running;
};

#endif
