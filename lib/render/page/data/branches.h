/* SPDX-License-Identifier: MIT */
/* A page's counted branches, and the calls among them. */
#ifndef RENDER_PAGE_DATA_BRANCHES_H
#define RENDER_PAGE_DATA_BRANCHES_H

#include "query/query.h"
#include "render/page/data/parts.h"
#include "render/page/data/places.h"

/* The query must have counted its branches and ranges. */
void branches_put(struct parts *parts, struct places *places, struct pebt_query *query);
void calls_put(struct parts *parts, struct places *places, struct pebt_query *query);

#endif
