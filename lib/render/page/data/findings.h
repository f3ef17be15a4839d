/* SPDX-License-Identifier: MIT */
/* The findings of `pebt summary`, with which a page opens. */
#ifndef RENDER_PAGE_DATA_FINDINGS_H
#define RENDER_PAGE_DATA_FINDINGS_H

#include "analysis/findings/findings.h"
#include "render/page/data/parts.h"
#include "render/page/data/places.h"

/* They must have been chosen. */
void findings_put(struct parts *parts, struct places *places, const struct findings *findings);

#endif
