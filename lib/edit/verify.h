/* SPDX-License-Identifier: MIT */
/* Decodes all of the inputs, and checks every rule of the format that their bytes can break. */
#ifndef EDIT_VERIFY_H
#define EDIT_VERIFY_H

#include "import/inputs.h"

/* Damage is noted, and sets `was_broken`. */
int verify_inputs(struct inputs *inputs, uint64_t *samples, struct pebt_error *err);

#endif
