/* SPDX-License-Identifier: MIT */
/*
 * The numbers of the perf_event ABI and of perf.data. They are spelled out here because traces are
 * imported on systems whose own headers are older, or absent.
 */
#ifndef DECODE_PERF_ABI_H
#define DECODE_PERF_ABI_H

#include "base/cursor.h"

enum record_type {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_EXIT = 4,
	RECORD_THROTTLE = 5,
	RECORD_UNTHROTTLE = 6,
	RECORD_FORK = 7,
	RECORD_READ = 8,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_AUX = 11,
	RECORD_ITRACE_START = 12,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_SWITCH_CPU_WIDE = 15,
	RECORD_NAMESPACES = 16,
	RECORD_KSYMBOL = 17,
	RECORD_BPF_EVENT = 18,
	RECORD_CGROUP = 19,
	RECORD_TEXT_POKE = 20,
	RECORD_AUX_OUTPUT_HW_ID = 21,
	RECORD_CALLCHAIN_DEFERRED = 22,

	/* From here on, perf writes them, not the kernel. */
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE = 65,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_AUXTRACE_ERROR = 72,
	RECORD_THREAD_MAP = 73,
	RECORD_CPU_MAP = 74,
	RECORD_STAT_CONFIG = 75,
	RECORD_STAT = 76,
	RECORD_STAT_ROUND = 77,
	RECORD_EVENT_UPDATE = 78,
	RECORD_TIME_CONV = 79,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83,
};

enum {
	MISC_PRIVILEGE_MASK = 7, /* its values are those of enum pebt_privilege */
	MISC_MMAP_DATA = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_FORK_EXEC = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_EXACT_IP = 1 << 14,
	MISC_SWITCH_OUT_PREEMPT = 1 << 14,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
};

enum {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_BRANCH_STACK = 1 << 11,
	SAMPLE_REGS_USER = 1 << 12,
	SAMPLE_STACK_USER = 1 << 13,
	SAMPLE_WEIGHT = 1 << 14,
	SAMPLE_DATA_SRC = 1 << 15,
	SAMPLE_IDENTIFIER = 1 << 16,
	SAMPLE_TRANSACTION = 1 << 17,
	SAMPLE_REGS_INTR = 1 << 18,
	SAMPLE_PHYS_ADDR = 1 << 19,
	SAMPLE_AUX = 1 << 20,
	SAMPLE_CGROUP = 1 << 21,
	SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,
	SAMPLE_KNOWN_FIELDS = (1 << 25) - 1,
};

enum {
	READ_TIME_ENABLED = 1 << 0,
	READ_TIME_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
	READ_KNOWN_FIELDS = (1 << 5) - 1,
};

enum {
	ATTR_EXCLUDE_USER = 1 << 4,
	ATTR_EXCLUDE_KERNEL = 1 << 5,
	ATTR_EXCLUDE_HYPERVISOR = 1 << 6,
	ATTR_FREQUENCY = 1 << 10,
	ATTR_PRECISION_SHIFT = 15,
	ATTR_SAMPLE_ID_ALL = 1 << 18,
	ATTR_DEFER_CALLCHAIN_SHIFT = 38,
};

enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCHITECTURE = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_BRAND = 8,
	FEATURE_CPU_ID = 9,
	FEATURE_COMMAND = 11,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_PMU_NAMES = 16,
	FEATURE_GROUPS = 17,
	FEATURE_CPU_CAPABILITIES = 28,
	FEATURE_CLOCKS = 29,
	FEATURE_CORE_TYPES = 30,
	FEATURE_PMU_CAPABILITIES = 31,
	FEATURE_CACHE_LINE_SIZE = 34,
	FEATURE_END_OF_PIPE_HEADER = 32, /* or more: one past the last that the writer knew */

	EVENT_UPDATE_NAME = 2,
};

#define PERF_MAGIC "PERFILE2"

enum {
	PERF_PIPED_HEADER_SIZE = 16,
	PERF_HEADER_SIZE = 104,
	SECTION_ENTRY_SIZE = 16,
	KSYMBOL_UNREGISTER = 1,
	MIN_ATTR_SIZE = 64,
	RECORD_HEADER_SIZE = 8,
	PERF_BUILD_ID_SIZE = 20,
};

struct perf_record {
	uint32_t type;
	uint16_t misc, size;
	struct cursor bytes; /* over the whole record, placed after its header */
};

/* Reads a record's header. `bytes` is cut to the record if the cursor holds more. */
static inline struct perf_record perf_record_at(struct cursor bytes)
{
	struct perf_record record = { .type = cursor_u32(&bytes, "record type") };

	record.misc = cursor_u16(&bytes, "record flags");
	record.size = cursor_u16(&bytes, "record size");
	if (record.size >= RECORD_HEADER_SIZE && record.size < bytes.size)
		bytes.size = record.size;
	record.bytes = bytes;
	return record;
}

#endif
