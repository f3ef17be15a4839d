/* SPDX-License-Identifier: MIT */
/* Finds the mapping that code lies in, and tells the recorder of those that are new. */
#ifndef CAPTURE_STEP_SUPERVISOR_CODE_MAPPINGS_H
#define CAPTURE_STEP_SUPERVISOR_CODE_MAPPINGS_H

#include "capture/step/supervisor/family.h"

/*
 * `number` is the mapping's index among the family's plus 1, or 0 if nothing executable
 * is at `pc`.
 */
enum loss code_mappings_find(struct family *family, struct member *member, uint64_t pc,
			     uint32_t *number);

/* Gives sampled accesses the mappings that hold their data now. Memory that was freed has none. */
void code_mappings_place(struct family *family, struct member *member,
			 struct sampled_access *samples, size_t count);

#endif
