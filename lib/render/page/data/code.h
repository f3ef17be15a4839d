/* SPDX-License-Identifier: MIT */
/* The code of every function that was seen, in packs, so that opening one unpacks little else. */
#ifndef RENDER_PAGE_DATA_CODE_H
#define RENDER_PAGE_DATA_CODE_H

#include "program/blocks/block_counts.h"
#include "program/loops/loops.h"
#include "render/page/data/parts.h"
#include "render/page/data/places.h"

/*
 * Call once the other tables have added their places, since each needs its instruction. Without
 * `has_all_code`, the colder functions of a large program lack the code that was not seen.
 */
void code_put(struct parts *parts, struct places *places, const struct block_counts *blocks,
	      const struct loops *loops, bool has_all_code);

#endif
