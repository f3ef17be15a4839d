/* SPDX-License-Identifier: MIT */
/* The groups of data that a memory table may have as rows. */
#ifndef ANALYSIS_SAMPLES_DATA_GROUPS_H
#define ANALYSIS_SAMPLES_DATA_GROUPS_H

#include "analysis/samples/data_names.h"

enum memory_grouping {
	MEMORY_BY_INSTRUCTION,
	MEMORY_BY_FUNCTION,
	MEMORY_BY_LEVEL,
	MEMORY_BY_PAGE,
	MEMORY_BY_CACHE_LINE,
	MEMORY_BY_VARIABLE, /* and other data by its mapping */
	MEMORY_BY_FIELD,    /* and other data as by variable */
};

struct data_group {
	uint32_t event_kind;
	uint8_t level;
	bool has_address, has_pid;
	int32_t pid; /* none for kernel addresses, which all processes share */
	uint64_t address;
	struct data_name name; /* by page or line, only the object of the first sample's address */
};

/* Set `query`, and zero the rest. There may be millions of lines, so their keys stand for them. */
struct data_groups {
	struct pebt_query *query;
	struct key_table keys;
	u32_array objects;              /* of unnamed groups */
	ARRAY(struct data_group) named; /* or else these */
	struct loaded_objects loaded;   /* as name_data() needs it */
	struct string_table field_names;
};

/* The grouping is always the same, and not by code. Gives a number, or KEY_NONE without memory. */
uint32_t data_groups_add(struct data_groups *groups, enum memory_grouping grouping,
			 const struct pebt_sample *sample, uint32_t event_kind);

struct data_group data_groups_get(const struct data_groups *groups, uint32_t number);
void data_groups_free(struct data_groups *groups);

#endif
