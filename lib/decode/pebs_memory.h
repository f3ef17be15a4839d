/* SPDX-License-Identifier: MIT */
/* The data source and latency of a PEBS record, whose meaning depends on the type of core. */
#ifndef DECODE_PEBS_MEMORY_H
#define DECODE_PEBS_MEMORY_H

#include <pebt/sample.h>
#include <stdbool.h>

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
