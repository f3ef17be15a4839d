/* SPDX-License-Identifier: MIT */
/*
 * A view shows what an analysis has found. Each gives 0, a failure, or NOTHING_TO_SHOW, which comes
 * with its reason in `err`.
 */
#ifndef RENDER_VIEWS_VIEW_H
#define RENDER_VIEWS_VIEW_H

#include "base/error.h"
#include "query/query.h"
#include "table/document.h"

enum {
	NOTHING_TO_SHOW = 1
};

#define nothing_to_show(err, ...) (error_format(err, PEBT_EINVAL, __VA_ARGS__), NOTHING_TO_SHOW)

#endif
