/* SPDX-License-Identifier: MIT */
/* "Samples", with their contexts and lists. */
#ifndef REFERENCE_SAMPLES_H
#define REFERENCE_SAMPLES_H

#include "walk.h"

/* The bits of chas. Bit 3 has no meaning, and those from 8 up are all plain numbers. */
enum {
	HAS_TIME = 0,
	HAS_CPU = 1,
	HAS_THREAD = 2,
	HAS_IP = 4,
	HAS_PERIOD = 5,
	HAS_LBR_INDEX = 6,
	HAS_DATA_ADDRESS = 7,
	HAS_PHYSICAL_ADDRESS = 8,
	HAS_REPEAT_COUNT = 17,
	HAS_REGION = 23,
	HAS_CALLS = 24,
	HAS_BIT_COUNT = 25,
};

/* A field that is not known is 0. */
struct context {
	size_t event;
	uint64_t has;
	uint64_t cpu, pid, tid;
	const char *thread_name;
};

struct reading {
	uint64_t event, counter_id, value, lost;
};

struct registers {
	uint64_t abi, mask;
	const uint64_t *values;
	size_t count;
};

enum {
	REGISTERS_AT_EVENT,
	REGISTERS_AT_KERNEL_ENTRY,
	REGISTER_SETS
};

/* A field that is not known is 0. */
struct sample {
	const struct context *context;
	uint64_t mode;
	uint64_t numbers[HAS_BIT_COUNT]; /* the plain numbers, indexed by their bit of chas */
	struct address ip, data;
	const struct entry *entries; /* oldest first */
	const uint64_t *frame_sites;
	const struct reading *readings;
	size_t entry_count, frame_count, reading_count;
	struct registers registers[REGISTER_SETS];
};

const struct sample *samples_read(const struct tables *tables, const struct addresses *addresses);
void sample_print(const struct sample *sample, const struct addresses *addresses);

#endif
