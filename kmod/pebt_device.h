/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The interface of /dev/pebt. docs/module.md describes it.
 *
 * A struct with a `size` may grow at its end, and the caller sets that before every request. Of one
 * that it takes, the module reads missing members as zero, and refuses members that it does not
 * know, unless they are zero, with E2BIG. Of one that it fills in, it writes what both know, and
 * sets `size` to that. Reserved members read as zero.
 */
#ifndef PEBT_DEVICE_H
#define PEBT_DEVICE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PEBT_DEVICE_PATH "/dev/pebt"
#define PEBT_DEVICE_VERSION 1

/* Their numbers hold no size, so that they stay the same when a struct grows. */
#define PEBT_DEVICE_QUERY _IO(0xeb, 1)     /* fills in a struct pebt_device_info */
#define PEBT_DEVICE_CONFIGURE _IO(0xeb, 2) /* takes a struct pebt_device_config, once */
#define PEBT_DEVICE_GET_ATTR _IO(0xeb, 3)  /* fills in a struct perf_event_attr */
#define PEBT_DEVICE_START _IO(0xeb, 4)
#define PEBT_DEVICE_STOP _IO(0xeb, 5)
#define PEBT_DEVICE_GET_TOTALS _IO(0xeb, 6) /* fills in a struct pebt_device_totals */

/* Bits of pebt_device_core.has. */
#define PEBT_CORE_HAS_CAPABILITIES (1 << 0)
#define PEBT_CORE_HAS_PEBS (1 << 1)
#define PEBT_CORE_HAS_LBR (1 << 2)

#define PEBT_CORE_ARCHITECTURAL 0x100 /* a PEBS or LBR format */
#define PEBT_DEVICE_MAX_CORE_TYPES 4

struct pebt_device_core {
	__u32 type; /* on a hybrid CPU, 0x20 for Atom and 0x40 for Core; else 0 */
	__u32 cpus; /* that are online */
	__u32 has;
	__u32 pmu_version; /* 0 if there is no Intel PMU */
	__u32 counters, counter_width;
	__u32 fixed_counters, fixed_counter_width;
	__u64 perf_capabilities;
	__u32 pebs_format, lbr_format;
	__u32 lbr_depth; /* 0 unless the LBR is architectural; sysfs has the depth of the others */
	__u32 reserved[5];
};

struct pebt_device_info {
	__u32 size;
	__u32 version;
	char vendor[16];
	__u32 family, model, stepping;
	__u32 cpu_limit; /* every CPU's number is below it */
	__u32 core_type_count;
	__u32 config_flags; /* the bits of pebt_device_config.flags that it knows */
	struct pebt_device_core core_types[PEBT_DEVICE_MAX_CORE_TYPES];
};

/* Bits of pebt_device_config.flags. */
#define PEBT_CONFIG_USER (1 << 0)
#define PEBT_CONFIG_KERNEL (1 << 1)
#define PEBT_CONFIG_FREQUENCY (1 << 2)     /* `period` is in Hz */
#define PEBT_CONFIG_START_ON_EXEC (1 << 3) /* the first START waits for the process's exec */
#define PEBT_CONFIG_MEMORY (1 << 4)        /* data address, data source, latency and TSX word */

/* In perf's numbering: ax to flags, and r8 to r15. */
#define PEBT_DEVICE_REGISTERS 0xff03ffULL

#define PEBT_DEVICE_MAX_DEPTH 32
#define PEBT_DEVICE_MAX_FREQUENCY 100000
#define PEBT_DEVICE_MIN_RING_SIZE (1 << 12)
#define PEBT_DEVICE_MAX_RING_SIZE (1 << 26)

struct pebt_device_config {
	__u32 size;
	__u32 flags;
	__s32 pid;           /* its threads and descendants, now and later; or 0 for whole CPUs */
	__u32 cpu_mask_size; /* in bytes; 0 for all CPUs, which a pid needs */
	__u64 cpu_mask;      /* the address of one, as sched_setaffinity() takes it */

	/* As in perf_event_attr. Of software events, only the two clocks are allowed. */
	__u32 type;
	__u32 precision;
	__u64 config, config1;
	__u64 period;
	__u64 branch_filter; /* kinds only, since `flags` gives the privilege; 0 for none */
	__u64 registers;

	__u32 depth;     /* the most entries to keep of a stack; 0 for PEBT_DEVICE_MAX_DEPTH */
	__u32 ring_size; /* of each CPU's data: a power of two */
};

/*
 * Summed over all counters, up to the last STOP. Times are in nanoseconds. A counter that shares
 * the PMU may run for less time than it is enabled, and takes no samples meanwhile.
 */
struct pebt_device_totals {
	__u32 size;
	__u32 reserved;
	__u64 count;
	__u64 time_enabled, time_running;
};

/*
 * A CPU's ring is one page that starts with this, and then `ring_size` bytes of data. Map it whole
 * and shared, at the offset of the CPU's number times that length.
 *
 * The data is perf's SAMPLE, LOST and THROTTLE records, as the attributes from GET_ATTR lay them
 * out. A record may wrap around. Load `head` with acquire, and store `tail` with release.
 */
struct pebt_device_ring {
	__u64 head;     /* bytes written, ever */
	__u64 produced; /* samples that were written or dropped */
	__u64 dropped;  /* because the ring was full; LOST records report the same ones, later */
	__u64 filtered; /* kernel samples that skid brought into a user-only recording */
	__u64 gaps;     /* times that its CPU came online, and could not be sampled again */
	__u64 reserved[3];
	__u64 tail; /* bytes read; the one member that is the reader's */
};

/* The id in all its records. No event of perf's has it. */
#define PEBT_DEVICE_EVENT_ID (1ULL << 62)

#endif
