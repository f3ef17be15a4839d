/* SPDX-License-Identifier: MIT */
/* A page's samples: their distinct stacks, and what each thread had in each. */
#ifndef RENDER_PAGE_DATA_SAMPLES_H
#define RENDER_PAGE_DATA_SAMPLES_H

#include "program/stacks/thread_stacks.h"
#include "render/page/data/parts.h"
#include "render/page/data/places.h"

/* The stacks must be grouped. */
void samples_put(struct parts *parts, struct places *places, const struct sampled_stacks *stacks,
		 const struct thread_stacks *threads);

#endif
