/* SPDX-License-Identifier: MIT */
/*
 * What is known about a recording as a whole: its machine, events and objects.
 *
 * A struct that starts with `size` may grow at its end in later releases. Zero it and set `size`
 * to its sizeof before passing it in. The others never change. A NULL string is unknown.
 */
#ifndef INCLUDE_PEBT_RECORDING_H
#define INCLUDE_PEBT_RECORDING_H

#include <stddef.h>
#include <stdint.h>

enum pebt_origin {
	PEBT_UNKNOWN = 0,
	PEBT_READ = 1,     /* the machine reported it, or whoever imported its raw data */
	PEBT_INFERRED = 2, /* looked up from the CPU model */
};

/** A number, and how it came to be known. */
struct pebt_fact {
	uint64_t value;
	uint32_t origin; /* enum pebt_origin */
};

struct pebt_bytes {
	const uint8_t *data;
	size_t size;
};

/** One kind of core in a hybrid CPU. */
struct pebt_core_type {
	size_t size;
	const char *name; /* the kernel's name for its PMU, such as "cpu_atom" */
	const char *cpus; /* such as "4-11" */
	struct pebt_fact lbr_depth;
	struct pebt_fact perf_capabilities;
};

/** Values of pebt_cpu.pebs_format and .lbr_format beyond the numbered formats. */
enum {
	PEBT_FORMAT_ARCHITECTURAL = 0x100,
	PEBT_FORMAT_PENTIUM4 = 0x101,
};

/** The CPU and PEBS-format header. */
struct pebt_cpu {
	size_t size;
	const char *architecture; /* as `uname -m` prints it */
	const char *vendor;
	const char *brand;
	const char *identifier; /* perf's CPUID string; on Arm, the MIDR */
	struct pebt_fact family, model, stepping;
	struct pebt_fact count; /* logical CPUs online */
	struct pebt_fact pebs_format;
	struct pebt_fact pebs_groups; /* the low half of MSR_PEBS_DATA_CFG */
	struct pebt_fact pebs_trap;   /* 1 if trap-like, 0 if fault-like */
	struct pebt_fact lbr_format;
	struct pebt_fact lbr_depth;
	struct pebt_fact perf_capabilities; /* IA32_PERF_CAPABILITIES */
	/* time = tsc_zero + (TSC * tsc_mult >> tsc_shift) */
	struct pebt_fact tsc_zero, tsc_mult, tsc_shift;
	uint32_t core_type_count;
	const struct pebt_core_type *const *core_types;
};

/** Bits of pebt_event.privilege. */
enum {
	PEBT_COUNTS_USER = 1 << 0,
	PEBT_COUNTS_KERNEL = 1 << 1,
	PEBT_COUNTS_HYPERVISOR = 1 << 2,
};

enum pebt_branch_source {
	PEBT_BRANCHES_NONE = 0,
	PEBT_BRANCHES_STACK = 1,   /* the branches before the IP, as LBR gives them */
	PEBT_BRANCHES_STEPPED = 2, /* software-made: the branches after the IP, untimed */
	PEBT_BRANCHES_TRACE = 3,   /* one sample for every branch, as BTS gives them */
	/*
	 * Software-made true counts, in `repeat`. A sample with an IP counts that instruction. One
	 * with two branches counts the newer, and the range before it; the older only says where
	 * that range began.
	 */
	PEBT_BRANCHES_COUNTED = 4,
};

/** For a counter whose setting was not recorded. Its name and config tell it from the others. */
#define PEBT_EVENT_TYPE_UNKNOWN UINT32_MAX

/** Its type and config say what it counts, whatever its name. Both 0 are CPU cycles. */
struct pebt_event {
	size_t size;
	const char *name;
	const char *core_type; /* a pebt_core_type.name, or NULL for all cores */
	uint32_t type;         /* type and config words are perf_event_attr's */
	uint64_t config, config1, config2;
	uint64_t period;             /* 0 unless sampled at a fixed period */
	uint64_t frequency;          /* 0 unless sampled at a rate, in Hz */
	uint32_t precision;          /* perf's precise_ip */
	uint32_t privilege;          /* PEBT_COUNTS_* */
	uint32_t branch_source;      /* enum pebt_branch_source */
	uint64_t branch_filter;      /* perf's branch_sample_type */
	uint32_t group;              /* the index of its group's leader plus 1, or 0 */
	struct pebt_bytes perf_attr; /* the whole perf_event_attr, if it had one */

	/*
	 * Since 0.2. For how many ns it was meant to count, and for how many it had a counter; both
	 * 0 if unknown. Its totals and samples cover only the second. The core types of a hybrid
	 * CPU may share one pair.
	 */
	uint64_t time_enabled, time_running;

