/* SPDX-License-Identifier: MIT */
/* The table of `pebt history`. */
#ifndef RENDER_VIEWS_HISTORY_TABLE_H
#define RENDER_VIEWS_HISTORY_TABLE_H

#include "compare/history.h"
#include "table/document.h"

/* Without `shows_all`, people see only where something happened, and each benchmark's last row. */
void history_table_show(const struct document *document, const struct history *history,
			bool shows_all);

#endif
