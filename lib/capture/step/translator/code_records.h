/* SPDX-License-Identifier: MIT */
/*
 * What the supervisor remembers of all that it has translated for a program and its forks. The
 * runtime speaks of code only by these numbers. Zeroed, it is empty.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_CODE_RECORDS_H
#define CAPTURE_STEP_TRANSLATOR_CODE_RECORDS_H

#include "base/key_table.h"
#include "capture/step/translator/source_fragment.h"

struct fragment_record {
	uint64_t pc;
	uint32_t mapping; /* as the recorder numbers them */
	uint32_t lineage;
	uint32_t lengths, count; /* its instructions' first index in `lengths`, and their number */
	uint32_t first_point, first_counter;
};

/* A place at which a range can end. */
struct point_record {
	uint32_t fragment;
	uint32_t last_syscall; /* the point of the previous system call in its range, or 0 */
	uint16_t offset;       /* of its instruction */
	uint8_t count;         /* the fragment's instructions up to this point */
	uint8_t type;          /* enum branch_type; unknown where the fragment is merely cut */
};

struct counter_record {
	uint32_t point;
	uint32_t target; /* a fragment; 0 for the arrivals at a system call */
};

struct code_records {
	struct key_table fragment_keys, counter_keys;
	ARRAY(struct fragment_record) fragments; /* from 1 */
	ARRAY(struct point_record) points;       /* from FIRST_POINT */
	ARRAY(struct counter_record) counters;
	ARRAY(uint8_t) lengths;
};

/* Equal code from one source gets one number. Gives 0 when memory or the counters run out. */
uint32_t code_records_add_fragment(struct code_records *records,
				   const struct source_fragment *source, uint32_t lineage,
				   uint32_t mapping, uint64_t source_key);

/* Returns KEY_NONE when memory or the counters run out. */
uint32_t code_records_add_counter(struct code_records *records, uint32_t point, uint32_t target);

/* A process can write anything into its shares, so these return NULL for an invalid number. */
const struct fragment_record *code_records_fragment(const struct code_records *records,
						    uint32_t number);
const struct point_record *code_records_point(const struct code_records *records, uint32_t number);

/* The point at which the range was cut before a fragment, or NULL if the range starts with it. */
static inline const struct point_record *code_records_cut(const struct code_records *records,
							  const struct fragment_record *fragment)
{
	return code_records_point(records, fragment->lineage);
}

void code_records_free(struct code_records *records);

#endif
