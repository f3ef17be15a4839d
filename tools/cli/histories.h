/* SPDX-License-Identifier: MIT */
/* What `history` and `report --history` share: comparing each trace with the one before it. */
#ifndef CLI_HISTORIES_H
#define CLI_HISTORIES_H

#include "cli/console.h"
#include "cli/options.h"
#include "compare/history.h"

struct history_request {
	const struct options *options;
	const char *const *paths;
	size_t path_count;
	bool is_for_dashboard; /* which takes the newest trace's values, and cannot show a doubt */
};

/* Fills a zeroed history, and gives an exit status. It is whole if status_is_usable() says so. */
int make_history(const struct history_request *request, struct history *history);

static inline bool status_is_usable(int status)
{
	return status == STATUS_SUCCESS || status == STATUS_DAMAGED;
}

/* Damage is kept as the status, unless something worse follows. */
static inline int status_after(int status, int next)
{
	return next == STATUS_SUCCESS ? status : next;
}

#endif
