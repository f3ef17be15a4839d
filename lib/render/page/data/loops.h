/* SPDX-License-Identifier: MIT */
/* A page's loops. */
#ifndef RENDER_PAGE_DATA_LOOPS_H
#define RENDER_PAGE_DATA_LOOPS_H

#include "program/loops/loops.h"
#include "program/stacks/sampled_stacks.h"
#include "render/page/data/parts.h"
#include "render/page/data/places.h"

void loops_put(struct parts *parts, struct places *places, const struct loops *loops,
	       const struct sampled_stacks *stacks);

#endif
