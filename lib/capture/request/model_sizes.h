/* SPDX-License-Identifier: MIT */
/* The sizes of the caches and the branch predictor that `record --model` simulates. */
#ifndef CAPTURE_REQUEST_MODEL_SIZES_H
#define CAPTURE_REQUEST_MODEL_SIZES_H

#include <pebt/error.h>
#include <stdint.h>

#include "base/arena.h"

enum {
	CACHE_LEVELS = 3,
	PREDICTOR_SIZE = CACHE_LEVELS,
	MODEL_SIZE_COUNT
};

/* The bytes of each cache, and then the entries of each of the predictor's tables. */
struct model_sizes {
	uint64_t of[MODEL_SIZE_COUNT];
};

/* Gives the usual sizes, changed by a list such as "l1=64K,l3=32M". The list may be NULL. */
int model_sizes_parse(const char *list, struct model_sizes *sizes, struct pebt_error *err);

/* As such a list, with every size. NULL when memory runs out. */
const char *model_sizes_text(const struct model_sizes *sizes, struct arena *arena);

#endif