	/* Since 0.3. */
	uint64_t details;
	/*
	 * NULL, unless the event is modelled and not measured. Then it has the model's version and
	 * settings, and only events with equal texts can be added or compared.
	 */
	const char *model;
};

/** Bits of pebt_event.details. The first three are for an event that has true counts. */
enum {
	PEBT_BY_THREAD = 1 << 0, /* and not for whole processes */
	/*
	 * It also has a sample for each calling context, with a call chain and no IP. The first
	 * frame stands for its whole function, and `repeat` is what that did itself in this
	 * context.
	 */
	PEBT_BY_CONTEXT = 1 << 1,
	/*
	 * It is one more cost of the work that the recording's first event counts, and has no
	 * branches. A query leaves it out unless it selects by "event".
	 */
	PEBT_IS_COST = 1 << 2,
	PEBT_MODELS_PREDICTION =
		1 << 3, /* no CPU, but a model, says which branches were mispredicted */
	/*
	 * Its samples are time off the CPU: `repeat` waits of `period` ns each, which had ended by
	 * their time. A query leaves it out unless it selects by "event".
	 */
	PEBT_IS_WAIT = 1 << 4,
};

/** A named part of a run, with counts of its own. Since 0.3. */
struct pebt_region {
	size_t size;
	const char *name;
	uint32_t parent;  /* the index of the earlier region that it was entered in, plus 1; or 0 */
	uint64_t entries; /* how often it was entered there */
};

/** A key with its value. Either may be NULL in a trace from another writer. Since 0.3. */
struct pebt_label {
	size_t size;
	const char *key;
	const char *value;
};

/** Something in the source that the trace does not hold, and how much of it there was. */
struct pebt_omission {
	size_t size;
	const char *what;
	uint64_t count;
};

/** Bits of pebt_recording.flags. */
enum {
	PEBT_RECORDING_PARTIAL = 1 << 0, /* made from an input that was cut short or damaged */
	PEBT_RECORDING_RECOVERED =
		1 << 1, /* the same, but accepted; its omissions say what is lost */
	PEBT_RECORDING_REDACTED = 1 << 2,
};

/** How a recording ended. Only after PEBT_ENDING_EXIT has its command done all its work. */
enum pebt_ending {
	PEBT_ENDING_UNKNOWN = 0,
	PEBT_ENDING_EXIT = 1,      /* the command exited */
	PEBT_ENDING_SIGNAL = 2,    /* a signal killed the command */
	PEBT_ENDING_LIMIT = 3,     /* the recorder reached its limit of time or size */
	PEBT_ENDING_INTERRUPT = 4, /* a signal told the recorder to stop */
};

#define PEBT_RECORDING_ID_SIZE 16

struct pebt_recording {
	size_t size;
	uint8_t id[PEBT_RECORDING_ID_SIZE]; /* unique, such as random bytes; survives every edit */
	uint32_t flags;
	const char *source; /* "perf", "device", "step", or the kind of file imported */
	const char *tool;   /* the program that captured it */
	const char *command;
	const char *host;
	const char *kernel;
	uint64_t time_origin; /* its first moment, on the samples' clock; survives every edit */
	uint64_t start_time;  /* that moment in ns since 1970, or 0 if unknown */
	const struct pebt_cpu *cpu; /* never NULL when it comes from a reader */
	const struct pebt_event *const *events;
	uint32_t event_count;
	uint32_t omission_count;
	const struct pebt_omission *const *omissions;

	/* Since 0.2. */
	uint32_t ending;      /* enum pebt_ending */
	uint32_t ending_code; /* the exit status, or the number of the signal */
	uint64_t key_id;      /* equal for recordings whose pseudonyms match; 0 if it has none */
	const char *isa; /* of the CPU that its programs were shown, such as "x86-64-v3"; NULL for
			    the real one */
	const char *within; /* the functions outside of which nothing was recorded, or NULL */

	/* Since 0.3. */
	const struct pebt_region *const *regions;
	uint32_t region_count;
	uint32_t is_modified;      /* 1 if the checkout's tracked files differed from `commit` */
	const char *commit;        /* of the git checkout that it was made in, in hexadecimal */
	const char *parent_commit; /* that commit's first parent */
	uint64_t commit_time;      /* in ns since 1970, or 0 if unknown */
	const struct pebt_label *const *labels; /* the user's own */
	/* What the recorder chose for the command. Redaction keeps these, so none is private. */
	const struct pebt_label *const *settings;
	uint32_t label_count, setting_count;
};

#define PEBT_MAX_BUILD_ID 64

/** A file, or something mapped like one: the kernel, the vdso, anonymous memory. */
struct pebt_object {
	size_t size;
	const char *path; /* as recorded; never NULL */
	struct pebt_bytes build_id;
	const char *anchor; /* what offsets count from: a kernel's symbol, or the pid that has
			       anonymous code */
};

#endif
