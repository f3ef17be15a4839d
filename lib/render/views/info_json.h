/* SPDX-License-Identifier: MIT */
/* What the inputs hold, and the machines that they came from, as JSON. */
#ifndef RENDER_VIEWS_INFO_JSON_H
#define RENDER_VIEWS_INFO_JSON_H

#include "query/query.h"
#include "table/json.h"

/* The query must have described its inputs. */
void info_json_show(struct buffer *out, const struct pebt_query *query);

void info_put_cpu(struct json *json, const struct pebt_cpu *cpu);

#endif
