/* SPDX-License-Identifier: MIT */
/* What a user asks of a recording, whatever its source. */
#ifndef CAPTURE_REQUEST_SAMPLING_H
#define CAPTURE_REQUEST_SAMPLING_H

#include <sys/types.h>

#include "capture/request/benchmarking.h"
#include "capture/request/event_spec.h"
#include "capture/request/model_sizes.h"
#include "capture/system/pmus.h"
#include "capture/system/running.h"
#include "decode/simple_pebs.h"
#include "symbols/search/search.h"

/* With neither a pid nor whole CPUs, it is the command. */
struct target {
	struct pid_list pids; /* running processes, with their descendants */
	bool is_everything;
	const char *cpus; /* such as "0-3", to narrow everything; NULL for all */
};

enum sampling_mode {
	MODE_SAMPLE,
	MODE_COUNT, /* totals only */
	MODE_BTS,
	MODE_EXACT,   /* true counts, in software */
	MODE_ORDERED, /* every taken branch, in software */
};

enum waits_wish {
	WAITS_NONE,
	WAITS_IF_OFFERED,
	WAITS_NEEDED,
};

/* The CPU that a program sees under software branches. */
enum isa {
	ISA_NATIVE,
	ISA_V2,
	ISA_V3,
};

struct sampling {
	const struct pmus *pmus;
	struct target target;
	enum sampling_mode mode;
	const struct event_spec *events; /* none for the source's own choice */
	size_t event_count;
	uint64_t period, frequency; /* at most one is set */
	bool is_endless;            /* so the default rate is a low one */
	uint64_t branch_filter;     /* 0 for no branches */
	bool needs_branches;        /* so it is better to fail than to go without */
	bool needs_event;           /* so cpu-clock may not stand in for cycles */
	unsigned depth;             /* 0 for the source's own */
	bool memory, registers, call_chains;
	enum waits_wish waits;      /* time off the CPU */
	bool trusts_frame_pointers; /* so call chains need no unwinding */
	uint32_t stack_size;        /* how much of the user stack a sample copies, to be unwound */
	const char *device;         /* NULL for the module's usual one */
	enum simple_pebs_driver driver;
	enum isa isa;
	const char *const *within; /* patterns of functions */
	size_t within_count;
	bool answers_client_requests, has_no_callers, shows_breakdown;
	const struct benchmarking *benchmarking; /* NULL unless it is for `bench` */
	const struct model_sizes *model; /* NULL unless caches and prediction are to be modelled */
	struct search_path search;       /* for symbols */
};

static inline bool sampling_is_exact(const struct sampling *sampling)
{
	return sampling->mode == MODE_EXACT || sampling->mode == MODE_ORDERED;
}

static inline bool target_is_command(struct target target)
{
	return !target.pids.count && !target.is_everything;
}

/* Appends the events that a mode stands for. `latency` is the least of a sampled load, or 0. */
int sampling_add_implied_events(enum sampling_mode mode, uint64_t latency, event_specs *events,
				struct pebt_error *err);

/* Chooses the event and the rate where none was given, and checks the rate. For perf's counters. */
int sampling_fill_defaults(struct sampling *sampling, struct pebt_error *err);

/* Lists the CPUs that are both in `list` (NULL for those online) and the target's. */
int target_list_cpus(struct target target, const char *list, u32_array *cpus,
		     struct pebt_error *err);

/* Fails if the process is not there, or one of the CPUs is not online. */
int target_check(struct target target, struct pebt_error *err);

#endif
