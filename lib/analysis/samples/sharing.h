/* SPDX-License-Identifier: MIT */
/*
 * Cache lines that threads fight over. Loads and stores are separate events, so this alone among
 * the analyses adds up the samples of all events.
 */
#ifndef ANALYSIS_SAMPLES_SHARING_H
#define ANALYSIS_SAMPLES_SHARING_H

#include "analysis/samples/data_names.h"
#include "analysis/samples/memory_tally.h"
#include "program/stacks/sampled_ips.h"

enum sharing_kind {
	SHARING_UNKNOWN, /* the samples do not show who wrote what */
	SHARING_FALSE,   /* a thread uses data that lies beside what another writes */
	SHARING_TRUE,    /* a thread uses what another writes */
	SHARING_MIXED,   /* both */
};

/* Threads, or where those are not known, CPUs: 0 for none, a number from 1, or SEVERAL. */
typedef uint32_t sharers;

/* What one instruction did at one offset. */
struct line_access {
	uint32_t line;
	uint32_t offset;
	uint32_t ip; /* among the sampled ones, or KEY_NONE */
	uint32_t threads;
	struct memory_tally tally;
	struct data_name name;
	sharers users, writers;
};

struct shared_line {
	uint64_t address; /* where its first sample found it */
	bool has_pid;
	int32_t pid;
	uint32_t threads, cpus;
	struct memory_tally tally;
	enum sharing_kind kind;
	struct index_range accesses;
};

/* Zeroed, it is empty. */
struct sharing_report {
	ARRAY(struct shared_line) lines;    /* the costliest first */
	ARRAY(struct line_access) accesses; /* by line, and then by offset */
	struct memory_tally total;          /* of all samples that have a data address */
	struct sampled_ips ips;

	struct pebt_query *query;
	struct limit limit;
	struct loaded_objects loaded;
	struct key_table line_keys, contended, access_keys, sharer_keys, counted;
	ARRAY(struct line_use) uses; /* by `line_keys` */
};

/* Adds the report to the query as an analysis. The report must not move afterwards. */
int sharing_report_join(struct sharing_report *report, struct pebt_query *query,
			struct pebt_error *err);

/* After the query has run. It reads the samples again. */
int sharing_report_finish(struct sharing_report *report, struct pebt_error *err);

/* Empty if the samples had no IP. */
struct code_label sharing_report_code(const struct sharing_report *report,
				      const struct line_access *access);

const char *sharing_kind_name(enum sharing_kind kind);
void sharing_report_free(struct sharing_report *report);

#endif
