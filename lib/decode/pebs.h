/* SPDX-License-Identifier: MIT */
/* PEBS records, as the CPU writes them to its buffer. */
#ifndef DECODE_PEBS_H
#define DECODE_PEBS_H

#include <pebt/sample.h>
#include <stdbool.h>

#include "base/cursor.h"
#include "model/draft.h"

/* Formats 0 to 6 are represented by Intel's own numbers. */
enum {
	PEBS_FIRST_ADAPTIVE = 4,
	PEBS_PENTIUM4_32 = 7,
	PEBS_PENTIUM4_64 = 8,
	PEBS_ADAPTIVE = 9, /* any adaptive format */
};

enum {
	PEBS_FIRST_FIXED_COUNTER = 32 /* in a mask of counters */
};

/* The parts of a record that can be interpreted only once its event is known. */
struct pebs_details {
	uint32_t groups;
	bool has_branches;
	uint64_t latency_word;
	uint64_t transaction_cycles;
	bool has_metrics; /* they are not kept */
};

/*
 * Reads one record, and fails the cursor if the bytes cannot be one. Each counter value in the
 * record gets its bit number as its id, and no event yet.
 */
void pebs_decode(struct cursor *bytes, unsigned format, unsigned lbr_format,
		 struct sample_draft *draft, struct pebs_details *details);

static inline bool pebs_is_adaptive(unsigned format)
{
	return format == PEBS_ADAPTIVE ||
	       (format >= PEBS_FIRST_ADAPTIVE && format < PEBS_PENTIUM4_32);
}

/* Each stands for the later cores with the same layout too. */
enum core_kind {
	CORE_NEHALEM,
	CORE_WESTMERE,
	CORE_SANDY_BRIDGE,
	CORE_HASWELL,
	CORE_SKYLAKE,
	CORE_SKYLAKE_SERVER,
	CORE_GOLDEN_COVE,
	CORE_SAPPHIRE_RAPIDS,
	CORE_GRACEMONT,
	CORE_CRESTMONT,
	CORE_LION_COVE,
	CORE_UNKNOWN,
};

/* Gives a perf_mem_data_src. The core must be known. */
uint64_t pebs_data_source(enum core_kind core, bool is_store, uint64_t word);

void pebs_set_latency(struct pebt_sample *sample, enum core_kind core, uint64_t word);

#endif
