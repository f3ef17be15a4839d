/* SPDX-License-Identifier: MIT */
/* Reads fragments from one mapping of a process, within the bounds of their functions. */
#ifndef CAPTURE_STEP_SUPERVISOR_CODE_WINDOW_H
#define CAPTURE_STEP_SUPERVISOR_CODE_WINDOW_H

#include "capture/step/supervisor/family.h"

struct code_window {
	struct known_mapping mapping;
	struct code_reader reader;
};

/* `number` is the mapping's, in the family. */
struct code_window code_window_open(struct family *family, const struct member *member,
				    uint32_t number);

/* NULL if no function's bounds are known there. `end` is where a fragment must end. */
const struct mapped_function *code_window_function(const struct code_window *window, uint64_t pc,
						   uint64_t *end);

void code_window_read(const struct code_window *window, uint64_t pc,
		      struct source_fragment *source);

static inline uint64_t file_offset(const struct known_mapping *mapping, uint64_t address)
{
	return address - mapping->span.address + mapping->offset;
}

#endif
