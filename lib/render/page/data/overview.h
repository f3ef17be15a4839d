/* SPDX-License-Identifier: MIT */
/* What a page says of its traces as a whole: where they came from, their events and their losses.
 */
#ifndef RENDER_PAGE_DATA_OVERVIEW_H
#define RENDER_PAGE_DATA_OVERVIEW_H

#include "analysis/samples/timeline.h"
#include "query/query.h"
#include "table/json.h"

/* The query must have described its inputs. */
void overview_put(struct json *json, const struct pebt_query *query,
		  const struct timeline *timeline, bool lacks_periods);

#endif
